"""The chat service: its routes, conversations and streaming."""
