"""Work on text that needs no other file: front matter, languages, anchors and chunks."""
