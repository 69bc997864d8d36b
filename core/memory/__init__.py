"""Facts, and recall over the whole history."""
