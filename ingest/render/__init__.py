"""Source files in, clean Markdown pages out."""
