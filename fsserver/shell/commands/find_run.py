"""The state of one run of find: the entry that it is at, and what its actions have asked for."""

from collections.abc import Callable

from fsserver.shell import limits
from fsserver.shell.commands.xargs import filled
from fsserver.shell.core.entries import entries_of
from fsserver.shell.core.process import PART, Output, Process, collect, too_much

Test = Callable[[], object]
"""Whether the current entry passes."""


class Quit(Exception):
    """Ends the walk at once."""


class FindRun:
    def __init__(self, process: Process) -> None:
        self.process, self.entries = process, entries_of(process.call.view)
        self.regex_type, self.depth_first = "emacs", False
        self.depths = {"-mindepth": 0, "-maxdepth": 2**40}
        self.batches: list[tuple[list[str], list[str]]] = []
        """Each `-exec ... +`, and the paths that it has gathered."""
        self._gathered = 0
        self.printed = bytearray()
        self.root = self.place = self._pruned_to = 0
        self.typed = self.path = self.name = ""

    def walk(self, typed: str, root: int, test: Test) -> Output:
        """Tests each entry under a root. The last of the output stays in `printed`."""
        entries, self.root, self.typed, self._pruned_to = self.entries, root, typed, 0
        depths = entries.depths[root : entries.ends[root]] - entries.depths[root]
        wanted = (depths >= self.depths["-mindepth"]) & (depths <= self.depths["-maxdepth"])
        places = (wanted.nonzero()[0] + root).tolist()
        if self.depth_first:
            places = entries.depth_first(places)
        root_name = typed.rstrip("/").rpartition("/")[2] or "/"
        for n, path in zip(places, entries.shown(places, root, typed), strict=True):
            if n >= self._pruned_to:
                self.process.call.time_left()
                self.place, self.path = n, path
                self.name = root_name if n == root else entries.names[n]
                test()
            if len(self.printed) > PART:
                yield bytes(self.printed)
                self.printed.clear()

    @property
    def is_folder(self) -> bool:
        return bool(self.entries.pages.item(self.place) < 0)

    @property
    def size(self) -> int:
        return int(self.entries.sizes.item(self.place))

    def print(self, data: bytes) -> bool:
        self.printed += data
        if len(self.printed) > limits.COLLECTED_BYTES:
            raise too_much()
        return True

    def gather(self, paths: list[str]) -> bool:
        paths.append(self.path)
        self._gathered += len(self.path)
        if self._gathered > limits.COLLECTED_BYTES:
            raise too_much()
        return True

    def prune(self) -> bool:
        if not self.depth_first:
            self._pruned_to = self.entries.ends[self.place]
        return True

    def quit(self) -> None:
        raise Quit

    def execute(self, argv: list[str], in_folder: bool) -> bool:
        folder, path = None, self.path
        if in_folder:
            folder, _, name = self.entries.paths[self.place].rpartition("/")
            folder, path = folder or "/", "./" + name
        child = self.process.child(filled(argv, "{}", path), folder)
        child.stopped = False
        self.print(collect(child.execute(child)))
        return child.status == 0
