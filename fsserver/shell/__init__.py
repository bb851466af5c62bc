"""A read-only shell over a view."""
