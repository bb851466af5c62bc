"""An answer in the terminal, drawn as it arrives."""

from collections.abc import Iterable
from typing import Any

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.markdown import Markdown, TableElement
from rich.segment import SegmentLines
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from docshell.cli.plain_answer import footer
from docshell.terminal import inert

WIDEST = 100
SHOWN_PASSAGES = 5


def show_live(events: Iterable[tuple[str, dict[str, Any]]]) -> None:
    console, draft = Console(), LiveText()
    console.width = min(console.width, WIDEST)
    with Live(draft, console=console, transient=True, refresh_per_second=10):
        for name, data in events:
            if name == "token":
                draft.text += data["text"]
            elif name == "step":
                step = inert(" ".join(f"{data['tool']}: {data['input']}".split()))
                console.print(Text(step, "dim"), no_wrap=True, overflow="ellipsis")
            elif name == "restart":
                draft.text = ""
                if "message" in data:
                    console.print(Text(data["message"], "dim"))
            elif name == "passages":
                for passage in data["passages"][:SHOWN_PASSAGES]:
                    found = inert(f"  {passage['file']}:{passage['lines']}")
                    console.print(Text(found, "dim"), no_wrap=True, overflow="ellipsis")
            elif name == "done":
                reply = data
    console.print()
    console.print(InertMarkdown(reply["answer"]))
    for line in footer(reply):
        console.print(Text(inert(line), "dim"), soft_wrap=True)


class LiveText:
    """The last screenful of the text so far. Lines that have scrolled off cannot be redrawn."""

    def __init__(self) -> None:
        self.text = ""
        self._spinner = Spinner("dots", style="dim")

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if not self.text:
            yield self._spinner
            return
        lines = console.render_lines(
            InertMarkdown(self.text), options.update(height=None), pad=False
        )
        yield SegmentLines(lines[-max(console.height - 2, 1) :], new_lines=True)


class FoldedTable(TableElement):
    """Rich would cut a long name in a narrow column short."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"
            yield table


class InertMarkdown(Markdown):
    elements = Markdown.elements | {"table_open": FoldedTable}

    def __init__(self, text: str) -> None:
        super().__init__("", code_theme="ansi_dark")
        # Rich's own parser takes `List<int>` for HTML, and drops it.
        self.parsed = MarkdownIt("js-default").parse(inert(text))
        for block in self.parsed:
            for token in block.children or ():
                # Parsing turns an entity such as `&#13;` into its control character.
                token.content = inert(token.content)
