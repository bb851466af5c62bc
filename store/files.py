"""Replacing a file so that no reader sees half of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from filelock import FileLock


@contextmanager
def replacing(file: Path) -> Iterator[IO[bytes]]:
    """What the block writes becomes the file, which only its owner may read."""
    file.parent.mkdir(parents=True, exist_ok=True)
    # Writers take turns at one name, so that those that are killed leave no pile of drafts.
    partial = file.with_name(f"{file.name}.partial")
    with FileLock(f"{file}.lock"):
        try:
            partial.touch(0o600)
            with partial.open("wb") as stream:
                yield stream
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)


def replace_file(file: Path, data: bytes) -> None:
    with replacing(file) as stream:
        stream.write(data)
