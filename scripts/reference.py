"""Write the manual's reference tables from the code: `python -m scripts.reference`.

Each stands between a comment that names it and `<!-- end -->`. The last cell of a route's row is
written by hand and kept.
"""

import ast
import inspect
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, get_args, get_origin

import typer
from pydantic import BaseModel

from docshell.cli.main import command_line
from docshell.config.loading import Config, load_config
from docshell.server.app import build_app

DOCS = Path(__file__).parents[1] / "docs"
MADE = re.compile(r"(<!-- made from the code: (.+?) -->\n)(.*?)(?=<!-- end -->)", re.DOTALL)
SHARED = ("--as", "--json")
"""Options that the page explains once, at its top."""


def pages(openapi: dict[str, Any]) -> dict[Path, str]:
    """Each reference page as it should be."""
    commands = "\n\n".join(_commands(typer.main.get_command(command_line())))
    routes = _routes(openapi, (DOCS / "http.md").read_text())
    return {
        DOCS / name: _filled(DOCS / name, parts)
        for name, parts in [
            ("configuration.md", dict(_config_tables())),
            ("commands.md", {"commands": commands}),
            ("http.md", {"routes": routes}),
        ]
    }


def _filled(page: Path, parts: dict[str, str]) -> str:
    text = page.read_text()
    if odd := parts.keys() ^ {found[2] for found in MADE.finditer(text)}:
        raise ValueError(f"Add or remove the section for {sorted(odd)} in {page.name}.")
    return MADE.sub(lambda found: f"{found[1]}\n{parts[found[2]]}\n\n", text)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    first, *rest = (f"| {' | '.join(row)} |" for row in [header, *rows])
    return "\n".join([first, "|---" * len(header) + "|", *rest])


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _config_tables() -> Iterator[tuple[str, str]]:
    for name, field in Config.model_fields.items():
        if name != "access":  # Its keys are the user's own paths.
            model: Any = next(iter(get_args(field.annotation)), field.annotation)
            yield name, _table(["Key", "Default", "Meaning"], _keys(model))


def _keys(model: type[BaseModel]) -> Iterator[list[str]]:
    definition: Any = ast.parse(inspect.getsource(model)).body[0]
    docstrings = {
        ast.unparse(key.target): " ".join(ast.literal_eval(after.value).split())
        for key, after in pairwise(definition.body)
        if isinstance(key, ast.AnnAssign) and isinstance(after, ast.Expr)
    }
    for name, field in model.model_fields.items():
        if name not in docstrings:
            raise ValueError(f"Give {model.__name__}.{name} a docstring.")
        meaning = docstrings[name]
        for form in (field.annotation, *get_args(field.annotation)):
            if get_origin(form) is Literal:
                meaning += f" One of {_code(get_args(form))}."
        for bound in field.metadata:
            if getattr(bound, "ge", 0) > 1:
                meaning += f" At least {bound.ge:,}."
            if hasattr(bound, "le"):
                meaning += f" At most {bound.le:,}."
        if field.is_required():
            default = "required"
        else:
            default = (
                "" if field.default in (None, "", (), {}) else f"`{json.dumps(field.default)}`"
            )
        yield [f"`{name}`", default, meaning]


def _commands(group: Any, above: str = "") -> Iterator[str]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, f"{above}{name} ")
            continue
        usage, items = f"docshell {above}{name}", []
        for each in command.params:
            flag = each.opts[0]
            value = each.metavar or flag.lstrip("-").upper()
            if each.param_type_name == "argument":
                usage += f" {value}" if each.required else f" [{value}]"
            elif flag != "--config":
                shown = flag if each.is_flag else f"{flag} {value}"
                if flag in SHARED:
                    usage += f" [{shown}]"
                else:
                    default = f" Default: {each.default}" if each.default else ""
                    items.append(f"- `{shown}`: {each.help}{default}")
        yield f"## {above}{name}\n\n`{usage}`: {command.help}"
        if items:
            yield "\n".join(items)


def _routes(openapi: dict[str, Any], page: str) -> str:
    operations = {
        f"{method.upper()} {path}": operation
        for path, methods in openapi["paths"].items()
        for method, operation in methods.items()
    }
    written = dict(re.findall(r"^\| `([A-Z]+ /\S*)` \|.*\| (.+) \|$", page, re.MULTILINE))
    if odd := operations.keys() ^ written.keys():
        raise ValueError(f"Add or remove the row for {sorted(odd)} in http.md.")

    def fields(message: dict[str, Any]) -> dict[str, bool]:
        """Whether each is required."""
        schema = message.get("content", {}).get("application/json", {}).get("schema", {})
        schema = openapi["components"]["schemas"].get(schema.get("$ref", "").split("/")[-1], {})
        return {name: name in schema.get("required", ()) for name in schema.get("properties", ())}

    rows = []
    for route, does in written.items():
        operation = operations[route]
        takes = fields(operation.get("requestBody", {})) | {
            each["name"]: each["required"]
            for each in operation.get("parameters", ())
            if each["in"] == "query"
        }
        marked = (name if required else f"{name}?" for name, required in takes.items())
        rows.append([f"`{route}`", _code(marked), does])
    return _table(["Route", "Takes", "Does"], rows)


def main() -> None:
    with TemporaryDirectory() as folder:
        file = Path(folder, "docshell.toml")
        file.touch()
        openapi = build_app(load_config(file), sync=False).openapi()
    for page, text in pages(openapi).items():
        page.write_text(text)


if __name__ == "__main__":
    main()
