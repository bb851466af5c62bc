"""What the model read, and the check of what it wrote against that."""
