"""Reading `docshell.toml`: whole, or as far as a mistake in it allows."""

import re
import tomllib
from collections import defaultdict
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from store.errors import DocshellError

NAME = "docshell.toml"
BEFORE_TABLE = re.compile(r"^(?=[ \t]*\[)", re.MULTILINE)
BEFORE_KEY = re.compile(r"^(?=[^#\n]*=)", re.MULTILINE)
TABLE_NAME = re.compile(r"\s*\[+\s*([\w-]+)")

Tables = dict[str, Any]


def read_tables(file: Path) -> Tables:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise DocshellError(f"No config at {file}. `docshell init` writes one.") from None
    except UnicodeDecodeError:
        raise DocshellError(f"{file} is not UTF-8. Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise DocshellError(f"Cannot read {file}: {error}. Correct the file.") from None


def sound_tables(file: Path, model: type[BaseModel]) -> tuple[Tables, set[str]]:
    """The tables that are valid by themselves, and the names of the others.

    Each access rule stands by itself, so that no mistake elsewhere keeps it from hiding pages.
    """
    texts: dict[str, str] = defaultdict(str)
    with suppress(OSError):
        for section in BEFORE_TABLE.split(file.read_text("utf-8-sig", errors="replace")):
            if named := TABLE_NAME.match(section):
                texts[named[1]] += section
    rules = BEFORE_KEY.split(texts.pop("access", ""))
    tables: Tables = {}
    for text in texts.values():
        tables |= _valid(text, model)
    for text in rules:
        # A rule may span lines, and a stray line may follow it.
        for lines in accumulate(text.splitlines(keepends=True)):
            if rule := _valid(f"[access]\n{lines}", model).get("access"):
                tables["access"] = tables.get("access", {}) | rule
                break
    return tables, texts.keys() - tables.keys()


def _valid(text: str, model: type[BaseModel]) -> Tables:
    try:
        tables = tomllib.loads(text)
        model.model_validate(tables)
    except ValueError:
        return {}
    return tables
