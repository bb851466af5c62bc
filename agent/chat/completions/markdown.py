"""An answer as Markdown for a chat client that knows nothing of docshell."""

import re
from collections.abc import Mapping
from typing import Any

from agent.grounding.links import BLOCKS, LINK

SOURCES = "\n\n**Sources**\n\n"
INLINE = re.compile(rf"\\.|(?P<ticks>`+).*?(?<!`)(?P=ticks)(?!`)|{LINK.pattern}|<(?=[A-Za-z/!?])")
MARKER = re.compile(r" ?\[\[\d{1,3}\]\]\([^\s()]*\)")


def for_clients(reply: Mapping[str, Any], base: str) -> str:
    """`reply` is that of /query, and `base` is this site's address."""
    text = portable(reply["answer"], base)
    if reply["status"] == "passages" or not reply["citations"]:
        return text
    # The source of a code block has no marker in the text, so all are listed.
    sources = (
        f"{n}. [{_plain(one['title'] or one['file'])}]({_absolute(one['url'], base)})"
        for n, one in enumerate(reply["citations"], 1)
    )
    last = BLOCKS.parse(f"{text}\n\nmore")[-1]
    open_fence = f"\n{last.markup}" if last.type == "fence" else ""
    return text + open_fence + SOURCES + "\n".join(sources)


def portable(markdown: str, base: str) -> str:
    """With links that work on another site, and no HTML, which could hide a warning."""

    def replace(found: re.Match[str]) -> str:
        if (label := found["label"]) is None:
            return "\\<" if found[0] == "<" else found[0]
        # Open WebUI takes a bare [1] for a citation of its own, and leaves the address as text.
        label = f"[{label}]" if label.isdecimal() else label
        return f"[{label}]({_absolute(found['target'], base)})"

    blocks = (t.map for t in BLOCKS.parse(markdown) if t.type in ("fence", "code_block"))
    code = {n for lines in blocks if lines for n in range(*lines)}
    lines = enumerate(markdown.split("\n"))
    return "\n".join(line if n in code else INLINE.sub(replace, line) for n, line in lines)


def without_citations(text: str) -> str:
    """Of an earlier answer. Addresses would teach the model to cite by them."""
    return MARKER.sub("", text.partition(SOURCES)[0]).strip()


def _absolute(url: str, base: str) -> str:
    url = base.rstrip("/") + url if url.startswith("/") else url
    return re.sub(r"[ ()<>\\]", lambda found: f"%{ord(found[0]):02X}", url)


def _plain(title: str) -> str:
    # These clients read an escaped square bracket as the start of a formula.
    title = " ".join(title.split())[:120].replace("[", "(").replace("]", ")")
    return re.sub(r"[\\*_`<&$]", r"\\\g<0>", title)
