"""HTML says its own charset, and the renderer reads UTF-8."""

from contextlib import suppress

from w3lib.encoding import html_body_declared_encoding


def as_utf8(data: bytes) -> bytes:
    """A file that is UTF-8 stays so, whatever it declares. Any other fault is the renderer's."""
    try:
        data.decode()
    except UnicodeDecodeError:
        with suppress(UnicodeError):
            return data.decode(html_body_declared_encoding(data) or "utf-8").encode()
    return data
