"""The agent's tools. They read the caller's view, and note which lines they returned."""

import asyncio
import posixpath
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from langchain_core.tools import BaseTool, StructuredTool

from agent.docs import Json
from agent.errors import ChatError
from agent.grounding.citations import CITATION, hit_lines, target
from agent.turn import BYTES_PER_TOKEN, CURRENT, Turn, tokens

HITS = 6
MAX_QUERIES = 5
MAX_RESULT = 4000
"""Tokens in one result."""
SPENT = "Not run: enough has been read. Answer from what you have."
TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


@dataclass(frozen=True)
class ToolOutput:
    rows: list[str]
    runs: list[Json]
    """Runs of page lines among the rows, each starting at its `row`."""
    end: str = ""
    """Shown even if the rows are cut."""
    unlabelled: bool = False
    """The rows may not say which lines they are."""


def numbered(heading: str, run: Json, lines: Iterable[str], row: int = 0) -> ToolOutput:
    title = f"{target(run['file'], run['first'], run['last'])} ({heading})"
    rows = [f"{n}: {line}" for n, line in zip(range(run["first"], run["last"] + 1), lines)]  # noqa: B905
    return ToolOutput([title, *rows], [{**run, "row": row + 1}])


async def search(
    turn: Turn, query: str | list[str], path: str | None = None, **_: Any
) -> ToolOutput:
    if not query:
        raise ValueError("give a query")
    queries = list(dict.fromkeys(map(str, query if isinstance(query, list) else [query])))

    async def one(text: str) -> list[Json]:
        step = turn.step("search", text)
        step["path"] = path or "/"
        receipt = await turn.docs.search(text, step["path"], HITS)
        step["revision"] = receipt["revision"]
        return receipt["results"]

    found = await asyncio.gather(*(one(text) for text in queries[:MAX_QUERIES]))
    # By rank, so that a cut takes each query's worst hits and not the last query's best.
    hits = {(h["file"], h["lines"]): h for n in range(HITS) for f in found for h in f[n : n + 1]}
    rows: list[str] = []
    runs: list[Json] = []
    for hit in hits.values():
        shown = numbered(hit["title"], hit_lines(hit), hit["content"].split("\n"), len(rows))
        rows += [*shown.rows, ""]
        runs += shown.runs
    end = f"[only the first {MAX_QUERIES} queries ran]" if queries[MAX_QUERIES:] else ""
    return ToolOutput(rows or ["No matches. Try other words, or grep."], runs, end)


async def docs_bash(turn: Turn, command: str) -> ToolOutput:
    step = turn.step("docs_bash", str(command))
    result = await turn.docs.run(command)
    step["revision"] = result["revision"]
    turn.touched.update(result["touched"])
    status = f"[exit status {result['exit_code']}]" if result["exit_code"] else ""
    end = "\n".join(filter(None, [result["stderr"][:1000].strip(), status]))
    rows = result["stdout"].removesuffix("\n").split("\n") if result["stdout"] else []
    return ToolOutput(rows, result["read"], end or ("" if rows else "[no output]"), unlabelled=True)


async def read_file(
    turn: Turn, path: str, start: int | None = None, end: int | None = None
) -> ToolOutput:
    step = turn.step("read_file", f"{path} {start or 1}-{end or 'end'}" if start or end else path)
    if cited := CITATION.fullmatch(path):
        path, start, end = cited[1], start or int(cited[2]), end or int(cited[3] or cited[2])
    page, anchor = await _open(turn, posixpath.normpath("/" + path.lstrip("/")))
    step["revision"] = page["revision"]
    lines = page["text"].removesuffix("\n").split("\n")
    if anchor:
        start, end = _section(page["headings"], anchor)
    first, last = max(int(start or 1), 1), min(int(end or len(lines)), len(lines))
    if first > last:
        raise ValueError(f"no such lines: {page['file']} has {len(lines)}")
    run = {"file": page["file"], "digest": page["digest"], "first": first, "last": last}
    return numbered(f"{page['title']}, {len(lines)} lines", run, lines[first - 1 :])


async def _open(turn: Turn, path: str) -> tuple[Json, str]:
    """A page by its name, or by a link to it, with the link's anchor."""
    try:
        return await turn.docs.page(path), ""
    except ChatError as error:
        file, _, anchor = path.partition("#")
        if error.status != 404 or unquote(file) == path:
            raise
        return await turn.docs.page(unquote(file)), unquote(anchor)


def _section(headings: list[Json], anchor: str) -> tuple[int, int | None]:
    for n, heading in enumerate(headings):
        if heading["anchor"] == anchor:
            ends = (h["line"] - 1 for h in headings[n + 1 :] if h["level"] <= heading["level"])
            return heading["line"], next(ends, None)
    raise ValueError(f"no section #{anchor}; `toc` lists them")


def present(turn: Turn, output: ToolOutput, room: int) -> str:
    """The output cut to `room` tokens. Only the lines that are left count as read."""
    left, kept = room * BYTES_PER_TOKEN, 0
    for row in output.rows:
        size = len(row.encode()) + 1
        if size > left:
            break
        left, kept = left - size, kept + 1
    runs = [
        {
            "file": run["file"],
            "digest": run["digest"],
            "first": run["first"],
            "last": min(run["last"], run["first"] + kept - 1 - run["row"]),
        }
        for run in output.runs
        if run["row"] < kept
    ]
    turn.read += runs
    rows = output.rows[:kept]
    if kept < len(output.rows):
        part = output.rows[kept].encode()[:left].decode(errors="ignore")
        rows += [part, f"[cut here; {len(output.rows) - kept} more lines. Ask for less.]"]
    if output.unlabelled and runs:
        targets = [target(run["file"], run["first"], run["last"]) for run in runs]
        rows += ["", "Lines shown:", *targets[:12], *(["..."] if targets[12:] else [])]
    text = "\n".join([*rows, output.end]).rstrip("\n")
    turn.tokens_read += tokens(text)
    return text


def docs_tools(max_tokens_read: int, window: int, with_search: bool) -> list[BaseTool]:
    def tool(
        function: Callable[..., Awaitable[ToolOutput]], says: str, **arguments: Json
    ) -> BaseTool:
        async def run(**given: Any) -> str:
            turn = CURRENT.get()
            output = await function(turn, **given)
            # Counted after the call: parallel calls all start with the same budget.
            room = min(MAX_RESULT, window // 4, max_tokens_read - turn.tokens_read)
            return present(turn, output, room) if room > 0 else SPENT

        schema = {"type": "object", "properties": arguments, "required": [next(iter(arguments))]}
        return StructuredTool(
            name=function.__name__, description=says, args_schema=schema, coroutine=run
        )

    searching = tool(
        search,
        "Find passages by meaning and keywords. Give several queries to cover more ground.",
        query={"anyOf": [TEXT, {"type": "array", "items": TEXT}]},
        path=TEXT | {"description": "Only under this folder or page"},
    )
    shell = tool(
        docs_bash,
        "Run bash on the docs, read-only, starting in /. Has grep, rg, find, ls, cat, head, sed, "
        "awk, jq and pipes; `toc PAGE` lists headings with their lines; `map FOLDER` lists titles.",
        command=TEXT,
    )
    reading = tool(
        read_file,
        "Read a page with line numbers: all of it, lines start to end, or the section PAGE#anchor.",
        path=TEXT,
        start=NUMBER,
        end=NUMBER,
    )
    return [searching, shell, reading] if with_search else [shell]
