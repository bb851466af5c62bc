"""The databases that can be the store."""
