"""All that knows a platform or a process."""
