"""fsserver's HTTP API, called as the person who asks."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import httpx
import msgspec

from agent.errors import ChatError

Reply = TypeVar("Reply")
Sign = Callable[[str, Iterable[str]], str]
"""From a caller's id and groups to a short-lived bearer token."""
MAX_QUERY = 2000
MAX_PAGES = 50
"""In one request."""


@dataclass(frozen=True)
class DocsCaller:
    id: str
    groups: frozenset[str] = frozenset()
    admin: bool = False


@dataclass(frozen=True)
class LineRange:
    """Lines of a page, as it was when it had this digest."""

    file: str
    digest: str
    first: int
    last: int


@dataclass(frozen=True)
class PrintedRange(LineRange):
    row: int = 0
    """Where in a command's output the lines start, counted from 0."""


@dataclass(frozen=True)
class ExecReply:
    stdout: str
    stderr: str
    exit_code: int
    revision: str
    read: tuple[PrintedRange, ...]
    touched: tuple[str, ...]


@dataclass(frozen=True)
class Excerpt:
    lines: str
    """The first and the last, as "45:52"."""
    content: str

    @property
    def numbered(self) -> list[tuple[int, str]]:
        first = int(self.lines.partition(":")[0])
        return list(enumerate(self.content.removesuffix("\n").split("\n"), first))


@dataclass(frozen=True)
class PassageReply(Excerpt):
    file: str
    digest: str
    title: str
    trail: tuple[str, ...]
    section: str
    header: Excerpt | None
    score: float


@dataclass(frozen=True)
class SearchReply:
    revision: str
    results: tuple[PassageReply, ...]
    weak: bool
    notice: str | None
    rarity: dict[str, float]


@dataclass(frozen=True)
class PageHeading:
    line: int
    level: int
    anchor: str
    text: str


@dataclass(frozen=True)
class PageReply:
    file: str
    title: str
    url: str
    digest: str
    revision: str
    text: str
    headings: tuple[PageHeading, ...]

    def section(self, anchor: str) -> tuple[int, int] | None:
        """The first and last line of the section with that anchor."""
        for n, heading in enumerate(self.headings):
            if heading.anchor == anchor:
                ends = (h.line - 1 for h in self.headings[n + 1 :] if h.level <= heading.level)
                return heading.line, next(ends, self.text.count("\n") + 1)
        return None


@dataclass(frozen=True)
class OpenPage:
    file: str
    title: str


@dataclass(frozen=True)
class Docs:
    client: httpx.AsyncClient
    sign: Sign
    caller: DocsCaller
    folder: str = "/"
    """Commands, searches and pages are limited to it."""
    open_page: OpenPage | None = None
    """The page that the caller is reading."""

    async def run(self, command: str) -> ExecReply:
        body = {"command": command, "evidence": True}
        if self.folder != "/":
            body["path"] = self.folder
        return await self._call(ExecReply, "POST", "/exec", json=body)

    async def search(
        self, query: str, chars: int, path: str = "/", earlier: Sequence[tuple[str, str]] = ()
    ) -> SearchReply:
        """The best passages that fit in `chars`. `earlier` has questions with their answers."""
        body = {
            "query": query[:MAX_QUERY],
            "path": self.folder if is_under(self.folder, path) else self._inside(path),
            "chars": chars,
            "earlier": [{"question": q[:MAX_QUERY], "answer": a[:MAX_QUERY]} for q, a in earlier],
        }
        return await self._call(SearchReply, "POST", "/search", json=body)

    async def page(self, path: str) -> PageReply:
        return await self._call(PageReply, "GET", "/page", params={"path": self._inside(path)})

    async def pages(self, paths: Iterable[str]) -> list[PageReply]:
        """Those of them that the caller may see, in the folder."""
        wanted = list(dict.fromkeys(absolute(one) for one in paths if is_under(one, self.folder)))
        pages: list[PageReply] = []
        for start in range(0, len(wanted), MAX_PAGES):
            body = {"paths": wanted[start : start + MAX_PAGES]}
            pages += await self._call(list[PageReply], "POST", "/pages", json=body)
        return pages

    async def titles(self) -> dict[str, str]:
        """Of every page that the caller may see, in any folder."""
        pages = (await self._call(dict, "GET", "/pages"))["pages"]
        return {page["file"]: page["title"] for page in pages}

    async def files(self) -> set[str]:
        return set(await self.titles())

    async def revision(self) -> str:
        """Also refuses a folder that the caller does not have."""
        return (await self.run("true")).revision

    async def reading(self, address: str) -> "Docs":
        """With the page at a URL or path open, if the caller may see it and it is in the folder."""
        try:
            page = await self._call(OpenPage, "GET", "/locate", params={"url": address})
        except ChatError as error:
            if error.status != 404:
                raise
            return self
        return replace(self, open_page=page) if is_under(page.file, self.folder) else self

    def _inside(self, path: str) -> str:
        if not is_under(path, self.folder):
            raise ChatError(f"No such page or folder under {self.folder}.", 404)
        return absolute(path)

    async def _call(self, shape: type[Reply], method: str, route: str, **arguments: Any) -> Reply:
        headers = {"Authorization": f"Bearer {self.sign(self.caller.id, self.caller.groups)}"}
        try:
            response = await self.client.request(method, route, headers=headers, **arguments)
        except httpx.HTTPError as error:
            raise ChatError(
                f"The docs server did not answer ({type(error).__name__}). "
                "Check that it runs at [server] docs_url."
            ) from error
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise ChatError(
                "The docs server refused the agent's token. Give both the same DOCSHELL_SECRET."
            )
        try:
            if response.is_error:
                raise ChatError(str(response.json().get("detail")), response.status_code)
            return msgspec.json.decode(response.content, type=shape)
        except (ValueError, msgspec.MsgspecError):
            raise ChatError(
                f"The docs server sent HTTP {response.status_code} and a reply that cannot be "
                "read. Check its log, its version and [server] docs_url."
            ) from None


def absolute(path: str) -> str:
    return posixpath.normpath("/" + path.lstrip("/"))


def is_under(path: str, folder: str) -> bool:
    return f"{absolute(path)}/".startswith(absolute(folder).rstrip("/") + "/")
