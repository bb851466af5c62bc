"""Takes questions and thumbs from Slack to the chat's HTTP API, and posts what comes back."""

import json
import logging
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import httpx
from slack_bolt import Ack, App, BoltContext
from slack_sdk import WebClient
from slack_sdk.errors import SlackClientError

from agent.chat.conversations import VISITOR
from agent.docs import Sign
from agent.errors import ChatError
from docshell.integrations.slack import messages
from docshell.integrations.slack.audience import has_outsiders
from docshell.integrations.slack.mrkdwn import as_typed
from docshell.integrations.slack.threads import SlackThreads

log = logging.getLogger(__name__)

SPOKEN = (None, "thread_broadcast", "file_share")
"""The subtypes of a message that somebody has just written."""
EMPTY = "Ask me a question about the docs, in words."
CLOSED = "These docs are not open to guests or shared channels."
FAILED = "I cannot answer just now. Ask again; the bot's log has the cause."
NOT_YOURS = "Only the person who asked can rate this answer."
THANKS = "Thanks. Your vote is saved."


@dataclass
class SlackBot:
    slack: WebClient
    chat: httpx.Client
    sign: Sign
    groups_of: Callable[[str], Iterable[str]]
    """From a channel's id."""
    threads: SlackThreads
    public_url: str | None
    workers: Executor
    """Answers take long, and on Bolt's own threads they would hold up its acknowledgements."""
    _turns: WeakValueDictionary[str, threading.Lock] = field(default_factory=WeakValueDictionary)

    def listen(self, app: App) -> None:
        app.event("app_mention")(self.on_message)
        app.event("message")(self.on_message)
        app.action(re.compile("|".join(messages.VOTES)))(self.on_vote)

    def on_message(self, event: dict[str, Any], body: dict[str, Any], context: BoltContext) -> None:
        if event.get("bot_id") or event.get("subtype") not in SPOKEN or not event.get("user"):
            return
        channel, bot = event["channel"], context.bot_user_id or ""
        thread = f"{channel}/{event.get('thread_ts') or event['ts']}"
        if not self._is_for_us(event, thread, bot):
            return
        if not self.threads.take(f"{channel}/{event['ts']}", thread, event["user"]):
            return
        turn = self._turns.setdefault(thread, threading.Lock())
        question = as_typed(event.get("text") or "", bot)
        shared = bool(body.get("is_ext_shared_channel"))
        self.workers.submit(self._reply, event, question, thread, shared, turn)

    def on_vote(self, ack: Ack, body: dict[str, Any], action: dict[str, Any]) -> None:
        ack()
        self.workers.submit(self._vote, body, action)

    def _is_for_us(self, event: Mapping[str, Any], thread: str, bot: str) -> bool:
        """A follow-up needs no mention, until people in the thread talk to each other."""
        text = event.get("text") or ""
        if (
            event["type"] == "app_mention"
            or event.get("channel_type") == "im"
            or f"<@{bot}" in text
        ):
            return True
        if not event.get("thread_ts") or not (asker := self.threads.asker(thread)):
            return False
        if asker == event["user"] and not re.search("<[@!]", text):
            return True
        self.threads.forget_asker(thread)
        return False

    def _reply(
        self,
        event: Mapping[str, Any],
        question: str,
        thread: str,
        shared: bool,
        turn: threading.Lock,
    ) -> None:
        channel, _, thread_ts = thread.partition("/")
        eyes = {"channel": channel, "timestamp": event["ts"], "name": "eyes"}
        self._try(self.slack.reactions_add, eyes)
        with turn:
            try:
                replies = self._answer(question, thread, event["user"], shared)
            except Exception as error:
                replies = [messages.note(_explained(error))]
            where = {"channel": channel, "thread_ts": thread_ts}
            if not all(self._try(self.slack.chat_postMessage, where | one) for one in replies):
                self._try(self.slack.chat_postMessage, where | messages.note(FAILED))
        self._try(self.slack.reactions_remove, eyes)

    def _answer(
        self, question: str, thread: str, user: str, shared: bool
    ) -> list[messages.Payload]:
        if not question:
            return [messages.note(EMPTY)]
        channel = thread.partition("/")[0]
        outside = shared or has_outsiders(self.slack, channel, user)
        groups = () if outside else self.groups_of(channel)
        # To the server an outsider is an anonymous visitor, whom a closed site refuses.
        owner, reply = f"{VISITOR * outside}slack:{user}", None
        if known := self.threads.conversation(thread, outside):
            try:
                body = {"message": question, "session_id": known[1]}
                owner, reply = known[0], self._post("/query", body, known[0], groups)
            except ChatError as error:
                if error.status != 404:  # A conversation that has expired starts anew.
                    raise
        reply = reply or self._post("/query", {"message": question}, owner, groups)
        self.threads.note(thread, outside, owner, reply["session_id"])
        ballot = {"answer_id": reply["answer_id"], "owner": owner, "user": user}
        return messages.answer(reply, ballot, self.public_url)

    def _vote(self, click: Mapping[str, Any], action: Mapping[str, Any]) -> None:
        ballot, user = json.loads(action["value"]), click["user"]["id"]
        # An answer has one vote, so anybody else's would undo the asker's.
        said = THANKS if user == ballot["user"] else NOT_YOURS
        if said == THANKS:
            vote = {"answer_id": ballot["answer_id"], "vote": messages.VOTES[action["action_id"]]}
            try:
                self._post("/feedback", vote, ballot["owner"], ())
            except Exception as error:
                said = _explained(error)
        where = {"channel": click["channel"]["id"], "thread_ts": click["message"].get("thread_ts")}
        self._try(
            self.slack.chat_postEphemeral,
            where | {"user": user, "text": messages.note(said)["text"]},
        )

    def _post(self, route: str, body: Any, caller: str, groups: Iterable[str]) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self.sign(caller, groups)}"}
        response = self.chat.post(route, json=body, headers=headers)
        if response.status_code == httpx.codes.UNAUTHORIZED and caller.startswith(VISITOR):
            raise ChatError(CLOSED, response.status_code)
        if response.is_client_error:
            raise ChatError(response.json()["detail"], response.status_code)
        if response.is_error:
            raise ChatError(response.text[:500], response.status_code)
        return response.json()

    def _try(self, method: Callable[..., object], arguments: Mapping[str, Any]) -> bool:
        try:
            method(**arguments)
        except (SlackClientError, OSError) as error:
            log.warning("Slack did not take a call in %s. %s", arguments["channel"], error)
            return False
        return True


def _explained(error: Exception) -> str:
    """The asker is told of their own mistake, and the owner of any other."""
    if isinstance(error, ChatError) and error.status < 500:
        return str(error)
    log.error("A request from Slack failed. %s: %s", type(error).__name__, error)
    return FAILED
