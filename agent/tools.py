"""The agent's tools. They read the caller's view, and note which lines they returned."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any
from urllib.parse import unquote

from langchain_core.tools import BaseTool, StructuredTool

from agent.docs import LineRange, PageReply, SearchReply
from agent.errors import ChatError
from agent.grounding.citations import CITATION, target
from agent.grounding.passages import ShownLines, shown
from agent.spending import BYTES_PER_TOKEN, tokens
from agent.turn import CURRENT, Turn

MAX_QUERIES = 5
MAX_RESULT = 4000
"""Tokens in one result."""
SEARCH_CHARS = 6000
MAX_LISTED = 12
SPENT = "Not run: enough has been read. Answer from what you have."
TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


@dataclass(frozen=True)
class ToolOutput:
    shown: ShownLines
    end: str = ""
    """Shown even if the rows are cut."""
    command: str | None = None
    """If a command printed the rows, which then may not say which lines they are."""


async def search(
    turn: Turn, query: str | list[str], path: str | None = None, **_: Any
) -> ToolOutput:
    if not query:
        raise ValueError("give a query")
    queries = list(dict.fromkeys(map(str, query if isinstance(query, list) else [query])))

    async def one(text: str) -> SearchReply:
        step = turn.step("search", text)
        step.path = path or turn.docs.folder
        found = await turn.docs.search(text, SEARCH_CHARS, step.path)
        step.revision = found.revision
        return found

    found = await asyncio.gather(*map(one, queries[:MAX_QUERIES]))
    # By rank, so that a cut takes each query's worst passages and not the last query's best.
    ranks = zip_longest(*(reply.results for reply in found))
    passages = {(one.file, one.lines): one for rank in ranks for one in rank if one}
    notes = [f"[{reply.notice}]" for reply in found if reply.notice]
    if not passages:
        notes.append("No matches. Try other words, or grep.")
    if queries[MAX_QUERIES:]:
        notes.append(f"[only the first {MAX_QUERIES} queries ran]")
    return ToolOutput(shown(passages.values()), "\n".join(dict.fromkeys(notes)))


async def docs_bash(turn: Turn, command: str) -> ToolOutput:
    step = turn.step("docs_bash", str(command))
    result = await turn.docs.run(command)
    step.revision = result.revision
    turn.reading.touched.update(result.touched)
    status = f"[exit status {result.exit_code}]" if result.exit_code else ""
    end = "\n".join(filter(None, [result.stderr[:1000].strip(), status]))
    rows = result.stdout.removesuffix("\n").split("\n") if result.stdout else []
    lines = {
        run.row + n - run.first: LineRange(run.file, run.digest, n, n)
        for run in result.read
        for n in range(run.first, run.last + 1)
    }
    return ToolOutput(ShownLines(rows, lines), end or ("" if rows else "[no output]"), command)


async def read_file(
    turn: Turn, path: str, start: int | None = None, end: int | None = None
) -> ToolOutput:
    step = turn.step("read_file", f"{path} {start or 1}-{end or 'end'}" if start or end else path)
    if cited := CITATION.fullmatch(path):
        path, start, end = cited[1], start or int(cited[2]), end or int(cited[3] or cited[2])
    page, anchor = await _open(turn, path)
    step.revision = page.revision
    turn.reading.touched.add(page.file)
    if anchor:
        if not (section := page.section(anchor)):
            raise ValueError(f"no section #{anchor}; `toc` lists them")
        start, end = section
    lines = page.text.removesuffix("\n").split("\n")
    first, last = max(int(start or 1), 1), min(int(end or len(lines)), len(lines))
    if first > last:
        raise ValueError(f"no such lines: {page.file} has {len(lines)}")
    output, whole = ShownLines(), LineRange(page.file, page.digest, first, last)
    output.add(
        f"{page.title}, {len(lines)} lines", whole, enumerate(lines[first - 1 : last], first)
    )
    return ToolOutput(output)


async def _open(turn: Turn, path: str) -> tuple[PageReply, str]:
    """A page by its name, or by a link to it, with the link's anchor."""
    try:
        return await turn.docs.page(path), ""
    except ChatError as error:
        file, _, anchor = path.partition("#")
        if error.status != 404 or unquote(file) == path:
            raise
        return await turn.docs.page(unquote(file)), unquote(anchor)


def present(turn: Turn, output: ToolOutput, room: int) -> str:
    """The output cut to `room` tokens. Only the lines that are left count as read."""
    everything, left, kept = output.shown.rows, room * BYTES_PER_TOKEN, 0
    while kept < len(everything) and (size := len(everything[kept].encode()) + 1) <= left:
        left, kept = left - size, kept + 1
    rows = everything[:kept]
    turn.reading.lines += output.shown.read(kept)
    if kept < len(everything):
        part = everything[kept].encode()[:left].decode(errors="ignore")
        rows += [part, f"[cut here; {len(everything) - kept} more lines. Ask for less.]"]
    if output.command:
        turn.reading.output.append(_not_typed(output, kept))
        rows += _footer(output.shown, kept)
    text = "\n".join([*rows, output.end]).strip("\n")
    turn.spending.tokens_read += tokens(text)
    return text


def _not_typed(output: ToolOutput, kept: int) -> str:
    """Counts, names and parts of lines are evidence too, but not a word that the model echoed."""
    typed = set(re.findall(r"\w+", str(output.command)))
    loose = [row for n, row in enumerate(output.shown.rows[:kept]) if n not in output.shown.lines]
    return re.sub(r"\w+", lambda word: "" if word[0] in typed else word[0], "\n".join(loose))


def _footer(shown: ShownLines, kept: int) -> list[str]:
    """Names the lines that do not name themselves, as those of `grep -n` do."""
    unnamed = {
        row: line
        for row, line in shown.lines.items()
        if not re.match(rf"(?:[^:]*[:-])?{line.first}[:-]", shown.rows[row])
    }
    targets = [target(run) for run in ShownLines(lines=unnamed).read(kept)]
    more = ["..."] if targets[MAX_LISTED:] else []
    return ["", "Lines shown:", *targets[:MAX_LISTED], *more] if targets else []


def docs_tools(max_tokens_read: int, window: int, with_search: bool) -> list[BaseTool]:
    def tool(
        function: Callable[..., Awaitable[ToolOutput]], says: str, **arguments: object
    ) -> BaseTool:
        async def run(**given: Any) -> str:
            turn = CURRENT.get()
            output = await function(turn, **given)
            # Counted after the call: parallel calls all start with the same budget.
            room = min(MAX_RESULT, window // 4, max_tokens_read - turn.spending.tokens_read)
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
