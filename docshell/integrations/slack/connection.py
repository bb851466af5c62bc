"""Bolt, signed in to Slack."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_handlers import RateLimitErrorRetryHandler

from store.errors import DocshellError

log = logging.getLogger(__name__)


def open_app(api_url: str, token: str, signing_secret: str | None) -> App:
    """Socket Mode needs no secret, since there the bot opens the connection."""
    client = WebClient(token, base_url=api_url)
    client.retry_handlers.append(RateLimitErrorRetryHandler(max_retry_count=3))
    with _explained("bot token (xoxb-...)"):
        client.auth_test()
    return App(
        client=client,
        signing_secret=signing_secret,
        request_verification_enabled=signing_secret is not None,
        # Listeners only decide what to answer, and must see a thread's messages in order.
        listener_executor=ThreadPoolExecutor(1),
    )


def run_socket(app: App, app_token: str) -> None:
    """Until the process is stopped. Bolt connects again whenever Slack hangs up."""
    with closing(SocketModeHandler(app, app_token)) as handler:
        with _explained("app-level token (xapp-..., with connections:write)"):
            handler.connect()
        log.info("Listening to Slack. Ctrl-C stops.")
        threading.Event().wait()


@contextmanager
def _explained(token: str) -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        reason = error.response.get("error") if hasattr(error.response, "get") else "no reason"
        raise DocshellError(f"Slack refused the {token}: {reason}. Copy it again.") from None
    except (OSError, ValueError) as error:
        fix = "Check the network and [slack] api_url."
        raise DocshellError(f"Cannot reach Slack ({type(error).__name__}). {fix}") from None
