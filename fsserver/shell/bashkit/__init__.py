"""The shell language and the text filters: bashkit, in worker processes."""

INPUT, OUTPUT = "/dev/.input", "/dev/.output"
"""The files through which a filter's input and output pass whole. They exist only in a worker."""
