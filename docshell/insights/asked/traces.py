"""Links to LangSmith. A run has its answer's id, but only LangSmith knows a project's address."""

import asyncio
import logging
from typing import Any

from agent.chat.service import Chat

log = logging.getLogger(__name__)

PATIENCE = 2


class TraceLinks:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self._projects: dict[str, asyncio.Task[str | None]] = {}

    async def add_to(self, turns: list[dict[str, Any]]) -> None:
        """`trace` is None for a turn that has none, and while LangSmith does not answer."""
        names = {turn["trace_project"] for turn in turns} - {None}
        urls = {name: await self._url(name) for name in names}
        for turn in turns:
            url = urls.get(turn["trace_project"])
            turn["trace"] = url and f"{url}/r/{turn['id']}?poll=true"

    async def _url(self, project: str) -> str | None:
        task = self._projects.get(project)
        if not task or (task.done() and not task.result()):
            task = self._projects[project] = asyncio.create_task(self._look_up(project))
            await asyncio.wait([task], timeout=PATIENCE)
        return task.result() if task.done() else None

    async def _look_up(self, project: str) -> str | None:
        client = self._chat.model and (await self._chat.assistant()).tracing.client
        if not client:
            return None
        try:
            return (await asyncio.to_thread(client.read_project, project_name=project)).url
        except Exception as error:
            log.warning("LangSmith did not say where its traces are (%s).", type(error).__name__)
            return None
