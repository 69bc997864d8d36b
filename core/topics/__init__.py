"""What each person likes to hear about."""
