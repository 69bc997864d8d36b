"""Accounts, access, settings, trust and the audit trail."""
