"""What the reader of a format works with: the files of its source, and the page that it makes."""
