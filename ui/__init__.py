"""The chat page, the reader and the widget."""
