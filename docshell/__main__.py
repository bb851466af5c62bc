"""`python -m docshell`."""

from docshell.cli import main

main()
