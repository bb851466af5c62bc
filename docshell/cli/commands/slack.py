"""`docshell slack`."""

import logging
import os
import signal
import sys
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from docshell.cli.options import ConfigOption
from store.errors import DocshellError

if TYPE_CHECKING:
    from slack_bolt import App

log = logging.getLogger(__name__)

QUESTIONS_AT_ONCE = 16


def slack(
    manifest: Annotated[bool, typer.Option("--manifest", help="Print the app's manifest.")] = False,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="Take events over HTTP. Default: Socket Mode."),
    ] = None,
    host: Annotated[str, typer.Option(help="With --port.")] = "127.0.0.1",
    config_file: ConfigOption = None,
) -> None:
    """Answer mentions and direct messages in Slack, until Ctrl-C."""
    if manifest:
        print(files("docshell.integrations.slack").joinpath("manifest.yaml").read_text(), end="")
        return
    from concurrent.futures import ThreadPoolExecutor

    from docshell.cli.client import connect
    from docshell.config.loading import load_config
    from docshell.server.discovery import open_tokens
    from fsserver.http.tokens import DAY

    try:
        from docshell.integrations.slack.bot import SlackBot
        from docshell.integrations.slack.connection import open_app, run_socket
        from docshell.integrations.slack.threads import SlackThreads
    except ImportError as error:
        raise DocshellError(f"Cannot load Bolt ({error}). Install docshell[slack].") from error

    config = load_config(config_file)
    settings, token = config.slack, _secret(config.slack.bot_token_env)
    proof = _secret(settings.app_token_env if port is None else settings.signing_secret_env)
    app = open_app(settings.api_url, token, None if port is None else proof)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    # Slack does not send a question again once it is acknowledged, so the workers finish first.
    with connect(config) as chat, ThreadPoolExecutor(QUESTIONS_AT_ONCE, "slack") as workers:
        chat.timeout = config.agent.max_seconds + 120
        threads = SlackThreads(config.data / "slack.sqlite", config.chat.retention_days * DAY)
        sign, groups_of = open_tokens(config).issue, partial(_groups_of, config_file)
        base = config.server.public_url
        SlackBot(app.client, chat, sign, groups_of, threads, base, workers).listen(app)
        if port is None:
            run_socket(app, proof)
        else:
            _run_http(app, host, port)


def _secret(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise DocshellError(
            f"{variable} is not set. Make the app from `docshell slack --manifest`, and copy it "
            "from the app's settings."
        )
    return value


def _groups_of(config_file: Path | None, channel: str) -> tuple[str, ...]:
    """Read for each question, so that taking a group away needs no restart."""
    from docshell.config.loading import load_config

    try:
        return load_config(config_file).slack.channels.get(channel, ())
    except DocshellError as error:
        log.warning("Every channel reads as the public until the config is put right. %s", error)
        return ()


def _run_http(app: "App", host: str, port: int) -> None:
    from fastapi import FastAPI
    from slack_bolt.adapter.asgi import SlackRequestHandler
    from starlette.middleware.body_limit import RequestBodyLimitMiddleware
    from starlette.types import ASGIApp

    from docshell.server.listen import address, http_server, listen
    from fsserver.http.gate import MAX_BODY

    events = FastAPI(openapi_url=None)
    handler = cast(ASGIApp, SlackRequestHandler(app))
    events.mount("", RequestBodyLimitMiddleware(handler, MAX_BODY))
    with listen(host, port) as listener:
        log.info("Taking Slack's events at %s/slack/events", address(listener))
        http_server(events).run([listener])
