"""Inbox, outbox and conversations: passive tables and their queries."""
