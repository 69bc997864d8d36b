"""Discord, translated in and out."""
