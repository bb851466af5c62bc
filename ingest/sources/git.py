"""A git repository, fetched into a shallow bare clone and read by blob id."""

import logging
import posixpath
import re
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from ingest.files import SourceFiles
from ingest.render.generators.detect import find_root
from ingest.settings import SourceSettings
from ingest.sources.limits import check_size
from ingest.sources.listing import Listing, clean_root, is_skipped
from ingest.sources.location import shown
from store.errors import DocshellError

try:
    from git import Git, GitCommandError
except ImportError as error:  # GitPython looks for the program as it is imported
    raise DocshellError("A git source needs the git program. Install git.") from error

# At debug level GitPython logs each command line, where a URL may have a credential.
logging.getLogger("git.cmd").setLevel(logging.WARNING)

FETCH_SECONDS = 900
_TIP = "refs/docshell/tip"
_LINK, _SUBMODULE = "120000", "160000"
_SCHEMES = ("https", "http", "ssh", "git", "file")
_NOT_A_REF = re.compile(r"^[-+/]|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{")
_OPTIONS = (
    # A stalled download ends.
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
    # Every tenth fetch drops the earlier commits, so that the clone does not grow.
    "fetch.unpackLimit=1",
    "gc.auto=100",
    "gc.autoPackLimit=10",
    "gc.pruneExpire=now",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "core.logAllRefUpdates=false",
    "core.hooksPath=/dev/null",
)


@contextmanager
def open_repository(source: SourceSettings, folder: Path, reuse: bool) -> Iterator[SourceFiles]:
    url = str(Path(source.location).resolve()) if source.is_folder else source.location
    ref = source.ref or "HEAD"
    if "://" in url and url.partition("://")[0] not in _SCHEMES:
        raise DocshellError(
            f"Cannot read {shown(url)}. A source's URL starts with one of: {', '.join(_SCHEMES)}."
        )
    if _NOT_A_REF.search(ref):
        raise DocshellError(f"ref = {ref!r} is not a branch, a tag or a commit id.")
    with closing(_Clone(folder.resolve())) as clone:
        commit = (reuse and clone.tip()) or clone.update(url, ref)
        files = clone.files(commit, shown(url), clean_root(source.root))
        yield files if source.root is not None else replace(files, root=find_root(files))


class _Clone:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._damaged = False
        # In the working folder, git finds what the user's own git would: a relative CA file, say.
        self._git = Git()
        # A git hook that runs a sync passes on variables that name the user's repository.
        self._git.update_environment(
            GIT_DIR=str(folder),
            GIT_COMMON_DIR=str(folder),
            GIT_OBJECT_DIRECTORY=str(folder / "objects"),
            GIT_TERMINAL_PROMPT="0",
        )

    def tip(self) -> str:
        """The commit fetched last, or nothing."""
        return self._git.rev_parse("-q", "--verify", f"{_TIP}^{{commit}}", with_exceptions=False)

    def update(self, url: str, ref: str) -> str:
        # The caller has this clone's lock, so these were left by a git that was killed.
        for lock in list(self._folder.rglob("*.lock")):
            lock.unlink()
        try:
            try:
                self._fetch(url, ref)
            except GitCommandError:
                if self._is_whole():
                    raise
                shutil.rmtree(self._folder)
                self._fetch(url, ref)
        except GitCommandError as error:
            # GitPython may return before it has noted that it killed git for taking too long.
            said = "Timeout:" if error.status == -9 else error.stderr
            # GitPython's exception quotes the command line, credentials and all.
            raise DocshellError(_explain(url, ref, said)) from None
        commit = self.tip()
        if not commit:
            raise DocshellError(f"ref = {ref!r} names no commit in {shown(url)}. Name a branch.")
        return commit

    def files(self, commit: str, place: str, root: str) -> SourceFiles:
        listing = Listing(place)
        sizes = {}
        try:
            tree = self._git.ls_tree("-rlz", "--full-tree", commit, stdout_as_string=False)
            for entry in tree.decode(errors="surrogateescape").split("\0")[:-1]:
                details, _, name = entry.partition("\t")
                mode, _, blob, size = details.split()
                listing.notice_vault(name, root)
                if is_skipped(posixpath.dirname(name), root) or not listing.accepts(name):
                    continue
                if mode == _SUBMODULE:
                    listing.left_out[name] = "git submodule"
                elif mode == _LINK:
                    target = self._blob(blob, int(size)).decode(errors="replace")
                    listing.links[name] = posixpath.normpath(posixpath.join(name, "..", target))
                else:
                    listing.add(name, blob)
                    sizes[name] = int(size)
        except (GitCommandError, OSError, ValueError) as error:
            self._damaged = True
            raise DocshellError(f"Cannot list the clone of {place}. Sync again.") from error
        return listing.files(
            lambda name: self._blob(listing.stamps[name], sizes[name]), root, commit
        )

    def close(self) -> None:
        self._git.clear_cache()
        if self._damaged:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _fetch(self, url: str, ref: str) -> None:
        if not (self._folder / "HEAD").exists():
            self._git.init("--template=")
            self._git.config("core.bare", "true")
        self._git(c=_OPTIONS).fetch(
            *("--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules"),
            *("--no-write-fetch-head", "--", url, f"+{ref}:{_TIP}"),
            kill_after_timeout=FETCH_SECONDS,
        )

    def _is_whole(self) -> bool:
        status, _, _ = self._git.fsck(
            "--connectivity-only", with_exceptions=False, with_extended_output=True
        )
        return status == 0

    def _blob(self, blob: str, size: int) -> bytes:
        check_size(size)
        try:
            data = self._git.get_object_data(blob)[3]
        except (OSError, ValueError):
            data = None
        if data is None or len(data) != size:
            self._damaged = True
            raise OSError("the clone is damaged; the next sync makes a new one")
        return data


def _explain(url: str, ref: str, stderr: str) -> str:
    text = shown(stderr.strip().removeprefix("stderr: '").removesuffix("'"))
    lines = [line.removeprefix("fatal: ").strip(" .\r") for line in text.split("\n")]
    said = next((line for line in lines if line and not line.lower().startswith("warning:")), "")
    if text.startswith("Timeout:"):
        said = f"no end after {FETCH_SECONDS:g} s"
    if re.search("couldn't find remote ref|not our ref|unadvertised object", text):
        return (
            f"{shown(url)} has no {ref!r}. Set ref to a branch, a tag or a full commit id."
            if ref != "HEAD"
            else f"{shown(url)} has no default branch. Push a commit, or set ref."
        )
    if re.search("could not read (Username|Password)|Authentication failed|denied|: 40[13]", text):
        said = "it is private or does not exist"
        fix = "Check the URL, and give git credentials: `git ls-remote URL` must work unprompted."
        if url.startswith("http") and not url.endswith(".git"):
            fix += " For a website, give its login as https://USER:PASSWORD@HOST/..."
    elif browsed := re.match(r"(https?://.+?)(?:/-)?/(?:tree|blob)/([^/]+)/?(.*)", shown(url)):
        fix = 'Set location = "{}", ref = "{}" and root = "{}".'.format(*browsed.groups())
    elif re.search("not found|not valid|is this a git repo", text) and url.startswith("http"):
        fix = "Check the URL. For a website, leave out ref."
    elif Path(url).is_dir():
        fix = "With ref, location must be the top of a repository. Remove ref, or set root."
    else:
        fix = "Check the URL and the connection."
    return f"Cannot fetch {shown(url)}: {said[:200]}. {fix}"
