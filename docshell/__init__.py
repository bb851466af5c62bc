"""The config file, the command line, and the assembly of the running app."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docshell.integrations.backend import DocsBackend

__all__ = ["DocsBackend"]


def __getattr__(name: str) -> Any:
    """deepagents takes seconds to import, and no command should wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'docshell' has no attribute {name!r}")
    from docshell.integrations.backend import DocsBackend

    return DocsBackend
