"""The files through which a filter's input and output pass whole. They exist only in a worker."""

INPUT, OUTPUT = "/dev/.input", "/dev/.output"
