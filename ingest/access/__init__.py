"""All that decides who may read a page."""
