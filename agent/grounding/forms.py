"""Turns each way in which models write a citation into one: a Markdown link."""

import re
from collections.abc import Callable

from agent.grounding.links import LINK, destination
from agent.grounding.sentences import parts_of

PATH = r"(?:\.{0,2}/)?[\w%@+-][\w./%@+-]{0,300}+"
LINES = r"L?\d{1,9}(?:[-\u2010-\u2014]L?\d{1,9})?"
CITED_LINES = rf"(?<![\w./:%-])(?=[^\s#]{{0,300}}[./]){PATH}\#(?=L){LINES}"
PLACE = rf"<?(?:https?://[^\s>]+|(?=\S{{0,300}}(?:/|\.[a-z])){PATH}(?:[#:]\S+)?)"
DEFINITION = re.compile(
    r"[ \t]*(?:[-*][ \t]+)?(?:[\[【](?P<key>[^\]】\n]{1,60})[\]】](?!\()(?P<colon>:)?"
    r"|(?P<n>\d{1,2})[.)])[ \t]*(?P<rest>.*)"
)
SOURCES = re.compile(
    r"(?i)[\s#*_]*(?:sources?|references?|citations?|出典|参考|来源|來源)[\s:：*_]*"
)
FORM = re.compile(
    rf"""(?P<kept>(?<!`)(?P<ticks>`++).{{1,2000}}?(?<!`)(?P=ticks)(?!`))
       | {LINK.pattern}
       | \[(?P<words>[^\[\]\n]{{1,300}})\]\[(?P<reference>[^\[\]\n]{{0,60}})\]
       | (?P<space>\ ?)(?:【(?P<lens>[^】\n]{{1,400}})】
       | \[(?P<bracketed>[^\[\]\n]{{1,400}})\](?![(\[])
       | \((?:(?i:source|see):?\ )?`?(?P<round>{CITED_LINES})`?\) | (?P<bare>{CITED_LINES}))""",
    re.VERBOSE,
)
NUMBERS = re.compile(r"\^[\w-]{1,30}|(?i:source |doc )?[1-9]\d?(?:, ?\d{1,2})*")
NOWHERE = "#"
"""The target of a marker that names nothing. It is removed and counted like any false citation."""


def as_links(markdown: str, was_read: Callable[[str], bool]) -> str:
    """`was_read` tells an index such as `rows[1]`, copied from the docs, from a marker."""
    pieces = [(part.kind == "code", part.text) for part in parts_of(markdown)]
    # Code is set aside, so that nothing in it is taken for a citation.
    code = iter([text for is_code, text in pieces if is_code])
    prose, targets = _without_definitions("".join("\0" if c else text for c, text in pieces))

    def link(found: re.Match[str]) -> str:
        if found["kept"] and re.fullmatch(CITED_LINES, inner := found[0].strip("`")):
            return f"[]({inner})"
        if found["words"]:
            key = (found["reference"] or found["words"]).lower()
            if NUMBERS.fullmatch(found["words"]) and NUMBERS.fullmatch(found["reference"]):
                return "".join(FORM.sub(link, f" [{found[n]}]") for n in ("words", "reference"))
            if key in targets:
                return f"[{found['words']}]({targets[key]})"
        inside = found["lens"] or found["bracketed"] or found["round"] or found["bare"]
        if not inside:
            return found[0]
        places = re.split(r"[,;] ?(?=[./])", re.sub(r"^(?i:source|see):? (?=\S*/)", "", inside))
        places = [re.sub(rf"(?:†|, lines? |:)(?={LINES}$)L?", "#L", place) for place in places]
        if all(re.fullmatch(rf"{CITED_LINES}|/{PATH}\.\w+(?:#\S+)?", place) for place in places):
            return found["space"] + " ".join(f"[]({place})" for place in places)
        if NUMBERS.fullmatch(inside) or (found["lens"] and re.search(r"†|^\d", inside)):
            keys = re.findall(r"\^[\w-]+|\d+", inside.partition("†")[0].lower())
            word = re.search(r"\w*.?\Z", prose[max(found.start() - 40, 0) : found.start()])
            if (keys and keys[0] in targets) or not was_read(f"{word and word[0]}{found[0]}"):
                return " " + " ".join(f"[]({targets.get(key, NOWHERE)})" for key in keys[:9])
        if inside.lower() in targets:
            return f"{found['space']}[{inside}]({targets[inside.lower()]})"
        return found[0]

    return re.sub("\0", lambda _: next(code), FORM.sub(link, prose))


def _without_definitions(prose: str) -> tuple[str, dict[str, str]]:
    """The text without the entries of its source list that it refers to, and their targets."""
    kept: list[str] = []
    targets: dict[str, str] = {}
    listed = False
    for line in prose.split("\n"):
        listed = listed or bool(SOURCES.match(line))
        entry = DEFINITION.fullmatch(line, start.end() if (start := SOURCES.match(line)) else 0)
        key = entry and (entry["key"] or (listed and entry["n"]))
        target = entry and key and _target(entry["rest"], bool(listed or entry["colon"]))
        if key and target:
            targets[key.lower()] = target
            if not re.search(rf"[\[【,] ?{re.escape(key)}[\]】,†]", prose.replace(line, ""), re.I):
                kept.append(f"[]({target})")
        else:
            kept.append(line)
    text = "\n".join(kept)
    if targets:
        *body, last = text.rstrip().split("\n")
        text = "\n".join(body if SOURCES.fullmatch(last) else [*body, last]).rstrip()
    return text, targets


def _target(entry: str, anywhere: bool) -> str | None:
    if link := (LINK.search if anywhere else LINK.match)(entry):
        return destination(link["target"])
    found = (re.search if anywhere else re.match)(rf"(?<![^\s(`]){PLACE}", entry)
    return found[0].strip("<>").rstrip(".,)`") if found else None
