"""Plain commands, which run in the server without bashkit's interpreter."""
