"""The threads that `langgraph dev` keeps: which pages each has read, and who fills how much.

LangGraph's API filters threads by their metadata alone, and lets nobody act on another's thread.
So both facts are kept in the metadata, and written straight into its in-memory runtime.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from langgraph_runtime_inmem.checkpoint import Checkpointer
from langgraph_runtime_inmem.database import GLOBAL_STORE
from langgraph_runtime_inmem.inmem_stream import THREADLESS_KEY, get_stream_manager

from agent.answer import KEY
from agent.docs import Docs
from agent.errors import ChatError

PAGES, ASKER, BYTES = "docshell_pages", "docshell_asker", "docshell_bytes"
MAX_STORED = 25_000_000
"""Bytes, of one asker. Past it their oldest threads go."""
MAX_GROWTH = 2 * MAX_STORED
"""Past it, a write to a thread that exists is refused."""
WRITE_BYTES = 100_000
"""Stands for all that a write adds besides its body: checkpoints, events and the answer."""

Thread = dict[str, Any]


def note_pages(thread_id: object, pages: Iterable[str]) -> None:
    if thread := _find(thread_id):
        known = _pages(thread)
        # In place, so that a filter which was made a moment ago still matches.
        known[:] = sorted({*known, *pages})


async def visible_filter(owner: str, docs: Docs) -> dict[str, Any]:
    """Passes the owner's threads, except those that have read a page which they no longer see.

    Such a page is in a thread's checkpoints, runs and streams alike, so the whole thread is hidden.
    """
    files = await docs.files() if any(map(_pages, _having("owner", owner))) else set()
    read = [_pages(thread) for thread in _having("owner", owner)]
    # A filter needs two alternatives, and a new thread has read nothing.
    allowed = [[], [], *filter(files.issuperset, read)]
    return {"owner": owner, "$or": [{PAGES: {"$eq": pages}} for pages in allowed]}


def admit_write(owner: str, asker: str, sent: int, action: str, write: dict[str, Any]) -> None:
    """Marks and counts a write of `sent` bytes, and makes room for it. Raises ChatError."""
    size, thread = WRITE_BYTES + sent, _find(write.get("thread_id"))
    if write.get("metadata") is None:
        write["metadata"] = {}
    # Whatever a client puts under our keys is dropped.
    for key in PAGES, ASKER, BYTES:
        write["metadata"].pop(key, None)
    write["metadata"]["owner"] = owner
    if not thread and action != "update":
        write["metadata"] |= {PAGES: [], ASKER: asker, BYTES: size}
    elif thread and thread["metadata"].get("owner") == owner:
        # Each write keeps the conversation so far once more.
        size += len(repr(thread.get("values")))
        # LangGraph notes a thread's place in its list before an update, so none may go meanwhile.
        staying = _having(ASKER, asker) if action == "update" else []
        if size + max(_bytes(thread), sum(map(_bytes, staying))) > MAX_GROWTH:
            raise ChatError("This thread has no room for more. Start a new one.", 413)
        thread["metadata"] |= {ASKER: asker, BYTES: _bytes(thread) + size}
    if action != "update":
        _evict_oldest(thread)
        _drop_leftovers()


def _evict_oldest(in_use: Thread | None) -> None:
    stored: Counter[str] = Counter()
    evicted = set()
    threads = GLOBAL_STORE["threads"]
    for thread in sorted(threads, key=lambda t: (t is in_use, t["updated_at"]), reverse=True):
        asker = thread["metadata"].get(ASKER)
        if stored[asker] >= MAX_STORED:
            evicted.add(thread["thread_id"])
        stored[asker] += _bytes(thread)
    for kind in "threads", "runs":
        GLOBAL_STORE[kind][:] = [x for x in GLOBAL_STORE[kind] if x["thread_id"] not in evicted]


def _drop_leftovers() -> None:
    """LangGraph keeps a deleted thread's text, and replays it to a new thread of the same id."""
    kept = {THREADLESS_KEY, *(str(thread["thread_id"]) for thread in GLOBAL_STORE["threads"])}
    saver, streams = Checkpointer(), get_stream_manager().message_stores
    for id in {*saver.storage, *(key[0] for key in saver.blobs)} - kept:
        saver.delete_thread(id)
    for id in [id for id in streams if str(id) not in kept]:
        del streams[id]


def _pages(thread: Thread) -> list[str]:
    if PAGES not in thread["metadata"]:
        # An earlier version made the thread, and only its answers say what it has read.
        messages = (thread.get("values") or {}).get("messages", ())
        answers = (message.get("response_metadata", {}).get(KEY, {}) for message in messages)
        thread["metadata"][PAGES] = sorted({page for a in answers for page in a.get("pages", ())})
    return thread["metadata"][PAGES]


def _bytes(thread: Thread) -> int:
    return thread["metadata"].get(BYTES, 0)


def _find(id: object) -> Thread | None:
    return next((t for t in GLOBAL_STORE["threads"] if str(t["thread_id"]) == str(id)), None)


def _having(key: str, value: str) -> list[Thread]:
    return [thread for thread in GLOBAL_STORE["threads"] if thread["metadata"].get(key) == value]
