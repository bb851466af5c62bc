"""A regular expression as a tree, whichever dialect it was written in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Char:
    char: str
    fold: bool = False


@dataclass(frozen=True)
class Class:
    members: str
    """Ranges and properties, as both engines read them between brackets."""
    negated: bool = False
    fold: bool = False


@dataclass(frozen=True)
class Series:
    items: tuple["Node", ...]


@dataclass(frozen=True)
class Choice:
    items: tuple["Node", ...]


@dataclass(frozen=True)
class Repeat:
    item: "Node"
    least: int
    most: int | None
    manner: str = ""
    """Empty if greedy, "?" if lazy and "+" if possessive."""


@dataclass(frozen=True)
class Group:
    item: "Node"
    opening: str
    """As in Perl: "(", "(?P<name>", "(?>" or a look-around."""


@dataclass(frozen=True)
class Assertion:
    """Matches no text. RE2 knows only `START` and `END`."""

    source: str


@dataclass(frozen=True)
class Backreference:
    group: int
    fold: bool = False


Node = Char | Class | Series | Choice | Repeat | Group | Assertion | Backreference

WORD = r"\p{L}\p{M}\p{Nd}\p{Nl}_"
SPACE = r"\t-\r\p{Z}"
ANY = Class(r"\n", negated=True)
EVERYTHING = Class("\\x00-\U0010ffff")
NOTHING = Class(EVERYTHING.members, negated=True)
START, END = Assertion("^"), Assertion("$")
EDGE_START, EDGE_END = Assertion(r"\A"), Assertion(r"(?=\n?\Z)")
BOUNDARY, INSIDE = Assertion(r"\b"), Assertion(r"\B")
WORD_START, WORD_END = Assertion(r"\m"), Assertion(r"\M")
NO_WORD_BEFORE, NO_WORD_AFTER = Assertion(r"(?<!\w)"), Assertion(r"(?!\w)")


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Series | Choice):
        return node.items
    return (node.item,) if isinstance(node, Repeat | Group) else ()


def walk(node: Node) -> list[Node]:
    nodes = [node]
    for each in nodes:
        nodes += children(each)
    return nodes


def size(node: Node) -> int:
    """Characters and classes, with counted repeats written out."""
    inner = sum(map(size, children(node))) or 1
    return inner * turns(node)


def turns(node: Node) -> int:
    """How often a node's content is written out."""
    return max(node.least, node.most or 1, 1) if isinstance(node, Repeat) else 1


def captures(opening: str) -> bool:
    return opening == "(" or opening.startswith("(?P")
