"""What owners learn about their docs."""
