"""The commands that run on the view, one a file. `table` lists them."""
