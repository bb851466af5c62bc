"""What starts a sync: the clock, or a saved file."""
