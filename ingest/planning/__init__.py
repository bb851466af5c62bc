"""What a sync works out before it writes."""
