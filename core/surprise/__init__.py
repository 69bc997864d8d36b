"""Short messages made of a few topics."""
