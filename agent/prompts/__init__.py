"""The prompts, which are the Markdown files beside this one."""

from importlib.resources import files
from string import Template


def prompt(name: str) -> Template:
    return Template((files(__name__) / f"{name}.md").read_text(encoding="utf-8"))
