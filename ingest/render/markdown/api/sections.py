"""The sections of Google's and NumPy's docstrings, as markup that is both Markdown and reST.

Only their layout changes. griffe's parsers drop an entry that they cannot make out.
"""

import re
import textwrap

LISTS = (
    "Args|Arguments|Attributes|Keyword Args|Keyword Arguments|Methods|Other Parameters|Parameters"
    "|Params|Raises|Receives|Returns?|Warns|Yields?"
)
TEXTS = "Examples?|Notes?|Warnings?|See Also|References|Tip|Important|Caution|Danger|Hint|Todo"
GOOGLE = re.compile(rf"(?mi)^(?:({LISTS})|({TEXTS})): *\n((?:\n*+ +\S.*\n)++)")
NUMPY = re.compile(
    rf"(?mi)^(?:({LISTS})|({TEXTS})) *\n-{{3,}} *\n((?:(?!.+\n-{{3,}} *\n|\.\. ).*\n)*+)"
)


def laid_out(docstring: str) -> str:
    return NUMPY.sub(_section, GOOGLE.sub(_section, docstring + "\n"))


def _section(found: re.Match[str]) -> str:
    title, body = found[1] or found[2], textwrap.dedent(found[3]).strip("\n")
    if title.lower() == "todo":
        return "\n"  # Sphinx hides these
    is_one_value = title.lower().startswith(("return", "yield")) and "\n " not in body
    if found[1] and not is_one_value:
        entries = (entry.partition("\n") for entry in re.split(r"\n+(?=\S)", body))
        body = "\n".join(
            f"- {first}\n{textwrap.indent(textwrap.dedent(rest), '  ')}"
            for first, _, rest in entries
        )
    return f"\n**{title}:**\n\n{body}\n\n"
