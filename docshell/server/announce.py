"""What a server does once it has pages: say where it is, and get ready for its first requests."""

import logging

from fastapi import FastAPI

from docshell.config.loading import Config
from fsserver.http.sign_in import CALLBACK
from fsserver.http.tokens import DAY

log = logging.getLogger(__name__)

NO_MODEL = "none, so questions get passages. Set a provider's API key, or add [[models]]."


def announce(app: FastAPI, config: Config, url: str) -> bool:
    """Blocks until the site has settled. False if the first sync left nothing to serve."""
    if site := app.state.site:
        site.settled.wait()
        if site.failure:
            return False
        if site.snapshot:
            config.remember()
        elif not site.problem:
            log.warning("No docs are stored yet. Waiting for a sync.")
    url = config.server.public_url or url
    log.info("Chat:  %s", url)
    log.info("MCP:   %s/mcp", url)
    models = config.chain()
    log.info("Model: %s", ", then ".join(model.label for model in models) or NO_MODEL)
    for missing in filter(None, (model.missing_package for model in models)):
        log.warning("%s", missing)
    if config.auth.client_id:
        log.info("Redirect URI for the identity provider: %s/%s", url, CALLBACK)
    # Logs that a collector reads must not hold a token.
    if config.server.log == "text":
        token = app.state.tokens.issue("admin", admin=True, seconds=DAY)
        log.info("Admin: %s/admin#token=%s", url, token)
    if site:
        site.warm()
    return True
