"""Markdown and its dialects: scan.py finds the syntax, convert.py turns it into plain Markdown."""
