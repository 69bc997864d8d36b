"""Telegram, translated in and out."""
