"""Values of any size, compressed, named by their content and split over small records."""

import base64
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from store.backends.records import MAX_NOTE, Record, Records
from store.chunk import digest

COLLECTION = "tree"


def pack(value: Any) -> tuple[str, list[Record]]:
    """The blob's name, which ends in its number of records, and the records."""
    text = base64.b64encode(zlib.compress(msgspec.msgpack.encode(value), 3)).decode()
    # Notes, because a Chroma server indexes the full text of a document whatever its schema.
    notes = [text[start : start + MAX_NOTE] for start in range(0, len(text), MAX_NOTE)]
    name = f"{digest(text)[:24]}.{len(notes)}"
    return name, [Record(id, note=note) for id, note in zip(ids([name]), notes, strict=True)]


def ids(names: Iterable[str]) -> list[str]:
    return [f"{name}.{n}" for name in names for n in range(int(name.partition(".")[2]))]


def read(records: Records, types: Mapping[str, Any]) -> dict[str, Any]:
    """Each named blob that is whole, decoded as its type."""
    found, values = records.get(COLLECTION, ids(types)), {}
    for name, type in types.items():
        text = "".join(found[id].note for id in ids([name]) if id in found)
        if name.startswith(digest(text)[:24]):
            data = zlib.decompress(base64.b64decode(text))
            values[name] = msgspec.msgpack.decode(data, type=type)
    return values
