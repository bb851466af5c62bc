"""Reads the body of a request to either half of the gaps."""

from typing import TypeVar

import msgspec
from fastapi import HTTPException

T = TypeVar("T")


def decoded(body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise HTTPException(422, f"body: {str(error)[:200]}") from None
