"""The chain of chat models, and how their replies and failures are read."""
