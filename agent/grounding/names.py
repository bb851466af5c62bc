"""The names, options, quotations and addresses that a text uses."""

import builtins
import keyword
import re

from agent.grounding.links import ADDRESS, PUNCTUATION

CODE_SPAN = re.compile(r"(?<!`)(`++)(.{1,2000}?)(?<!`)\1(?!`)")
EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)+"
ADDRESSES = re.compile(rf"{ADDRESS}|{EMAIL}", re.ASCII)
QUOTATION = re.compile(
    r"""(?<!\w)"([^"\n]{1,500})" | “([^”\n]{1,500})” | 「([^」\n]{1,500})」 | «([^»\n]{1,500})»
      | (?<!\S)["“](\w[^"”]*+)$ | ^([^"“]*+)(?<=[.!?])"$""",
    re.VERBOSE,
)
"""The last two are the first and the last sentence of a longer quotation."""
NAME = re.compile(
    r"(?<![\w-])--?[A-Za-z][\w-]*+|(?<!\w)[A-Za-z_]\w*+(?:[.-][A-Za-z_]\w*+)*+", re.ASCII
)
LOOKS_LIKE_CODE = re.compile(
    r"^-|[a-zA-Z\d]_+[a-zA-Z\d]|^[a-z]{2,}[A-Z]|\w\w\.[a-z_]{2}|[A-UW-Za-uw-z]\d"
)
PLACEHOLDER = re.compile(
    r"(?i)(?:^|[\W_])(?:your|my(?!sql)|example\.|localhost|127\.0\.0\.1|foo|bar\b|xxx|placeholder|redacted)"
)
COMMON = frozenset(
    word.lower()
    for word in [
        *keyword.kwlist,
        *dir(builtins),
        *"""self cls args kwargs main __main__ append items keys values get join const let var
        function new this null undefined export default require module exports console log then
        catch throw typeof instanceof of switch case do done fi echo cd sudo ls cat mkdir env
        public private static void string boolean func package nil fn mut pub use""".split(),  # noqa: SIM905
    ]
)
"""What languages and shells themselves provide."""

COMMENT = re.compile(
    r"(?:^|(?<=\s))(?:#|//|-- ).*|/\*(?s:.{0,2000}?)\*/|<[\w -]{1,60}>(?![^\n]*</)", re.M
)
STRING = re.compile(r'''"""(?s:.{0,2000}?)"""|(["'`])([^\n]{0,500}?)\1(\s*[:\]])?''')
DEFINED = re.compile(
    r"""\b(?:def|class|function|func|fn)\ +(\w+\ *(?:\([^()]{0,300}\))?)
      | \b(?:const|let|var|as)\ +(\w+)
      | \b(?:for|lambda)\ ([\w, ]{1,80}?)(?:\ in\b|:)
      | (\([\w, ]{0,80}\)|\b\w{1,40})\ *=>""",
    re.VERBOSE,
)
ASSIGNED = re.compile(r"^\ *([a-z_][a-z\d_, ]{0,80}?)\ *:?=(?!=)(?!.*,$)(?=.*[(\[{]|.*$)", re.M)
PROGRAMMING = re.compile(r"(?i)py|js|javascript|jsx|ts|typescript|go|rust|java|ruby")


def addresses_in(text: str) -> list[str]:
    return [found.rstrip(PUNCTUATION + "/") for found in ADDRESSES.findall(text)]


def quotations_in(prose: str) -> list[str]:
    """An ellipsis parts one quotation into two."""
    quoted = ("".join(groups) for groups in QUOTATION.findall(CODE_SPAN.sub(_unquoted, prose)))
    return [part for text in quoted for part in re.split(r"\.\.\.|…", text) if part.strip()]


def names_in_prose(prose: str) -> list[str]:
    """Every name in backticks, and outside them each word that can only be one from code."""
    prose = ADDRESSES.sub(" ", prose)
    spans = [name for found in CODE_SPAN.finditer(prose) for name in NAME.findall(found[2])]
    words = NAME.findall(CODE_SPAN.sub(" ", prose))
    parts = [part for word in words for part in ([word] if word[0] == "-" else word.split("-"))]
    bare = [part.strip("_") for part in parts if LOOKS_LIKE_CODE.search(part)]
    return [name for name in spans + bare if not PLACEHOLDER.match(name)]


def names_in_code(code: str, language: str) -> list[str]:
    """Those that the code takes from elsewhere: not its own, the language's or a placeholder."""
    code = COMMENT.sub(" ", STRING.sub(_names_of_string, ADDRESSES.sub(" ", code)))
    defined = ["".join(groups) for groups in DEFINED.findall(code)]
    # In a config file or a shell, what stands before an equals sign is a setting.
    if PROGRAMMING.match(language) or (not language and "(" in code):
        defined += ASSIGNED.findall(code)
    own = COMMON.union(re.findall(r"\w+", " ".join(defined).lower()))
    names = []
    for name in NAME.findall(code):
        parts = name.split(".")
        while parts and (parts[0].lower() in own or PLACEHOLDER.match(parts[0])):
            del parts[0]
        if len(name := ".".join(parts)) > 1:
            names.append(name)
    return names


def _unquoted(span: re.Match[str]) -> str:
    return span[0].replace('"', " ")


def _names_of_string(string: re.Match[str]) -> str:
    """A string is an example's own data, unless it is a key or plainly an option."""
    text = string[2] or ""
    is_name = string[3] or re.fullmatch(r"--[\w-]+|[A-Z]+(?:_[A-Z]+)+", text)
    return f"({text})" if is_name and NAME.fullmatch(text) else '""'
