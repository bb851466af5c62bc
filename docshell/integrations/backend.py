"""A docshell server as the file system of any deep agent."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from shlex import join
from typing import Any

import httpx
import msgspec
from deepagents.backends import protocol
from deepagents.backends.utils import (
    InvalidGlobPatternError,
    compile_grep_include_glob,
    normalize_read_bounds,
)

READ_ONLY = "The docs are read-only."
MATCH = re.compile(r"([^\0]+)\0(\d+):([^\n]*)\n")
BATCH = 4000
"""Characters of paths in one command, well inside what the server accepts."""


class DocsUnavailable(Exception):
    """Goes to the model as a result, because an exception in a tool ends the agent's run."""


class Missing(DocsUnavailable):
    """The path does not exist, or is hidden from this caller."""


class DocsBackend(protocol.BackendProtocol):
    """Read-only. The agent sees what `token` may see, and without one the public pages."""

    def __init__(self, url: str = "http://localhost:3333", token: str | None = None) -> None:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.client = httpx.Client(base_url=url, headers=headers, timeout=30)

    def search(self, query: str, path: str = "/", k: int = 8) -> str:
        """Search the documentation by meaning and keywords. Returns the k best passages."""
        try:
            receipt = self.ask("POST", "/search", json={"query": query, "path": path, "k": k})
        except DocsUnavailable as error:
            return f"Error: {error}"
        hits = [passage(hit) for hit in receipt["results"]]
        return "\n\n".join(filter(None, [receipt.get("notice"), *(hits or ["No results."])]))

    def ls(self, path: str) -> protocol.LsResult:
        folder = absolute(path).rstrip("/") + "/"
        try:
            entries = {}
            for page in self.pages(path):
                name, slash, _ = page.removeprefix(folder).partition("/")
                entries[folder + name + slash if name else page] = bool(name and slash)
        except DocsUnavailable as error:
            return protocol.LsResult(error=str(error))
        return protocol.LsResult(entries=[{"path": p, "is_dir": d} for p, d in entries.items()])

    def glob(self, pattern: str, path: str | None = None) -> protocol.GlobResult:
        try:
            found = matching(self.pages(path), pattern, absolute(path))
        except (DocsUnavailable, InvalidGlobPatternError) as error:
            return protocol.GlobResult(error=str(error))
        return protocol.GlobResult(matches=[{"path": page, "is_dir": False} for page in found])

    def read(self, file_path: str, offset: int = 0, limit: int = 2000) -> protocol.ReadResult:
        try:
            text = self.text(file_path)
        except DocsUnavailable as error:
            return protocol.ReadResult(error=str(error))
        # deepagents' own slicing also breaks at form feeds, and would disagree with grep.
        lines = re.findall(r"[^\n]*\n|[^\n]+", text)
        offset, limit = normalize_read_bounds(offset, limit)
        end = min(offset + limit, len(lines))
        window: protocol.FileData = {"content": "".join(lines[offset:end]), "encoding": "utf-8"}
        if not limit or not lines:
            return protocol.ReadResult(file_data=window, no_lines_requested=not limit)
        if offset >= len(lines):
            return protocol.ReadResult(
                error=f"Offset {offset} is past the end ({len(lines)} lines)."
            )
        return protocol.ReadResult(
            file_data=window,
            total_lines=len(lines),
            start_line=offset + 1,
            end_line=end,
            next_offset=end if end < len(lines) else None,
        )

    def grep(
        self,
        pattern: str,
        path: str | None = None,
        glob: str | None = None,
        *,
        max_count: int | None = None,
        ignore_case: bool = False,
    ) -> protocol.GrepResult:
        if "\n" in pattern:  # No line has a newline, but grep would match either half.
            return protocol.GrepResult(matches=[])
        found: list[protocol.GrepMatch] = []
        try:
            for paths in self.targets(absolute(path), glob):
                command = join(["grep", "-rnHFZa" + "i" * ignore_case, "-e", pattern, "--", *paths])
                result = self.ask("POST", "/exec", json={"command": command})
                if result["exit_code"] > 1 and not (result["truncated"] and result["stdout"]):
                    raise DocsUnavailable(result["stderr"].strip())
                matches = MATCH.findall(result["stdout"])
                found += ({"path": p, "line": int(n), "text": text} for p, n, text in matches)
                if result["truncated"] or (max_count is not None and len(found) > max_count):
                    return protocol.GrepResult(matches=found[:max_count], truncated=True)
        except (DocsUnavailable, InvalidGlobPatternError) as error:
            return protocol.GrepResult(error=str(error))
        return protocol.GrepResult(matches=found)

    def download_files(self, paths: list[str]) -> list[protocol.FileDownloadResponse]:
        replies = []
        for path in paths:
            try:
                replies.append(protocol.FileDownloadResponse(path, self.text(path).encode()))
            except DocsUnavailable as error:
                reason = protocol.FILE_NOT_FOUND if isinstance(error, Missing) else str(error)
                replies.append(protocol.FileDownloadResponse(path, error=reason))
        return replies

    def write(self, file_path: str, content: str) -> protocol.WriteResult:
        return protocol.WriteResult(error=READ_ONLY)

    def edit(
        self, file_path: str, old_string: str, new_string: str, replace_all: bool = False
    ) -> protocol.EditResult:
        return protocol.EditResult(error=READ_ONLY)

    def upload_files(self, files: list[tuple[str, bytes]]) -> list[protocol.FileUploadResponse]:
        return [protocol.FileUploadResponse(path, protocol.PERMISSION_DENIED) for path, _ in files]

    def targets(self, root: str, glob: str | None) -> Iterator[list[str]]:
        """Paths to hand to grep. Filtering its output instead would lose matches to the cut."""
        pages = self.pages(root) if glob else []
        chosen = matching(pages, glob or "*", root)
        if chosen == pages:
            yield [root]
        elif chosen:
            step = max(1, BATCH // max(map(len, chosen)))
            yield from (chosen[start : start + step] for start in range(0, len(chosen), step))

    def pages(self, path: str | None) -> list[str]:
        """The pages at or under a path."""
        folder = absolute(path).rstrip("/") + "/"
        listed = (page["file"] for page in self.ask("GET", "/pages")["pages"])
        found = [page for page in listed if f"{page}/".startswith(folder)]
        if not found and folder != "/":
            raise Missing(f"{path}: No such file or directory")
        return found

    def text(self, path: str) -> str:
        return self.ask("GET", "/page", params={"path": absolute(path)})["text"]

    def ask(self, method: str, route: str, **request: Any) -> Any:
        try:
            response = self.client.request(method, route, **request)
            reply = msgspec.json.decode(response.content)
        except (httpx.HTTPError, httpx.InvalidURL, msgspec.DecodeError, ValueError) as error:
            raise DocsUnavailable(f"The docs server did not answer: {error}") from error
        if not response.is_success:
            kind = Missing if response.status_code == 404 else DocsUnavailable
            raise kind(reply.get("detail", response.reason_phrase))
        return reply


def passage(hit: dict[str, Any]) -> str:
    place = f"({' > '.join(hit['trail'])}; section {hit['section']})"
    header = hit["header"]["content"] if hit["header"] else ""
    return f"{hit['file']}:{hit['lines']}\n{place}\n{header}{hit['content']}"


def absolute(path: str | None) -> str:
    return posixpath.normpath("/" + (path or "").lstrip("/"))


def matching(pages: Sequence[str], pattern: str, root: str) -> list[str]:
    matches = compile_grep_include_glob(pattern)
    start = len(root.rstrip("/")) + 1
    return [page for page in pages if matches(page[start:] or posixpath.basename(page))]
