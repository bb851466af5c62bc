"""The chat service: admits questions, answers them, and keeps the conversations.

Light to import. langchain loads on a thread, and only when something needs it.
"""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import ExitStack, aclosing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import httpx

from agent.answer import Answer
from agent.chat.account import SPENT, Account, DailyTokens
from agent.chat.admission import RateLimit, admit
from agent.chat.conversations import SCHEMA, VISITOR, Conversations, StoredAnswer
from agent.chat.database import Database, Postgres, Sqlite
from agent.chat.loader import Loader
from agent.chat.model_health import ModelHealth
from agent.chat.questions import Questions, Unanswered
from agent.chat.runs import Runs
from agent.chat.shares import Shares, for_reader
from agent.chat.streaming import Event
from agent.docs import Docs, DocsCaller, Sign, absolute
from agent.errors import ChatError
from agent.grounding.citations import citation_order
from agent.grounding.revocation import visible
from agent.outcome import NO_MODEL, conclude
from agent.prompts import load_prompts
from agent.redact import redact
from agent.settings import AssistantSettings
from agent.stream import Listener, Stream
from agent.turn import Conversation, Turn

if TYPE_CHECKING:
    from agent.assistant import Assistant

log = logging.getLogger(__name__)

DAY = 86_400
SWEEP_SECONDS = 600
MAX_VOTES_WAITING = 1000
READS_PER_QUESTION = 20
"""Opening a stored answer may search the docs, so that has a rate too."""


@dataclass(frozen=True)
class AdmittedQuestion:
    """A question that has been admitted, and has its ids."""

    text: str
    docs: Docs
    owner: str
    """Of its conversation."""
    session_id: str
    answer_id: str
    is_follow_up: bool
    asked: float
    brought: Sequence[Answer] = ()
    """Earlier turns that the client keeps itself. Nothing in them was checked."""

    @property
    def ids(self) -> dict[str, str]:
        return {"session_id": self.session_id, "answer_id": self.answer_id}


