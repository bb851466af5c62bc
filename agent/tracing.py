"""LangSmith: on only with a key and LANGSMITH_TRACING=true, since traces hold restricted text."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import Context
from importlib.metadata import version
from typing import Any
from uuid import UUID, uuid5

import langsmith
from langchain_core.tracers.langchain import LangChainTracer
from langgraph.config import get_config
from langsmith.utils import LangSmithNotFoundError, tracing_is_enabled

from agent.answer import Answer

log = logging.getLogger(__name__)

FEEDBACK = "user_score"
FLUSH_SECONDS = 3


def _setting(name: str) -> str:
    return (os.environ.get(f"LANGSMITH_{name}") or os.environ.get(f"LANGCHAIN_{name}", "")).strip()


async def _in_place(
    on_thread: Any, context: Context, work: Callable[..., Any], /, *args: Any, **options: Any
) -> Any:
    """LangSmith goes to a thread twice for each middleware, even when it has nothing to send."""
    if context.run(tracing_is_enabled):
        return await on_thread(context, work, *args, **options)
    return context.run(work, *args, **options)


class Tracing:
    def __init__(self) -> None:
        key = _setting("API_KEY")
        switches = {_setting("TRACING").lower(), _setting("TRACING_V2").lower()}
        on = switches - {""} == {"true"}
        endpoint = _setting("ENDPOINT") or None
        self.client = langsmith.Client(endpoint, api_key=key) if key and on else None
        langsmith.set_runtime_overrides(None if self.client else _in_place)
        self._version = version("docshell")
        self._project = _setting("PROJECT") or "docshell"
        self._project_id: UUID | None = None

    @property
    def project(self) -> str | None:
        """Where traces go, if they are on."""
        return self._project if self.client else None

    @contextmanager
    def run(self, prompt_origins: Mapping[str, str]) -> Iterator[None]:
        with langsmith.tracing_context(
            enabled=self.client is not None,
            client=self.client,
            project_name=self._project,
            tags=["docshell", "docs_agent"],
            metadata={"agent_version": self._version, "prompt_origin": dict(prompt_origins)},
        ):
            yield

    def send_feedback(self, run: str, vote: int, comment: str | None, replaces: bool) -> None:
        """Blocks. A run has one piece of feedback, which a later vote replaces."""
        if not self.client:
            return
        id = uuid5(UUID(run), FEEDBACK)
        try:
            if replaces:
                with suppress(LangSmithNotFoundError):
                    self.client.delete_feedback(id)
            if vote:
                # Only newer deployments need the project's id to find a run.
                with suppress(Exception):
                    self._project_id = (
                        self._project_id or self.client.read_project(project_name=self._project).id
                    )
                self.client.create_feedback(
                    run,
                    FEEDBACK,
                    score=int(vote > 0),
                    comment=comment,
                    feedback_id=id,
                    session_id=self._project_id,
                    stop_after_attempt=3,
                )
        except Exception as error:
            log.warning("LangSmith did not take a vote (%s).", type(error).__name__)

    def close(self) -> None:
        """Blocks while the last traces are sent."""
        if self.client:
            self.client.flush(timeout=FLUSH_SECONDS)


def annotate(answer: Answer, prompt_hash: str | None) -> None:
    """Put the outcome on the root of the running trace, where LangSmith's filters look."""
    callbacks = get_config().get("callbacks")
    for tracer in getattr(callbacks, "handlers", ()):
        if isinstance(tracer, LangChainTracer):
            run = tracer.run_map.get(str(getattr(callbacks, "parent_run_id", None)))
            if root := run and tracer.run_map.get(str(run.trace_id)):
                root.add_tags([f"guardrail:{answer.guardrail}"])
                root.add_metadata(
                    {
                        "prompt_hash": prompt_hash,
                        "docs_revision": answer.revision,
                        "guardrail": answer.guardrail,
                        "status": answer.status,
                        "model": answer.model,
                        "citations": len(answer.citations),
                        "citations_removed": answer.citations_removed,
                    }
                )
