"""The running app and its sync worker."""
