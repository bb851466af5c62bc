"""Tools for working on docshell, which are not shipped."""
