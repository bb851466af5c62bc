"""`docshell serve`."""

import signal
import sys
import threading
from contextlib import ExitStack
from typing import Annotated

import typer

from docshell.cli.options import ConfigOption, SourceArgument
from store.errors import DocshellError


def serve(
    source: SourceArgument = None,
    host: Annotated[str | None, typer.Option(help="Default: 127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: 3333")] = None,
    no_sync: Annotated[bool, typer.Option("--no-sync", help="Serve what is stored.")] = False,
    config_file: ConfigOption = None,
) -> None:
    """Sync the docs, keep them in sync, and serve chat, HTTP and MCP."""
    from docshell.config.loading import load_config
    from docshell.logs import start_logs
    from docshell.server.listen import address, http_server, listen
    from docshell.server.worker import SyncWorker

    config = load_config(config_file, source)
    given = {key: value for key, value in {"host": host, "port": port}.items() if value is not None}
    config = config.model_copy(update={"server": config.server.model_copy(update=given)})
    start_logs(config.server.log)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        listener = stack.enter_context(listen(config.server.host, config.server.port))
        worker = None if no_sync else SyncWorker.of(config)
        if worker:
            worker.spawn()
            stack.callback(worker.stop)

        from docshell.cli.progress import progress_bar
        from docshell.server.announce import announce
        from docshell.server.app import build_app
        from docshell.server.discovery import noted

        app, url = build_app(config, sync=False, worker=worker), address(listener)
        server, site = http_server(app), app.state.site
        stack.enter_context(noted(config, url))
        if worker:
            worker.on_progress = stack.enter_context(progress_bar())

        def settle() -> None:
            if not announce(app, config, url):
                server.should_exit = True

        # During a reload, a request would wait 5 ms each time that it needs the interpreter.
        sys.setswitchinterval(0.001)
        threading.Thread(target=settle, daemon=True).start()
        server.run([listener])
        if site and site.failure:
            raise DocshellError(site.failure)
        if not server.started:
            raise typer.Exit(1)
