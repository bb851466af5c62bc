"""The reader of each extension. A reader's libraries load when its first file is met."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from ingest.render.data import word_set

if TYPE_CHECKING:
    from ingest.render.finish import UnlinkedPage
    from ingest.render.reading import Reading

READERS = {
    **dict.fromkeys(("md", "mdx", "markdown"), "markdown.convert"),
    **dict.fromkeys(("html", "htm"), "formats.html"),
    **dict.fromkeys(("json", "yaml", "yml"), "formats.openapi"),
    "rst": "formats.rst",
    "ipynb": "formats.notebook",
    "txt": "formats.text",
    "pdf": "formats.pdf",
    "code": "formats.code",
}
CODE = word_set(
    "bash c cc cjs cpp cs css dart ex exs go graphql h hpp hs java jl js jsx kt lua m mjs php pl "
    "proto ps1 py pyi r rb rs scala sh sql svelte swift tf toml ts tsx vue zig"
)


def extension(name: str) -> str:
    _, dot, last = name.rpartition(".")
    return last.lower() if dot and last != "code" else ""


def reader(kind: str) -> "Callable[[bytes, Reading], list[UnlinkedPage]]":
    return import_module(f"ingest.render.{READERS[kind]}").read
