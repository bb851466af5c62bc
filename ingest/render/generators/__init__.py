"""What each site generator means by a folder of files."""
