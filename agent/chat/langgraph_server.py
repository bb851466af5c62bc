"""The graph on LangGraph's own server, under the rules that `/query` has."""

from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import Any

from langchain_core.messages import AIMessageChunk, convert_to_messages
from langchain_core.runnables import RunnableConfig
from langgraph.graph.message import push_message
from langgraph.graph.state import CompiledStateGraph
from langgraph_sdk import Auth
from starlette.requests import HTTPConnection

from agent.chat import threads
from agent.chat.admission import admit
from agent.chat.metering import CallMeter
from agent.chat.service import Chat
from agent.docs import DocsCaller
from agent.errors import ChatError
from agent.models.reader import MAX_REPLY
from agent.turn import CURRENT

STUDIO = "https://smith.langchain.com"
LOOPBACK = ("127.0.0.1", "::1")
MAX_BODY = 1 << 20


@asynccontextmanager
async def graph_for(chat: Chat, config: RunnableConfig) -> AsyncIterator[CompiledStateGraph]:
    """The graph, acting as the run's caller. The server sets these keys, whatever a client sent."""
    given = config["configurable"]
    groups = frozenset(given.get("langgraph_auth_permissions") or ())
    caller = DocsCaller(given.get("langgraph_auth_user_id") or "", groups)
    assistant = await chat.assistant()
    # The newer event protocol has no way to take chunks from us, and gets whole messages.
    listener = None if given.get("__event_streaming_v2") else _relay

    def note_pages() -> None:
        read = (lines.file for lines in turn.reading.lines)
        threads.note_pages(given.get("thread_id"), turn.reading.touched.union(read))

    def after_step(is_last: bool) -> None:
        # This comes before the step's checkpoint, so no text is kept ahead of its page's name.
        note_pages()
        if is_last and turn.answer:
            threads.note_pages(given.get("thread_id"), turn.answer.pages)
            chat.model_health.note(turn.answer)

    async with aclosing(chat.account_for(caller)) as account:
        meter = CallMeter(account, after_step)
        with assistant.turn(chat.docs_for(caller), listener) as turn, meter.running():
            try:
                yield assistant.graph
            finally:
                note_pages()


def _relay(event: str, data: Mapping[str, Any]) -> None:
    if event == "token":
        push_message(
            AIMessageChunk(content=data["text"], id=CURRENT.get().stream.message_id), state_key=None
        )


def authorization(chat: Chat) -> Auth:
    auth = Auth()

    @auth.authenticate
    async def identify(scope: dict[str, Any]) -> Any:
        """The gate has checked the token. What this returns is stored with runs, so holds none."""
        connection = HTTPConnection(scope)
        caller = connection.state.caller
        local = connection.client is not None and connection.client.host in LOOPBACK
        # Studio keeps no cookie, so it would be a new visitor on each request.
        studio = caller.anonymous and local and connection.headers.get("origin") == STUDIO
        return {
            "identity": "visitor:studio" if studio else caller.id,
            "permissions": sorted(caller.groups),
            "asker": connection.state.share,
            "sent": _size_of_body(connection),
        }

    @auth.on
    async def deny(ctx: Auth.types.AuthContext, value: Any) -> bool:
        return ctx.resource == "assistants" and ctx.action in ("read", "search")

    @auth.on.threads
    async def own(ctx: Auth.types.AuthContext, value: Any) -> Any:
        try:
            return await _authorize(chat, ctx, value)
        except ChatError as error:
            raise Auth.exceptions.HTTPException(error.status, str(error)) from None

    return auth


async def _authorize(chat: Chat, ctx: Auth.types.AuthContext, value: Any) -> dict[str, Any]:
    """The filter that a thread's metadata must pass. Raises ChatError."""
    owner = ctx.user.identity
    if ctx.action == "delete":
        return {"owner": owner}
    if ctx.action == "create_run":
        _admit_run(value["kwargs"], chat.settings.chat.max_message)
        chat.limit.count(ctx.user["asker"])
    if ctx.action in ("create", "create_run", "update"):
        threads.admit_write(owner, ctx.user["asker"], ctx.user["sent"], ctx.action, value)
    docs = chat.docs_for(DocsCaller(owner, frozenset(ctx.permissions)))
    return await threads.visible_filter(owner, docs)


def _size_of_body(connection: HTTPConnection) -> int:
    """Of a body whose length is not declared, the most that the gate lets through."""
    is_unknown = connection.scope["type"] != "http" or "transfer-encoding" in connection.headers
    return MAX_BODY if is_unknown else int(connection.headers.get("content-length", 0))


def _admit_run(run: dict[str, Any], limit: int) -> None:
    """Reduce the input to redacted text before the server stores or traces it."""
    if run.get("command"):
        raise ChatError("This agent takes no commands. Send a message.", 422)
    if "events" in run["stream_mode"]:
        raise ChatError('The mode "events" would show unchecked text. Use "messages-tuple".', 422)
    if run["input"] is None:
        return
    try:
        given = run["input"]["messages"]
        messages = convert_to_messages(given if isinstance(given, list) else [given])
    except (LookupError, TypeError, ValueError, NotImplementedError):
        messages = []
    if not messages or messages[-1].type != "human":
        raise ChatError('The input must have "messages", which end with the user\'s.', 422)
    limits = {"human": limit, "ai": MAX_REPLY}
    kept = [m for m in messages[:-1] if m.type in limits and m.text.strip()]
    run["input"] = {
        "messages": [
            {"type": m.type, "id": m.id, "content": admit(m.text, limits[m.type])}
            for m in [*kept, messages[-1]]
        ]
    }
