"""The docs inside other programs."""
