"""Rewrites a pattern's tree, and spells it for RE2 and for the `regex` module."""

from dataclasses import replace

from fsserver.shell.globs import literal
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


def coarsened(node: s.Node) -> s.Node:
    """With any character in the place of each Unicode class."""
    if isinstance(node, s.Series | s.Choice):
        return replace(node, items=tuple(map(coarsened, node.items)))
    if isinstance(node, s.Repeat | s.Group):
        return replace(node, item=coarsened(node.item))
    return s.ANY if properties(node) else node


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


def source_of(node: s.Node, full: bool) -> str:
    """The pattern for `regex` if `full`, else for RE2."""
    known = full or re2_knows(node)
    match node:
        case s.Char(char, fold):
            return f"(?i:{literal(char)})" if fold else literal(char)
        case s.Class(members, negated, fold):
            source = f"[{'^' * negated}{members}]"
            return f"(?i:{source})" if fold else source
        case s.Series(items):
            return "".join(source_of(item, full) for item in items)
        case s.Choice(items):
            sources = [source_of(item, full) for item in items]
            return f"(?:{'|'.join(sources)})" if items else source_of(s.NOTHING, full)
        case s.Repeat(item, least, most, manner):
            count = f"{{{least},{'' if most is None else most}}}{manner}"
            return f"(?:{source_of(item, full)}){count if known else '+' if least else '*'}"
        case s.Group(item, opening):
            if not full and s.is_lookaround(node):
                return ""
            return f"{opening if full else '(?:'}{source_of(item, full)})"
        case s.Assertion(source):
            return source if known else ""
        case s.Backreference(group, fold):
            return f"(?{'i' * fold}:\\g<{group}>)" if full else ".*"
