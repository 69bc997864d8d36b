"""Questions, from the first thought to the answer."""
