"""Reminders that a person asks for, and follow-ups of her own."""
