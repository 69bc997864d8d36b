"""A turn of conversation."""
