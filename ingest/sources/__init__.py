"""Where files come from: a folder, a git repository or a website."""
