"""One revision in memory, and each caller's view of it."""
