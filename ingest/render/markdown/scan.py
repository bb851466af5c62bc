"""One pass from left to right that stashes code and tags, and drops comments and scripts.

Order decides everything here: a fence inside a comment is a comment, and a comment inside a fence
is code. A CommonMark parser cannot do this job, as it takes a component and the fences in it for
one block of HTML, and an admonition's body for code.
"""

import html
import re
from dataclasses import replace

from ingest.access import markers
from ingest.render.markdown import (
    blocks,
    comments,
    conditions,
    fences,
    includes,
    obsidian,
    roles,
    script,
    tags,
    variables,
)
from ingest.render.markdown.scope import Scope
from ingest.render.reading.reading import Reading
from ingest.render.text.placeholders import PREFIX, Code, Expression, Tag
from ingest.values import lowered

LINE = (
    rf"{PREFIX}(?:{blocks.FENCE})|[ \t]*+(?:import|export)\s|[ \t>]*+%"
    r"|[ \t]*+\n(?: {4}| {0,3}\t)"
)
PLAIN = re.compile(
    rf"(?:[^\n\\`<{{$%]++|%(?!%)|\n(?!{LINE})"
    r"|`[^`\n<\]\\&:{]++`(?!`)|\\[^\n]|\$(?!\$))*+"
)
TICKS = re.compile(r"`+")
PARAGRAPH_END = re.compile(r"\n[ \t>]*+(?:\n|```|~~~|#{1,6} |[-*+] |\d+\. |\||</?[A-Z]|<!--|\Z)")
ROLE = re.compile(r"\{([a-z][\w:-]*)\}(`+)((?:[^`\n]|\n(?!\n))+)\2")
VALUE = re.compile(rf"\{{\s*({script.STRING}|{script.NAME})\s*\}}|\{{\{{\s*([\w.-]+)\s*\}}\}}")
LOGIC = re.compile(
    r"""\{\s*(?:\(\(\)\s*=>|false\s*&&|[\w$.?!()[\]'"=,\s-]{1,200}?(?:\.map\(|(?:&&|\?)\s*\(?\s*<[A-Za-z>]))"""
)
UNSEEN = {"script", "style", "svg", "template", "head", "Head", "%comment", "%for", "%macro"}
RUN_ON = {"script", "style", "template", "%comment"}
"""Those of UNSEEN that hide the rest of the file if they are never closed."""
EXPORTED_META = ("meta", "metadata", "frontmatter", "frontMatter")
"""What MDX pages export in the place of front matter."""
INCLUDE = re.compile(includes.VITEPRESS_INCLUDE)
VERBATIM = {"pre", "%highlight", "%code-toggle", "%mermaid", "%raw"}


