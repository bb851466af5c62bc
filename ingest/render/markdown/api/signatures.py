"""How a Python object is declared, as its source writes it."""

import re
from typing import NamedTuple

from griffe import Attribute, Class, Function, Object, Parameter, ParameterKind

from ingest.render.markdown.api.objects import Objects
from ingest.values import clean

KEYWORDS = ("abstractmethod", "async", "classmethod", "staticmethod", "property")
STARS = {ParameterKind.var_positional: "*", ParameterKind.var_keyword: "**"}
MAX_VALUE = 200
BRACKETS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|.""")


class Call(NamedTuple):
    parameters: list[Parameter]
    returns: object = None
    overloads: tuple["Call", ...] = ()


def call(member: Object, objects: Objects) -> Call | None:
    """How a function or a class is called, if the source tells."""
    if isinstance(member, Function):
        overloads = [Call(_unbound(each), each.returns) for each in member.overloads or ()]
        return Call(_unbound(member), member.returns, tuple(overloads))
    for owner in objects.lineage(member) if isinstance(member, Class) else ():
        if isinstance(init := owner.members.get("__init__"), Function):
            overloads = [Call(_unbound(each)) for each in init.overloads or ()]
            return Call(_unbound(init), None, tuple(overloads))
        if "dataclass" in owner.labels:
            fields = {
                each.name: Parameter(each.name, annotation=each.annotation, default=each.value)
                for base in reversed(objects.lineage(owner))
                for each in base.members.values()
                if isinstance(each, Attribute) and each.annotation
                if "instance-attribute" in each.labels
            }
            return Call(list(fields.values()))
    return None


def signatures(
    member: Object,
    name: str,
    objects: Objects,
    *,
    keywords: bool = True,
    implementation: bool = False,
    types: bool = True,
) -> list[str]:
    """One for each overload, and with `implementation` one more for what stands under them."""
    words = ["class"] if member.is_class else [word for word in KEYWORDS if word in member.labels]
    lead = " ".join([*words * keywords, name])
    if own := call(member, objects):
        found = [lead + _written(each, True) for each in own.overloads]
        found += [lead + _written(own, types)] * (implementation or not found)
        found = [each.removesuffix("()" * (member.is_class and keywords)) for each in found]
    elif isinstance(member, Attribute):
        annotation = f": {member.annotation}" if member.annotation else ""
        value = str(member.value or "")
        # What `__init__` assigns is no default.
        is_shown = (
            member.labels & {"class-attribute", "module-attribute"} and len(value) < MAX_VALUE
        )
        found = [lead + annotation + (f" = {value}" if value and is_shown else "")]
    else:
        found = [lead]
    return list(map(clean, found))


def wrapped(signature: str, width: int) -> str:
    """Laid out as Black would, apart from the insides of a long parameter."""
    tokens = [
        f'"{token[1:-1]}"' if len(token) > 1 and '"' not in token else token
        for token in TOKEN.findall(signature)
    ]
    if len("".join(tokens)) < width or "(" not in tokens:
        return "".join(tokens)
    start = end = tokens.index("(") + 1
    parts, depth = [""], 0
    while end < len(tokens) and (depth := depth + BRACKETS.get(tokens[end], 0)) >= 0:
        parts[-1] += tokens[end]
        parts += [""] * (tokens[end] == "," and not depth)
        end += 1
    if not parts[0]:
        return "".join(tokens)
    lines = ["".join(parts)]
    if len(lines[0]) + 4 > width:
        parts[-1] += "," * (not any(part.lstrip().startswith("*") for part in parts))
        lines = [part.strip() for part in parts]
    return "\n    ".join(["".join(tokens[:start]), *lines]) + "\n" + "".join(tokens[end:])


def _unbound(function: Function) -> list[Parameter]:
    """Without `self` or `cls`."""
    parameters = list(function.parameters)
    is_method = function.parent and function.parent.is_class
    is_bound = is_method and "staticmethod" not in function.labels
    return (
        parameters[1:]
        if is_bound and parameters and parameters[0].kind not in STARS
        else parameters
    )


def _written(call: Call, types: bool) -> str:
    written: list[str] = []
    last = None
    for each in call.parameters:
        if last is ParameterKind.positional_only and each.kind is not last:
            written.append("/")
        if each.kind is ParameterKind.keyword_only and last not in (each.kind, *STARS):
            written.append("*")
        text = (STARS.get(each.kind, "") if each.kind else "") + each.name
        annotation = types and each.annotation
        text += f": {annotation}" if annotation else ""
        if each.default is not None and each.kind not in STARS:
            text += f" = {each.default}" if annotation else f"={each.default}"
        written.append(text)
        last = each.kind
    written += ["/"] * (last is ParameterKind.positional_only)
    return f"({', '.join(written)})" + (f" -> {call.returns}" if types and call.returns else "")
