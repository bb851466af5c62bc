"""API reference from Python's docstrings. It loads griffe, so import it only where it is needed."""
