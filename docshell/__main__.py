"""`python -m docshell`."""

from docshell.cli.main import main

main()
