"""The whole app over a folder's files, unrendered, for the shell's benchmark."""

import os
import socket
import sys
import tempfile
from pathlib import Path

import uvicorn

from benchmarks.shell_reference import read_tree, unrendered
from docshell.config.loading import load_config
from docshell.server.app import build_app


def main() -> None:
    """Takes the folder, and the descriptor of a listening socket."""
    view = unrendered(read_tree(Path(sys.argv[1])))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        app = build_app(load_config(), sync=False)
        app.state.site.serve(view.snapshot)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=600))
        server.run([socket.socket(fileno=int(sys.argv[2]))])


if __name__ == "__main__":
    main()
