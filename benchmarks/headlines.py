"""Which figures the performance page shows, in each of its tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchmarks.results import Measured


@dataclass(frozen=True)
class Headline:
    benchmark: str
    name: str
    """A pattern for the figure's whole name."""
    docs: str = ".*"
    """The same, for its tree."""
    label: str = r"\g<0>"
    """What the page calls it. It may use the groups of `name`."""
    worst: bool = False
    """Only the match with the least speedup, or else the lowest share."""
    peer: str = ""
    """For a benchmark that names a system where others name a tree: the one that is the peer."""

    def among(self, results: Sequence[Measured]) -> list[Measured]:
        found = [
            replace(each, figure=replace(each.figure, name=match.expand(self.label)))
            for each in results
            if each.benchmark == self.benchmark and re.fullmatch(self.docs, each.figure.docs)
            if (match := re.fullmatch(self.name, each.figure.name))
        ]
        if self.peer:
            return self._paired(found)
        if self.worst and found:
            return [min(found, key=lambda each: each.figure.speedup or each.figure.value)]
        return found

    def _paired(self, found: Sequence[Measured]) -> list[Measured]:
        theirs = {e.figure.name: e.figure.value for e in found if e.figure.docs == self.peer}
        return [
            replace(e, figure=replace(f, docs="", peer=self.peer, peer_value=theirs.get(f.name)))
            for e in found
            if (f := e.figure).docs != self.peer
        ]


TABLES = {
    "answers": (
        Headline(
            "answers",
            "(Right|Right and cited|Wrong with no warning), not tuned on",
            label=r"\1, on Vite",
            peer="One-shot RAG",
        ),
        Headline(
            "answers",
            "Right|Right and cited|Wrong with no warning",
            label=r"\g<0>, on all four",
            peer="One-shot RAG",
        ),
        Headline(
            "claims", r"Flagged, of (\d+) rated 1 or 2", label=r"Caught, of \1 unfaithful answers"
        ),
        Headline(
            "claims", r"Flagged, of (\d+) changed values", label=r"Caught, of \1 wrong values"
        ),
        Headline(
            "claims", r"Flagged, of (\d+) reversed claims", label=r"Caught, of \1 reversed claims"
        ),
        Headline(
            "claims", r"Flagged, of (\d+) rated 4", label=r"False alarms, of \1 faithful answers"
        ),
    ),
    "search": (
        Headline("search", "Right page in the top five"),
        Headline("search", "Follow-ups, right page in the top five"),
        Headline("search", "Search, p50", "ray|aws"),
    ),
    "agent": (
        Headline("agent", "An answer at 1 s a model call, p50"),
        Headline("agent", "A turn with an instant model, p50"),
        Headline("agent", "50 conversations at once, all .*"),
        Headline("interfaces", "`docshell ask`, no server", "ray"),
    ),
    "shell": (
        Headline("shell", "HTTP, whole, geometric mean of (.*)", label=r"`grep -r`, mean of \1"),
        Headline("shell", "HTTP, whole: (.*)", label=r"`grep -r`, worst shape (\1)", worst=True),
        Headline("shell", "MCP: cat", label="`cat` over MCP, worst tree", worst=True),
    ),
    "sync": (
        Headline("sync", "First sync|Edit, saved to found", "ray"),
        Headline("sync", "Embedded for an edit.*", "ray"),
    ),
    "scale": (
        Headline("scale", ".* first answer"),
        Headline("scale", "(Search, p50|One-page edit, saved to found).*"),
        Headline("scale", "Resident, the server and its sync worker", label="Memory, with worker"),
    ),
    "fidelity": (
        *(
            Headline(
                "builds",
                f"From the {route} files: words",
                label=f"A build's words kept, from the {route} files, worst site",
                worst=True,
            )
            for route in ("built", "source")
        ),
        Headline("render", "Code blocks kept exactly", label=r"\g<0>, worst tree", worst=True),
        Headline("render", "Prose words kept", label=r"\g<0>, worst tree", worst=True),
        Headline("shell_fidelity", "Commands that differ from GNU.*", "langchain"),
        Headline("grouping", "Same questions found.*|Different questions merged.*", "held-out"),
    ),
}
