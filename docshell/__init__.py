"""The config file, the command line, and the assembly of the running app."""
