"""Hybrid keyword and vector search over a view."""
