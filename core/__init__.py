"""Kayley herself. Nothing here knows a platform."""