class Scanner:
    def __init__(self, text: str, reading: Reading, scope: Scope) -> None:
        self.text = f"\n\n{text}\n"
        self.reading, self.stash, self.scope = reading, reading.stash, scope
        self.brackets = script.Brackets(self.text)
        self.margins = blocks.Margins()
        self.out: list[str] = []
        self.measured = 0
        self.searches: dict[str, tuple[int, re.Match[str] | None]] = {}
        """The last search for each pattern, or many unclosed marks would take quadratic time."""
        self.paragraph_end = self.raw_end = 0
        self.in_code: dict[int, bool] = {}

    def scan(self) -> str:
        text, out, at = self.text, self.out, 0
        steps = {"\n": self._line, "`": self._span, "<": self._angle, "{": self._brace}
        steps["%"] = self._percent
        while True:
            stop = PLAIN.match(text, at).end()  # type: ignore[union-attr]
            out.append(text[at:stop])
            if stop == len(text):
                return "".join(out)
            piece, at = steps.get(text[stop], self._math)(stop) or (text[stop], stop + 1)
            out.append(piece)

    def _find(self, pattern: str, start: int, end: int | None = None) -> re.Match[str] | None:
        end = end or len(self.text)
        reach, found = self.searches.get(pattern, (0, None))
        if reach != end or (found and found.start() < start):
            found = re.compile(pattern).search(self.text, start, end)
            self.searches[pattern] = end, found
        return found

    def _line(self, at: int) -> tuple[str, int] | None:
        text, start = self.text, at + 1
        if opening := blocks.OPENING.match(text, start):
            strict = self.reading.current.lower().endswith(".mdx")
            block = blocks.fenced(text, opening, self.scope.mdx, strict)
            written = text[opening.start(2) : block.end]
            piece = fences.convert(block, written, self.reading, self.scope)
            return "\n" + opening[1] + piece, block.end
        end = text.find("\n", start)
        words = text[start:end].lstrip()
        if not words:
            return None if self.scope.mdx else self._indented(at, end + 1)
        if (percent := words.lstrip("> \t")).startswith("%"):
            return ("", end) if self._is_percent_comment(percent, at) else None
        return self._module(end - len(words))

    def _is_percent_comment(self, words: str, at: int) -> bool:
        """MyST's. Where nothing tells the dialect, a line inside a sentence is none."""
        if words.startswith("%%") and self.reading.site.generator != "sphinx":
            return False  # Obsidian's, which may go on over many lines
        if self.scope.myst:
            return True
        if self.scope.mdx or self.reading.site.generator or not comments.PERCENT.match(words):
            return False
        above = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        is_pandoc_title = at == 1 and not self.reading.meta and "\n# " not in self.text
        return not is_pandoc_title and (above[:1] in ("", "%", "#") or above.endswith("."))

    def _indented(self, at: int, start: int) -> tuple[str, int] | None:
        text = self.text
        line = text[start : text.find("\n", start)]
        if not line.strip() or blocks.OPENING.match(text, start):
            return None
        self.margins.read("".join(self.out[self.measured :]))
        self.margins.after_blank, self.measured = True, len(self.out)
        line = line.expandtabs(4)
        indent = len(line) - len(line.lstrip(" "))
        if indent < (margin := self.margins.at(indent)) + 4:
            return None
        end = blocks.indented_end(text, start, margin + 4)
        written = text[start:end]
        prefix = " " * margin if written.startswith(" " * margin) else ""
        code = re.sub(f"(?m)^{prefix}", "", written)
        return f"\n\n{prefix}{self.stash(Code(variables.in_code(code, self.reading)))}", end

    def _module(self, start: int) -> tuple[str, int] | None:
        if found := script.IMPORT.match(self.text, start):
            default, named, module = found.groups()
            self.scope.mdx |= module.startswith(("@theme", "@site", "/snippets/")) or (
                module.endswith((".md", ".mdx")) or bool(default and f"<{default}" in self.text)
            )
            if not self.scope.mdx:
                return None
            if default:
                self.scope.imports[default.split()[-1]] = (module, "default")
            for words in filter(None, map(str.split, (named or "").split(","))):
                self.scope.imports[words[-1]] = (module, words[0])
            return "\n", found.end()
        if self.scope.mdx and script.EXPORT.match(self.text, start):
            end = self.brackets.statement(start)
            if later := re.compile(r"\n(?=import\s)").search(self.text, start, end):
                end = later.start()
            self.scope.names |= script.constants(self.text[start:end])
            for name in EXPORTED_META:
                self.reading.heed_in_body(lowered(self.scope.names.get(name)))
            return "\n", end
        return None

    def _span(self, at: int) -> tuple[str, int]:
        start = TICKS.match(self.text, at).end()  # type: ignore[union-attr]
        if self.paragraph_end < start:
            self.paragraph_end = PARAGRAPH_END.search(self.text, start).start()  # type: ignore[union-attr]
        found = self._find(f"(?<!`)`{{{start - at}}}(?!`)", start, self.paragraph_end)
        if not found:
            return self.text[at:start], start
        span = variables.in_code(self.text[at : found.end()], self.reading)
        if "\n" in span:
            span = re.sub(r"\n[ \t]*(?:> ?)*", " ", span)
        return self.stash(span), found.end()

    def _math(self, at: int) -> tuple[str, int] | None:
        found = re.compile(r"\$\$(?:[^$\n`]|\n(?![ \t]*\n)){1,4000}+\$\$").match(self.text, at)
        if not found or "<!--" in found[0] or "{/*" in found[0]:
            return None
        lines = (re.fullmatch(r"(\s*)(.*)", line) for line in found[0].split("\n"))
        return "\n".join(line[1] + self.stash(line[2]) for line in lines if line), found.end()

    def _angle(self, at: int) -> tuple[str, int] | None:
        if tag := conditions.tag(self.text, at):
            return self._tag(tag, at)
        if self.reading.site.generator in ("vitepress", "") and (
            found := INCLUDE.match(self.text, at)
        ):
            return found[0], found.end()
        if comment := self._comment(at):
            return comment
        tag = tags.element(self.text, at, self.brackets)
        return self._tag(tag, at) if tag else None

    def _brace(self, at: int) -> tuple[str, int] | None:
        text = self.text
        if at < self.raw_end and text[at + 1] in "{%#":
            return text[at : at + 2], at + 2
        if found := tags.ESCAPED.match(text, at):
            return self.stash("".join(found.groups())), found.end()
        if comment := self._comment(at):
            return comment
        if tag := tags.shortcode(text, at) or conditions.tag(text, at):
            return self._tag(tag, at)
        if found := ROLE.match(text, at):
            self.scope.myst = True
            return roles.convert(found[1], found[3], self.reading), found.end()
        if (found := VALUE.match(text, at)) and (self.scope.mdx or found[2]):
            value = found[2] or Expression(found[1])
            return self.stash(Tag("{", {"value": value}, found[0], empty=True)), found.end()
        if self.scope.mdx and LOGIC.match(text, at) and (end := self.brackets.end(at)):
            if ".map(" in text[at:end]:
                self.reading.unbuilt.append("a loop")
            return "", end
        return None

    def _comment(self, at: int) -> tuple[str, int] | None:
        if not (opening := comments.OPENING.match(self.text, at)):
            return None
        kind, alone = opening.lastgroup or "", self._starts_line(at)
        comment = comments.COMMENTS[kind]
        # In a sentence, <?xml ?> is more likely to be the subject than markup.
        if (kind == "line" and not self.scope.mdx) or (kind == "instruction" and not alone):
            return None
        found = self._find(comment.closing, at + 2)
        if not found:
            is_meant = alone or comments.runs_on_in_a_line(self.text, opening)
            return self._rest("A comment") if is_meant and comment.runs_on else None
        if self._is_mention(at, found.start()):
            return None
        if comment.is_common_in_prose and self._names_both(at, opening.end(), found.start()):
            return self.stash(self.text[at : found.end()]), found.end()
        inside = self.text[opening.end() : found.start()].strip()
        if kind == "js" and not alone and re.fullmatch(r"#[\w-]+", inside):
            return f"{{{inside}}}", found.end()  # Docusaurus spells a heading's id so
        return self._dropped(found.end(), alone)

    def _percent(self, at: int) -> tuple[str, int] | None:
        if not (mark := obsidian.MARK.match(self.text, at)):
            return None
        alone = self._starts_line(at)
        end = obsidian.comment_end(self.text, at, alone, self._find, self.reading)
        return self._dropped(end, alone) if end else (mark[0], mark.end())

    def _dropped(self, end: int, starts_line: bool) -> tuple[str, int]:
        if starts_line and self.text[end] == "\n":
            self.out[-1] = self.out[-1].rstrip(" \t>").removesuffix("\n")
        return "", end

    def _starts_line(self, at: int) -> bool:
        return not self.text[max(at - 80, 0) : at].rpartition("\n")[2].strip(" \t>")

    def _rest(self, what: str) -> tuple[str, int]:
        self.reading.never_closed(what)
        return "", len(self.text) - 1

    def _names_both(self, at: int, start: int, end: int) -> bool:
        """Whether a sentence names an opening mark, and then the closing one."""
        is_short = end - start < 200 and "\n\n" not in self.text[start:end]
        inside = self.text[start:end] if is_short else ""
        return comments.in_sentence(self.text, at) and bool(comments.LEADS_TO_MARK.search(inside))

    def _tag(self, tag: Tag, at: int) -> tuple[str, int]:
        start = at + len(tag.written)
        # A component's name starts with a capital, but is never all capitals.
        names = UNSEEN if tag.name.isupper() else () if self.scope.mdx else ("script", "style")
        if tag.name.lower() in names:
            tag = replace(tag, name=tag.name.lower())
        self._heed_meta(tag)
        unseen = tag.name in UNSEEN or (tag.name == "pre" and "hidden" in tag.attrs)
        is_template = tag.name[0] == "%" and tag.name.endswith(".inline")  # Hugo runs its body
        unseen |= is_template
        if (unseen or tag.name in VERBATIM) and not (tag.closes or tag.empty):
            name = tag.name.lstrip("%")
            closing = rf"\{{\{{[<%]\s*/\s*{name}\s*[>%]\}}\}}|\{{%-?\s*end{name}\s*-?%\}}"
            found = self._find(closing if tag.name[0] == "%" else rf"(?i)</{name}\s*>", start)
            is_bare = tag.name[0] != "%" and not tag.attrs and not self._starts_line(at)
            if found and unseen and is_bare and self._is_mention(at, found.start(), True):
                # Its closing tag is another's, or an example.
                is_own = tag.name in RUN_ON and not comments.is_named(self.text, at, start)
                found = found if is_own and "`" not in self.text[start : found.start()] else None
            if found and unseen:
                self.reading.unbuilt += ["a loop"] * (tag.name == "%for")
                self.reading.unbuilt += ["an inline shortcode"] * is_template
                body = self.text[start : found.start()] if name.lower() == "head" else ""
                for meta in re.finditer(r"(?i)<meta\s", body):
                    self._heed_meta(tags.element(self.text, start + meta.start(), self.brackets))
                return self._icon(tag, start, found.start()) if name == "svg" else "", found.end()
            is_named = not self._starts_line(at) and comments.is_named(self.text, at, start)
            if not found and tag.name in RUN_ON and not is_named:
                return self._rest(f"A `{name}` tag")
            if found and tag.name == "%raw":
                self.raw_end = found.start()
            elif found and tag.name in VERBATIM:
                return self._verbatim(tag, self.text[start : found.start()], at), found.end()
        return self.stash(tag), start

    def _heed_meta(self, tag: Tag | None) -> None:
        if tag and tag.name.lower() == "meta":
            self.reading.heed_in_body(markers.of_elements([tag.attrs]))

    def _icon(self, svg: Tag, start: int, end: int) -> str:
        """A drawing has no text, but its attributes or its <title> may name an icon."""
        title = re.compile(r"<title>([^<]*+)").search(self.text, start, end)
        attrs = {"data-icon": "icon", "title": title[1] if title else "", **svg.attrs}
        return self.stash(replace(svg, name="i", attrs=attrs, empty=True))

    def _is_mention(self, start: int, end: int, is_tag: bool = False) -> bool:
        """Whether prose only names an opening mark, which something further on seems to close."""
        text = self.text
        if is_tag and (fence := self._find("```", start)) and fence.start() < end:
            return True
        if not comments.in_sentence(self.text, start):
            return False
        blank = self._find("\n\n", start)
        if not blank or blank.start() > end:
            return is_tag and text[end - 1] == "`"
        if is_tag:
            return True
        # Many opening marks may lead to one end, and counting for each would take quadratic time.
        if end not in self.in_code:
            self.in_code[end] = text.count("`", start, end) % 2 == 1
        return self.in_code[end]

    def _verbatim(self, tag: Tag, body: str, at: int) -> str:
        if tag.name == "pre":
            body = re.sub(
                r"(?s)<!--.*?(?:-->|\Z)|</?[a-z][^<>]*>", "", re.sub(r"<br ?/?>", "\n", body)
            )
            body = html.unescape(body)
        line = self.text[max(at - 4000, 0) : at].rpartition("\n")[2]
        if line.lstrip().startswith("|") or (line.strip() and "\n" not in body):
            return self.stash.span(body)
        if line.isspace():
            body = re.sub(f"(?m)^{line}", "", body)
        name = tag.attrs.get("file")
        info = (
            tag.attrs.get("0", "") if tag.name == "%highlight" else f"text {name}" if name else ""
        )
        return self.stash.code(variables.in_code(body, self.reading), info)
