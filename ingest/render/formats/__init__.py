"""One file for each format other than Markdown."""
