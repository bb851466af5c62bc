"""What a fenced block means: nearly always code, but also a MyST directive or wrapped MDX."""

import re

from ingest.access import unseen
from ingest.render.markdown import directives, expressive_code, includes, mkdocs, variables
from ingest.render.markdown.blocks import Fenced
from ingest.render.markdown.scope import Scope
from ingest.render.reading.reading import Reading
from ingest.render.text.placeholders import Code, changed_lines, indented
from ingest.values import string, table

DIRECTIVE = re.compile(r" ?\{([a-z][\w:-]+)\}(.*)")
CELL = re.compile(r" ?\{(?:r|python|julia|ojs|bash|sh|sql|js|mermaid|dot|code-cell)[\s,}]", re.I)
FILE = re.compile(r"""\bfile=["']?(\.[^\s"'#]+)""")
"""remark-code-import fills the block from it."""
VARIABLE = re.compile(r"\{\{\s*([\w-]+)\s*\}\}|\{(\w+)\}")
HIDDEN_RUST = re.compile(r"(?m)^[ \t]*+#(?: .*)?\n|^([ \t]*+#)#")
"""mdBook hides the lines that start with "# ", and shows "##" as "#"."""
HIDING_PREFIX = re.compile(r"\bhidelines=([^\s,]+)")
TWOSLASH = re.compile(
    r"(?m)\A(?:.*\n)*?[ \t]*// ---cut(?:-before)?---\n|^[ \t]*// @(?!ts-)\w+(?::.*)?\n"
    r"|^[ \t]*// ---cut-start---\n(?:.*\n)*?(?:[ \t]*// ---cut-end---\n|\Z)"
    r"|^[ \t]*// ---cut-after---\n(?s:.*)"
)
"""What Twoslash compiles but does not show."""
HIGHLIGHT = re.compile(r" ?(?://|#) \[!code (?:highlight|hl|focus)(?::\d+)?\]")
CHANGE = re.compile(r" ?(?://|#) \[!code (\+\+|--)\]$", re.MULTILINE)


def convert(block: Fenced, written: str, reading: Reading, scope: Scope) -> str:
    if _is_hidden(block, reading):
        return ""
    if file := FILE.search(block.info):
        reading.uses(file[1])
    has_directives = reading.site.generator in ("", "sphinx") or block.fence[0] == ":"
    if has_directives and (found := DIRECTIVE.match(block.info)):
        scope.myst = True
        directive = directives.parse(found[1], found[2], block.body)
        text = directives.convert(directive, reading, lambda body: scope.nested(body, reading))
        return indented(f"\n{text}\n", block.prefix)
    if block.info.strip() == "mdx-code-block":
        return indented(scope.nested(block.body, reading), block.prefix)
    body = includes.fill(mkdocs.fill(variables.in_code(block.body, reading), reading), reading)
    if reading.site.generator == "mdbook" and re.match(r" ?rust\b", block.info):
        body = HIDDEN_RUST.sub(lambda found: found[1] or "", body)
    if reading.site.generator == "mdbook" and (found := HIDING_PREFIX.search(block.info)):
        body = re.sub(rf"(?m)^[ \t]*+{re.escape(found[1])}.*\n", "", body)
    if "twoslash" in block.info.split():
        body = TWOSLASH.sub("", body)
    if reading.site.generator == "vitepress":
        body = HIGHLIGHT.sub("", body)
        signs = [found and found[1] for found in map(CHANGE.search, body.split("\n"))]
        if any(signs):
            block = block._replace(
                info=(block.info or "text") + changed_lines(signs), regular=False
            )
            body = CHANGE.sub("", body)
    if reading.site.generator == "starlight":
        info, body = expressive_code.shown(block.info, body)
        block = block._replace(info=info, regular=block.regular and info == block.info)
    if reading.site.generator == "mintlify":
        body = VARIABLE.sub(lambda found: _value(found, reading, scope), body)
    fence = block.fence
    if fence in body and (inner := re.findall(rf"(?m)^[ \t]*({fence}+)", body)):
        fence = max(inner, key=len) + fence[0]  # so that every parser reads it the same
    text = f"{fence}{block.info}\n{body}{fence}"
    intact = block.regular and (body, fence) == (block.body, block.fence)
    return reading.stash(Code(text, block.prefix, written if intact else ""))


def _is_hidden(block: Fenced, reading: Reading) -> bool:
    """Options only act in a cell that is run, as ```{python} is. In ```python they are shown."""
    if CELL.match(block.info):
        defaults = table(reading.meta, "execute")
        return unseen.hidden_in_cell(block.body, block.info, defaults)[0]
    return "{." in block.info and unseen.hides(block.info[block.info.index("{") :])


def _value(found: re.Match[str], reading: Reading, scope: Scope) -> str:
    """Mintlify fills in the site's variables and a snippet's props, even in code."""
    values = reading.site.variables if found[1] else scope.names.get("props") or {}
    value = string(values.get(found[1] or found[2].lower()))
    reading.spend(len(value))
    return reading.stash.words(value) or found[0]
