"""The conditionals of Liquid, Jinja, Handlebars, Go and the like. A branch in doubt is dropped."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ingest.render.markdown import captures, comments, sections, tags
from ingest.render.markdown.elements import TAG
from ingest.render.reading.reading import Reading
from ingest.render.text.placeholders import Tag
from ingest.values import falsy, line, table, truthy

OPENINGS = ("%if", "%unless", "%case", "%do", "%ifversion")
BRANCHES = ("%else", "%elif", "%elsif", "%elseif")
OTHER_SYNTAX = re.compile(
    r"\{\{~?(?:#(if|unless) ([^{}]{1,999}?)|(else)|/(if|unless))\s*~?\}\}"
    r"|<%-? *(?:(if|unless|elsif) ([^%]{1,999}?)|(else)|(end)) *-?%>"
    r"|<%-? [^%]{1,999}? (do)(?: \|[^|%]*\|)? *-?%>"
)
STATEMENTS = (
    r"(?P<comment>\{%-? *comment\b[^%]{0,200}%\}.*?(?:\{%-? *endcomment *-?%\}|\Z)"
    r"|\{#\s(?:(?!\{#).)*?#\}|\{\{~?!--(?:(?!\{\{!).)*?--~?\}\}|\{\{~?!\s[^{}]{0,2000}\}\}"
    r"|<%--(?:(?!<%--).)*?--%>|<%[-_]?#(?:(?!<%[-_]?#).)*?%>|\{\{-? */\*(?:(?!/\*).)*?\*/ *-?\}\})"
    r"|(?P<unclosed>\{\{~?!--|<%[-_]?#|<%--|\{\{-? */\*)"
    r"|\{%(?:(?!\{%).){1,2000}?%\}|" + f"{OTHER_SYNTAX.pattern}|{sections.SYNTAX.pattern}"
)
TEMPLATE = re.compile(
    r"(?s)(?P<example>\{%-? *(raw|highlight)\b.*?(?:\{%-? *end\2 *-?%\}|\Z))|" + STATEMENTS
)
MAYBE_BUILT = re.compile(
    r"(?si)(?P<example><(title|pre|code|tt|kbd|samp|script|style|textarea)[\s>]"
    r".*?(?:</\2\s*>|\Z)|<meta\s[^<>]*+>)|" + STATEMENTS
)
"""For HTML that may as well be a built page, whose code and summary show templates as examples."""
HINT = re.compile(r"\{[%#{]|<%")
CUT = "\0\0"
"""Marks where a comment that is never closed starts."""
CONDITION = re.compile(r"(not )?\$?([\w.-]+)(?: (==|!=) (.+))?")
FOR_INSIDERS = re.compile(r"(?i)(?:^|[._-])(?:internal|private|draft|staff|admin|confidential)")


@dataclass
class _Conditional:
    is_shown: bool
    """Whether the branch that is being read is."""
    is_settled: bool
    """Whether no later branch may be shown."""
    is_by_version: bool = False
    """Each branch of an `ifversion` is published in some version, so all of them stay."""
    block: str = ""
    """The word that ends it, in Go and Mustache."""
    is_text: bool = False
    """Whether the site shows it as it is written."""


def tag(text: str, at: int) -> Tag | None:
    """A conditional's tag in another language, as if it were Liquid's."""
    if not (found := OTHER_SYNTAX.match(text, at)):
        return sections.tag(text, at)
    name, *condition = filter(None, found.groups())
    attrs = {"0": condition[0]} if condition else {}
    return Tag("%if" if name == "end" else f"%{name}", attrs, found[0], bool(found[4] or found[8]))


def resolve(text: str, reading: Reading, discard: Callable[[str], object]) -> str:
    """`text` is scanned, so that a tag in code is none. Each dropped part goes to `discard`."""
    marks = [(mark, reading.stash.pieces[int(mark[1])]) for mark in TAG.finditer(text)]
    marks = [(mark, each) for mark, each in marks if each.name in (*OPENINGS, *BRANCHES)]
    last_end = max((mark.start() for mark, each in marks if each.closes), default=0)
    ends = {each.attrs.get("%block"): mark.start() for mark, each in marks if each.closes}
    # No generator that we know runs Go's or Mustache's templates in a page.
    is_never_run = bool(reading.site.generator or reading.catalog.files.urls)
    kept: list[str] = []
    at = 0
    stack = [_Conditional(True, True)]
    for index, (mark, each) in enumerate(marks):
        (kept.append if stack[-1].is_shown else discard)(text[at : mark.start()])
        at = mark.end()
        top, block = stack[-1], each.attrs.get("%block", "")
        as_written = each.written * top.is_shown
        if each.name in OPENINGS and not each.closes:
            is_closed = ends.get(block, 0) >= at
            if block and (is_never_run or not is_closed) and _is_met(each, reading) is None:
                kept.append(as_written)  # It may also be one of mdBook's includes.
                stack += [_Conditional(top.is_shown, True, False, block, True)] * is_closed
                continue
            following = marks[index + 1][0].start() if at <= last_end else None
            if top.is_shown and _is_mention(text, mark, following):
                kept.append(reading.stash(each.written))
                continue
            stack.append(_Conditional(False, not top.is_shown, each.name == "%ifversion", block))
        elif block and (block != top.block if each.closes else len(stack) == 1):
            kept.append(as_written)
            continue
        elif top.is_text:
            kept.append(as_written)
            del stack[len(stack) - each.closes :]
            continue
        elif len(stack) == 1:
            kept.append(reading.stash(each.written) * comments.in_sentence(text, mark.start()))
            continue
        if each.closes:
            stack.pop()
        elif stack[-1].is_by_version and not stack[-1].is_settled:
            stack[-1].is_shown = True
            kept.append(reading.stash(each.written))
        else:
            _enter(stack[-1], each, reading)
    (kept.append if stack[-1].is_shown else discard)(text[at:])
    if not stack[-1].is_shown:
        reading.never_closed("A condition")
    return captures.resolve("".join(kept), reading, discard)


def resolve_in_template(
    text: str, reading: Reading, indented_is_code: bool, syntax: re.Pattern[str] = TEMPLATE
) -> str:
    """For a format other than Markdown: take out the comments and the hidden branches."""
    text = f"\n{text}"
    if not HINT.search(text):
        return text

    def stashed(found: re.Match[str]) -> str:
        if found["example"] or (indented_is_code and text[found.start() - 1] != "\n"):
            return found[0]
        if found["comment"]:
            return ""
        if found["unclosed"]:
            is_prose = comments.is_named(text, *found.span())
            return found[0] if is_prose or comments.is_subject(text, *found.span()) else CUT
        each = tags.shortcode(found[0], 0) or tag(found[0], 0)
        is_ours = each and (each.name in (*OPENINGS, *BRANCHES) or captures.is_capture(each))
        return reading.stash(each) if each and is_ours else found[0]

    scanned, cut, _ = syntax.sub(stashed, text).partition(CUT)
    if cut:
        reading.never_closed("A comment")
    return reading.stash.words(resolve(scanned, reading, discard=lambda part: None))


def _is_mention(text: str, mark: re.Match[str], following: int | None) -> bool:
    """Whether a sentence names the tag: nothing closes it, or the next words lead to the closer."""
    if not comments.in_sentence(text, mark.start()):
        return False
    if following is None:
        return not text[mark.end() : mark.end() + 1].isalnum()
    return bool(comments.LEADS_TO_MARK.search(text[mark.end() : following]))


def _enter(conditional: _Conditional, branch: Tag, reading: Reading) -> None:
    if conditional.is_settled:
        conditional.is_shown = False
        return
    is_met = _is_met(branch, reading)
    if is_met is None:
        written = " ".join(branch.written.split())[:100]
        reading.problems.append(f"Only a build can decide {written}, so its text is left out.")
    elif branch.name == "%unless":
        is_met = not is_met
    conditional.is_shown, conditional.is_settled = bool(is_met), is_met is not False


def _is_met(branch: Tag, reading: Reading) -> bool | None:
    """None if it cannot be told."""
    if branch.name in ("%case", "%do"):
        return None
    if branch.name == "%else" and branch.attrs.keys() <= {"%block"}:
        return True
    written = re.sub(r"^\W*\w+|[-+~/%}>\s]*$", "", branch.written)
    words = branch.attrs.get("%condition", written).split()
    if not (found := CONDITION.fullmatch(" ".join(words))):
        return None
    negated, name, operator, other = found.groups()
    if (value := _value(name, reading)) is None:
        return None
    if not operator:
        is_met = bool(value) and not falsy(value)
    elif literal := re.fullmatch(r"""(["'])([^"']*)\1|(?i:true|false)|[\d.]+""", other):
        is_met = (value == (literal[2] if literal[1] else other.lower())) == (operator == "==")
    else:
        return None
    return is_met != bool(negated)


def _value(name: str, reading: Reading) -> str | None:
    """From the page's front matter or the site's config. A flag for insiders is off unless set."""
    if truthy(name) or falsy(name):
        return name.lower()
    *path, last = re.sub(r"^(?:page\.meta|page|site|config\.extra|extra)\.", "", name).split(".")
    for variables in reading.meta, reading.site.variables:
        if last in table(variables, *path):
            return line(table(variables, *path)[last]) or None
    return "false" if FOR_INSIDERS.search(name) else None
