"""Runs what imports large libraries off the event loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

Loaded = TypeVar("Loaded")


class Loader:
    """One at a time: of two threads that import the same package, one can find it half made."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def run(self, load: Callable[..., Loaded], *arguments: object) -> Loaded:
        async with self._lock:
            return await asyncio.to_thread(load, *arguments)
