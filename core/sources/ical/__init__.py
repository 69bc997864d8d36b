"""Reads iCalendar files. Only worker processes import this."""
