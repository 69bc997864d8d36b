"""Forgetting, erasing, exporting and linking: work that reaches every table."""
