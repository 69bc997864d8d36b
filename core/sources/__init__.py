"""What she reads outside: weather, calendars, feeds and Wikipedia."""
