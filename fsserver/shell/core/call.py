"""One call of the shell: its view, its deadline and the files that it opened."""

import errno
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import unquote

from fsserver.shell import limits
from fsserver.shell.core.cpu_throttle import CpuThrottle
from fsserver.shell.limits import LimitError
from fsserver.snapshot.view import View
from store.page import Page


def os_error(code: int) -> OSError:
    return OSError(code, os.strerror(code))


def heading_ranges(page: Page, text: bytes) -> list[tuple[int, int]]:
    """The first and last line of each heading's section, subsections included."""
    lasts = [text.count(b"\n") + (not text.endswith(b"\n"))] * len(page.headings)
    unclosed: list[int] = []
    for n, heading in enumerate(page.headings):
        while unclosed and page.headings[unclosed[-1]].level >= heading.level:
            lasts[unclosed.pop()] = heading.line - 1
        unclosed.append(n)
    return [(heading.line, last) for heading, last in zip(page.headings, lasts, strict=True)]


@dataclass
class ShellCall:
    view: View
    stop: threading.Event = field(default_factory=threading.Event)
    """Set from another thread to end the call."""
    before_search: Callable[[], None] = lambda: None
    searches: int = 0
    kept: dict[int, int] = field(default_factory=dict)
    """The bytes of input that each running command keeps in memory, by its id."""
    deadline: float = field(default_factory=lambda: time.monotonic() + limits.SECONDS)
    touched: set[str] = field(default_factory=set)
    missing: dict[str, None] = field(default_factory=dict)
    """The latest paths that were asked for in vain."""
    throttle: CpuThrottle = field(default_factory=CpuThrottle)
    refusal: str = ""
    """The last complaint of an option that GNU has and we lack."""

    def time_left(self) -> float:
        """Seconds to the deadline. Every long loop calls it, since it raises past that."""
        if self.stop.is_set():
            raise LimitError("the command was stopped.")
        now = time.monotonic()
        if now > self.throttle.due:
            self.throttle.give_way()
        if (left := self.deadline - now) <= 0:
            raise self.out_of_time()
        return left

    def out_of_time(self) -> LimitError:
        return LimitError(
            f"stopped at the time limit of {limits.SECONDS:g} s. Narrow the path or the pattern."
        )

    def count_search(self) -> None:
        self.searches += 1
        if self.searches > limits.SEARCHES:
            raise LimitError(f"one command may search {limits.SEARCHES} times. Use grep in a loop.")
        self.before_search()

    def locate(self, typed: str, cwd: str = "/") -> str:
        """The absolute path of a page, folder or section. Raises OSError as the kernel would."""
        if not typed:
            raise os_error(errno.ENOENT)
        if len(typed) > limits.PATH_CHARS:
            raise os_error(errno.ENAMETOOLONG)
        folders = self.view.folders
        path = "" if typed[0] == "/" else cwd.rstrip("/")
        for part in typed.split("/"):
            if part in ("", ".", ".."):
                if path and path not in folders:
                    raise self._absent(path)
                if part == "..":
                    path = path.rpartition("/")[0]
            else:
                path = self._inside(path, part)
        path = path or "/"
        if self._exists(path):
            return path
        raise self._absent(path)

    def is_folder(self, path: str) -> bool:
        return path in self.view.folders

    def page_path(self, path: str) -> str:
        """The page that a located page or section belongs to."""
        return path if path in self.view.numbers else path.rpartition("#")[0]

    def size(self, path: str) -> int:
        return 4096 if self.is_folder(path) else len(self._text(path))

    def read(self, path: str) -> bytes:
        """The text at a located path."""
        if self.is_folder(path):
            raise os_error(errno.EISDIR)
        self.touched.add(self.page_path(path))
        return self._text(path)

    def _exists(self, path: str) -> bool:
        return path in self.view.numbers or path in self.view.folders or bool(self._section(path))

    def _inside(self, folder: str, name: str) -> str:
        """Links spell `c#.md` as `c%23.md`, so a name that finds nothing is tried decoded."""
        path = f"{folder}/{name}"
        if "%" not in name or self._exists(path):
            return path
        decoded = f"{folder}/{unquote(name)}"
        return decoded if self._exists(decoded) else path

    def _text(self, path: str) -> bytes:
        page = self.page_path(path)
        text = self.view.read(page)
        if page == path:
            return text
        first, last = heading_ranges(self.view.page(page), text)[self._section(path)[0]]
        lines = text.split(b"\n", last)
        return b"\n".join(lines[first - 1 : last]) + b"\n" * (len(lines) > last)

    def _section(self, path: str) -> list[int]:
        page, _, anchor = path.rpartition("#")
        if page not in self.view.numbers:
            return []
        return [n for n, h in enumerate(self.view.page(page).headings) if h.anchor == anchor]

    def _absent(self, path: str) -> OSError:
        above = path
        while above and above not in self.view.folders:
            if above in self.view.numbers:
                return os_error(errno.ENOTDIR)
            above = above.rpartition("/")[0]
        self.missing[path] = None
        if len(self.missing) > 64:
            del self.missing[next(iter(self.missing))]
        return os_error(errno.ENOENT)
