"""How heads and trees are written as records."""
