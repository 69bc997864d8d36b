"""The way out: claim, gate, send, record."""
