"""The decision to write first."""
