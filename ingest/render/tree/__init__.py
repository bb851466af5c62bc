"""From single files to one tree: what is remembered, and links, translations and versions."""
