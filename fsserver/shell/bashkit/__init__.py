"""The shell language and the text filters: bashkit, in worker processes."""
