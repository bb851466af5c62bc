"""What DocFX adds to Markdown, apart from its includes: tabs, videos, images and layout."""

import re

from ingest.render.markdown import html
from ingest.render.markdown.elements import framed, labelled
from ingest.render.markdown.includes import OPTION

TAB = re.compile(r"(?m)^#{1,6} \[([^][\n]++)\]\(#tab/[^/()\n]*+/?([^()\n]*+)\) *$")
TABS = re.compile(rf"{TAB.pattern}\n(?:(?!(?:-{{3,}}|\*{{3,}}) *$).*\n)*+(?:.*\n)?")
"""A rule ends a group of tabs."""
VIDEO = re.compile(r"(?im)^([ \t]*+)> ?\[!video ([^][()\s]++)\]")
INLINE = re.compile(r""":::(image|no-loc|video) ((?:[\w-]++="[^"\n]*+" *+)++):::""")
LAYOUT = re.compile(
    r"(?m)^[ \t]*+(?::::(?:row|column|image)(?:-end| [^:\n]*+)?:::|> ?\[!div\b[^]\n]*+\]) *+$"
)


def convert(text: str) -> str:
    if "](#tab/" in text:
        text = TABS.sub(_tabs, text + "\n")
    if ":::" in text or "[!" in text:
        text = LAYOUT.sub("", INLINE.sub(_inline, VIDEO.sub(r"\1[Video](\2)", text)))
    return text


def _tabs(group: re.Match[str]) -> str:
    """A tab's address may also name the tab of another group that it depends on."""
    before, *parts = TAB.split(re.sub(r"(?m)^(?:-{3,}|\*{3,}) *\n\Z", "", group[0]))
    panels = (
        labelled(title + f" ({other})" * bool(other), body.strip("\n"))
        for title, other, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    )
    return before + "".join(f"\n{framed('tab', panel)}\n\n" for panel in panels)


def _inline(found: re.Match[str]) -> str:
    options = dict(OPTION.findall(found[2]))
    if found[1] == "video":
        return f"[Video]({options.get('source', '')})"
    return options.get("text") or html.image(options.get("alt-text", ""), options.get("source", ""))
