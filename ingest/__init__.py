"""Sources become pages, pages become chunks, and chunks reach the store in a safe order."""
