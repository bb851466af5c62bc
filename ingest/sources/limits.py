"""How large a source may be."""

import errno

MAX_FILES = 500_000
MAX_FILE_BYTES = 50_000_000
MAX_PAGES = 50_000
MAX_LISTS = 500
"""Of a website: its pages, and its sitemaps and llms.txt files."""


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise OSError(errno.EFBIG, f"larger than {MAX_FILE_BYTES / 1e6:g} MB")
