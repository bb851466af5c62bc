"""A config's docs, ready to be loaded."""

from docshell.config.loading import Config
from fsserver.site import LiveSite
from store.store import open_store


def open_site(config: Config) -> LiveSite:
    return LiveSite(open_store(config.store, config.data), config.data / "snapshot")
