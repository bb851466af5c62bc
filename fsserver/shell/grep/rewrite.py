"""Rewrites a pattern's tree, and spells it for RE2 and for the `regex` module."""

from fsserver.shell.core.globs import literal
from fsserver.shell.grep import syntax as s

RE2_REPEAT = 1000


def trimmed(node: s.Node) -> s.Node:
    """Without optional ends, which never decide whether a line matches: `.{0,80}x.*` is `x`."""
    items = list(node.items) if isinstance(node, s.Series) else [node]
    for end in (0, -1):
        while items and isinstance(edge := items[end], s.Repeat) and edge.manner != "+":
            if edge.least:
                items[end] = s.Repeat(edge.item, edge.least, edge.least)
                break
            del items[end]
    return s.Series(tuple(items))


def properties(node: s.Node) -> int:
    own = isinstance(node, s.Class) and "{" in node.members
    return (own + sum(map(properties, s.children(node)))) * s.turns(node)


def re2_knows(node: s.Node) -> bool:
    match node:
        case s.Assertion():
            return node in (s.START, s.END)
        case s.Group(_, opening):
            return s.captures(opening)
        case s.Repeat(_, _, _, manner):
            return manner != "+" and _turns(node) <= RE2_REPEAT
    return not isinstance(node, s.Backreference)


def _turns(node: s.Node) -> int:
    inner = max(map(_turns, s.children(node)), default=1)
    return inner * s.turns(node)


def source_of(node: s.Node, full: bool, coarse: bool = False) -> str:
    """The pattern for `regex` if `full`, else for RE2. `coarse` puts a dot for a Unicode class."""
    known = full or re2_knows(node)
    inner = [source_of(child, full, coarse) for child in s.children(node)]
    match node:
        case s.Char(char, fold):
            return f"(?i:{literal(char)})" if fold else literal(char)
        case s.Class(members, negated, fold):
            source = "." if coarse and properties(node) else f"[{'^' * negated}{members}]"
            return f"(?i:{source})" if fold else source
        case s.Series():
            return "".join(inner)
        case s.Choice():
            return f"(?:{'|'.join(inner)})" if inner else source_of(s.NOTHING, full)
        case s.Repeat(_, least, most, manner):
            count = f"{{{least},{'' if most is None else most}}}{manner}"
            return f"(?:{inner[0]}){count if known else '+' if least else '*'}"
        case s.Group(_, opening) if full:
            return f"{opening}{inner[0]})"
        case s.Group(_, opening):
            is_lookaround = opening[-1] in "=!"
            return "" if is_lookaround else f"(?:{inner[0]})"
        case s.Assertion(source):
            return source if known else ""
        case s.Backreference(group, fold):
            return f"(?{'i' * fold}:\\g<{group}>)" if full else ".*"
