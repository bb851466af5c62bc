"""The formats of `find -printf` and `stat -c`, and backslash escapes."""

import re
from collections.abc import Callable, Mapping
from typing import TypeVar

from fsserver.shell import limits
from fsserver.shell.limits import LimitError
from fsserver.shell.process import CommandError

Source = TypeVar("Source")
Items = TypeVar("Items", list[int], list[str])
ESCAPES = dict(zip("abefnrtv\\", "\a\b\x1b\f\n\r\t\v\\", strict=True))


def unescape(text: str) -> str:
    def one(found: re.Match[str]) -> str:
        code = found[1]
        if code[0] in "01234567" or code[1:]:
            return chr(int(code[1:], 16) if code[0] == "x" else int(code, 8))
        return ESCAPES.get(code, found[0])

    return re.sub(r"\\([0-7]{1,3}|x[0-9a-fA-F]{1,2}|.)", one, text)


def formatter(
    form: str, fields: Mapping[str, Callable[[Source, Items], list[str]]], escapes: bool
) -> Callable[[Source, Items], list[str]]:
    """A function that fills in the format for each item. A field gives one column of values."""
    columns = []
    template = ""
    for n, part in enumerate(re.split(r"(%-?[0-9]{0,3}(?:\.[0-9]{1,3})?T?.)", form)):
        if n % 2 == 0 or part == "%%":
            template += (unescape(part) if escapes else part).replace("%%", "%").replace("%", "%%")
            continue
        name = part.lstrip("%-.0123456789") or part[-1]
        if name not in fields:
            raise CommandError(f"unsupported format '%{name}'")
        columns.append(fields[name])
        template += part.removesuffix(name) + "s"
    room = len(template) + sum(map(int, re.findall(r"%-?([0-9]+)", template))) + 30 * len(columns)

    def fill(source: Source, items: Items) -> list[str]:
        if room * len(items) > 2 * limits.COLLECTED_BYTES:
            raise LimitError("the format would print too much. Shorten it, or narrow the path.")
        rows = zip(*(column(source, items) for column in columns), strict=True)
        return [template % row for row in rows] if columns else [template % ()] * len(items)

    return fill