class Chat:
    def __init__(
        self,
        settings: AssistantSettings,
        docs: httpx.AsyncClient,
        sign: Sign,
        data: Path,
        daily: DailyTokens,
    ) -> None:
        self.settings = settings
        self.prompts = load_prompts(settings.prompts)
        self.limit = RateLimit(settings.chat.questions_per_minute)
        reads = settings.chat.questions_per_minute * READS_PER_QUESTION
        self.reads = RateLimit(reads, what="stored answers")
        self.model = next((model.name for model in settings.chain()), None)
        self.model_health = ModelHealth()
        url = settings.chat.database_url
        self.database: Database = (
            Postgres(url, SCHEMA) if url else Sqlite(data / "conversations.sqlite", SCHEMA)
        )
        self.conversations = Conversations(self.database)
        self.questions = Questions(self.database)
        self.runs = Runs(self.database)
        self.shares = Shares(self.database)
        self.loader = Loader()
        self._docs = docs
        self._sign = sign
        self._daily = daily
        self._loading: asyncio.Future[Assistant] | None = None
        self._votes: asyncio.Queue[tuple[str, int, str | None, bool]] = asyncio.Queue(
            MAX_VOTES_WAITING
        )

    async def __aenter__(self) -> Self:
        await self._expire()
        self._chores = [asyncio.create_task(job) for job in (self._sweep(), self._send_votes())]
        if self.model:
            self._load()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.runs.aclose()
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        if self._loading:
            await (await self._loading).aclose()
        await asyncio.to_thread(self.database.close)

    async def assistant(self) -> "Assistant":
        return await asyncio.shield(self._load())

    def docs_for(self, caller: DocsCaller, folder: str = "/") -> Docs:
        return Docs(self._docs, self._sign, caller, absolute(folder))

    def account_for(self, caller: DocsCaller) -> Account:
        return Account(self._daily, anonymous=caller.id.startswith(VISITOR))

    def warnings(self) -> list[str]:
        return list(filter(None, [self.model_health.warning, self.database.failure]))

    async def admit(
        self, message: str, docs: Docs, session_id: str | None, asker: str, page: str | None = None
    ) -> AdmittedQuestion:
        """`asker` is whom the limits on questions and storage count, and `page` the address of what
        they are reading. Raises ChatError.
        """
        asked = time.perf_counter()
        text = admit(message, self.settings.chat.max_message)
        self.limit.count(asker)
        if docs.folder != "/":
            await docs.run("true")  # Refuses a folder that the caller does not have.
        if page:
            docs = await docs.reading(page)
        owner, *ids = await self.conversations.begin(docs.caller.id, session_id, text, asker)
        return AdmittedQuestion(text, docs, owner, ids[0], ids[1], session_id is not None, asked)

    async def answer(
        self, question: AdmittedQuestion, listener: Listener | None = None
    ) -> dict[str, Any]:
        """The reply to `POST /query`. Cancelling it stops the run."""
        try:
            answer = await self._run(question, listener)
        except (Exception, asyncio.CancelledError):
            with suppress(ChatError):
                await asyncio.shield(self.conversations.abandon(question.answer_id))
            raise
        return await self._finish(question, answer)

    async def start(
        self,
        admitting: Callable[[], Awaitable[AdmittedQuestion]],
        docs: Docs,
        asker: str,
        listener: Listener,
    ) -> AdmittedQuestion:
        """Admits a question and answers it in the background, until `runs.stop`."""

        async def work(question: AdmittedQuestion, listener: Listener) -> dict[str, Any]:
            return await self._finish(question, await self._run(question, listener))

        with ExitStack() as held:
            held.enter_context(self.runs.running.hold(asker))
            seen_as, question = await _view_of(docs), await admitting()
            listener("start", question.ids)
            task = await self.runs.start(
                question.answer_id, docs.folder, seen_as, partial(work, question), listener
            )
            release = held.pop_all().close
            task.add_done_callback(lambda _: release())
        return question

    async def follow(self, caller: DocsCaller, id: str, asker: str) -> AsyncGenerator[Event, None]:
        """The events of an answer in the background, from any server. It ends in its receipt."""
        try:
            with self.runs.following.hold(asker):
                seen_as = await _view_of(self.docs_for(caller))
                async for event in self.runs.follow(caller.id, id, seen_as):
                    yield event
            [receipt] = await self.receipts(caller, [await self.conversations.entry(caller.id, id)])
            yield "done", receipt
        except ChatError as error:
            yield ("stopped", {}) if error.status == 404 else ("error", {"detail": str(error)})

    async def _finish(self, question: AdmittedQuestion, answer: Answer) -> dict[str, Any]:
        self.model_health.note(answer)
        latency = round((time.perf_counter() - question.asked) * 1000)
        trace = await self._trace_project(answer)
        await self.conversations.finish(question.answer_id, answer, latency / 1000, trace)
        return answer.reply | question.ids | {"latency_ms": latency} | _order(answer)

    async def receipts(
        self, caller: DocsCaller, entries: Sequence[StoredAnswer]
    ) -> list[dict[str, Any]]:
        """Stored answers, less what the caller may no longer see."""
        shown = zip(entries, await self._visible(caller, entries), strict=True)
        return [answer.receipt | entry.about | _order(answer) for entry, answer in shown]

    async def shared(self, caller: DocsCaller, id: str) -> list[dict[str, Any]]:
        """The turns behind a link, less what this reader may not see."""
        owner, conversation, last = await self.shares.find(id)
        entries = await self.conversations.entries(owner, conversation)
        entries = entries[: [entry.id for entry in entries].index(last) + 1]
        return for_reader([entry.answer for entry in entries], await self._visible(caller, entries))

    async def vote(
        self, caller: DocsCaller, answer_id: str, vote: int, comment: str | None
    ) -> None:
        comment = redact(comment).strip() or None if comment else None
        before = await self.conversations.entry(caller.id, answer_id)
        await self.conversations.vote(before.id, vote, comment)
        if self.model:
            with suppress(asyncio.QueueFull):  # The vote is stored, and only its trace lacks it.
                self._votes.put_nowait((answer_id, vote, comment, before.vote != 0))

    async def unanswered(self) -> list[Unanswered]:
        return await self.questions.unanswered()

    async def _visible(self, caller: DocsCaller, entries: Sequence[StoredAnswer]) -> list[Answer]:
        docs = self.docs_for(caller)
        return await visible([entry.answer for entry in entries], docs, await docs.revision())

    async def _trace_project(self, answer: Answer) -> str | None:
        ran_graph = self.model and not (answer.notice or "").startswith(SPENT)
        return (await self.assistant()).tracing.project if ran_graph else None

    async def _run(self, question: AdmittedQuestion, listener: Listener | None) -> Answer:
        earlier = list(question.brought)
        if question.is_follow_up:
            entries = await self.conversations.entries(question.owner, question.session_id)
            earlier = [entry.answer for entry in entries]
        if not self.model:
            return await self._passages(question, earlier, listener, NO_MODEL)
        assistant, ids = await self.assistant(), (question.session_id, question.answer_id)
        async with aclosing(self.account_for(question.docs.caller)) as account:
            if not await account.open():
                return await self._passages(question, earlier, listener, SPENT)
            from agent.chat.metering import CallMeter

            with CallMeter(account).running():
                return await assistant.ask(question.text, question.docs, earlier, listener, ids)

    async def _passages(
        self,
        question: AdmittedQuestion,
        earlier: Sequence[Answer],
        listener: Listener | None,
        notice: str,
    ) -> Answer:
        # Only the earlier questions are searched with, so no hidden page can come back.
        asked = [Answer(answer.question, "", "", "passages") for answer in earlier]
        conversation, seconds = Conversation(question.text, asked), self.settings.agent.max_seconds
        return await conclude(Turn(question.docs, Stream(listener), seconds, conversation), notice)

    def _load(self) -> "asyncio.Future[Assistant]":
        def load() -> "Assistant":
            from agent.assistant import Assistant

            return Assistant(self.settings, self.prompts)

        self._loading = self._loading or asyncio.ensure_future(self.loader.run(load))
        return self._loading

    async def _expire(self) -> None:
        try:
            await self.conversations.expire(self.settings.chat.retention_days * DAY)
        except ChatError as error:
            log.warning("%s", error)

    async def _sweep(self) -> None:
        while True:
            with suppress(ChatError):  # The database reports its own failure.
                await self.questions.catch_up()
            await asyncio.sleep(min(SWEEP_SECONDS, self.settings.chat.retention_days * DAY / 10))
            await self._expire()

    async def _send_votes(self) -> None:
        """One at a time, so that the last vote on an answer is the one that stands."""
        while True:
            vote = await self._votes.get()
            await asyncio.to_thread((await self.assistant()).tracing.send_feedback, *vote)


def _order(answer: Answer) -> dict[str, list[int]]:
    return {"citation_order": citation_order(answer)}


async def _view_of(docs: Docs) -> str:
    return repr([await docs.revision(), *sorted(docs.caller.groups)])
