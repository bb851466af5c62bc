"""The prompts: the Markdown files beside this one, or what the owner puts in their place."""

from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from string import Template

from agent.errors import ChatError
from agent.settings import PromptSettings

BUILT_IN = "built-in"
MAX_CHARS = 50_000
RELIED_ON = {"question": "\n</passages>", "guardrail": "on_topic"}
"""Code looks for these: where the passages end, and the key of the topic check's verdict."""


def prompt(name: str) -> Template:
    """The built-in one."""
    return Template((files(__name__) / f"{name}.md").read_text(encoding="utf-8"))


def names() -> list[str]:
    return sorted(f.name[:-3] for f in files(__name__).iterdir() if f.name.endswith(".md"))


@dataclass(frozen=True)
class OwnPrompt:
    text: str
    origin: str


@dataclass(frozen=True)
class Prompts:
    own: dict[str, OwnPrompt] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Template:
        return Template(self.own[name].text) if name in self.own else prompt(name)

    @property
    def origins(self) -> dict[str, str]:
        return dict.fromkeys(names(), BUILT_IN) | {n: own.origin for n, own in self.own.items()}


def load_prompts(settings: PromptSettings) -> Prompts:
    """Blocks while the hub is asked. Raises ChatError for a prompt that would not work."""
    own = _in_folder(settings.folder) if settings.folder else {}
    for name, address in settings.hub.items():
        _check_name(name, "[prompts] hub")
        if name in own:
            raise ChatError(f"The prompt {name} is in [prompts] folder and hub. Remove one.")
        from agent.prompts.hub import pull  # LangSmith's client is slow to import.

        own[name] = OwnPrompt(*pull(address))
    for name, each in own.items():
        if fault := _fault(name, each.text):
            raise ChatError(f"The prompt {name} ({each.origin}) {fault}")
    return Prompts(own)


def _in_folder(folder: Path) -> dict[str, OwnPrompt]:
    own = {}
    try:
        for file in sorted(folder.iterdir()):
            is_prompt = file.suffix.lower() == ".md" or file.stem in names()
            if is_prompt and file.stem.lower() != "readme" and not file.name.startswith("."):
                _check_name(file.name.removesuffix(".md"), str(file))
                own[file.stem] = OwnPrompt(file.read_text("utf-8-sig"), f"file:{file.name}")
    except OSError as error:
        raise ChatError(
            f"Cannot read {error.filename}: {error.strerror}. Correct [prompts] folder."
        ) from None
    except UnicodeDecodeError:
        raise ChatError(f"{file} is not UTF-8. Save it as UTF-8.") from None
    return own


def _check_name(name: str, place: str) -> None:
    if name not in names():
        raise ChatError(
            f"{place}: there is no prompt {name}. Choose from {', '.join(names())}; "
            "a file's name ends in .md."
        )


def _fault(name: str, text: str) -> str | None:
    template, needed = Template(text), prompt(name).get_identifiers()
    if not text.strip() or len(text) > MAX_CHARS:
        return f"has {len(text.strip()):,} characters. It may have 1 to {MAX_CHARS:,}."
    if not template.is_valid():
        return "has a $ that begins no placeholder. Write $$ for a dollar sign."
    used, listed = template.get_identifiers(), ", ".join(needed) or "none"
    if unknown := [one for one in used if one not in needed]:
        return f"has the unknown placeholder {unknown[0]}. Its placeholders: {listed}."
    if missing := [one for one in needed if one not in used]:
        return f"lacks the placeholder {missing[0]}. Its placeholders: {listed}."
    if (kept := RELIED_ON.get(name, "")) not in text:
        return f"must keep {kept!r}, which docshell looks for."
    return None
