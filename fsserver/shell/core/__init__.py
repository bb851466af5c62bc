"""What every command is built on: the call, the process, options, globs and entries."""
