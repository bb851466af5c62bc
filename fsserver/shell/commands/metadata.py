"""What ls, find, du and stat say of an entry besides its name. Only the size is real."""

import math

OWNER = "docs"
DATE = "Jan  1  1970"
"""Pages have no dates. The revision's own would tell a caller of edits to hidden pages."""


def mode(folder: bool) -> str:
    return "drwxr-xr-x" if folder else "-rw-r--r--"


def kilobytes(size: int) -> int:
    """The room taken on a disk with blocks of 4 kB."""
    return -(-size // 4096) * 4


def human(size: int) -> str:
    """As with -h, which rounds up."""
    value = float(size)
    for unit in "KMGT" * (size >= 1024):
        value /= 1024
        if math.ceil(value * 10) < 100:
            return f"{math.ceil(value * 10) / 10:.1f}{unit}"
        if math.ceil(value) < 1024:
            return f"{math.ceil(value)}{unit}"
    return str(size)
