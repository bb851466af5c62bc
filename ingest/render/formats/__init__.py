"""One file for each format, and the table that lists them."""
