"""How a Python object is declared, as its source writes it."""

from collections.abc import Iterable

from griffe import Attribute, Class, Function, Object, Parameter, ParameterKind

from ingest.render.markdown.api.objects import Objects
from ingest.values import clean

KEYWORDS = ("abstractmethod", "async", "classmethod", "staticmethod", "property")
STARS = {ParameterKind.var_positional: "*", ParameterKind.var_keyword: "**"}
MAX_VALUE = 200


def signatures(member: Object, name: str, objects: Objects) -> list[str]:
    """One for each overload."""
    lead = "".join(f"{word} " for word in KEYWORDS if word in member.labels) + name
    if isinstance(member, Class):
        found = [f"class {name}{_constructor(member, objects)}"]
    elif isinstance(member, Function):
        found = [
            lead + _parameters(_unbound(each)) + (f" -> {each.returns}" if each.returns else "")
            for each in member.overloads or [member]
        ]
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


def _constructor(member: Class, objects: Objects) -> str:
    for owner in objects.lineage(member):
        if isinstance(init := owner.members.get("__init__"), Function):
            return _parameters(_unbound(init)).removesuffix("()")
        if "dataclass" in owner.labels:
            fields = {
                each.name: Parameter(each.name, annotation=each.annotation, default=each.value)
                for base in reversed(objects.lineage(owner))
                for each in base.members.values()
                if isinstance(each, Attribute) and each.annotation
                if "instance-attribute" in each.labels
            }
            return _parameters(fields.values())
    return ""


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


def _parameters(parameters: Iterable[Parameter]) -> str:
    written: list[str] = []
    last = None
    for each in parameters:
        if last is ParameterKind.positional_only and each.kind is not last:
            written.append("/")
        if each.kind is ParameterKind.keyword_only and last not in (each.kind, *STARS):
            written.append("*")
        text = (STARS.get(each.kind, "") if each.kind else "") + each.name
        text += f": {each.annotation}" if each.annotation else ""
        if each.default is not None and each.kind not in STARS:
            text += f" = {each.default}" if each.annotation else f"={each.default}"
        written.append(text)
        last = each.kind
    return f"({', '.join(written + ['/'] * (last is ParameterKind.positional_only))})"
