"""Question files: JSON Lines of our own shape, or SQuAD."""

import json
import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError

from evals.squad import is_squad, unpack
from store.errors import DocshellError

SPACE = re.compile(r"\s*")

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[
    tuple[Text, ...],
    BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [] if v in ("", None) else [v]),
]


class Question(BaseModel, frozen=True, coerce_numbers_to_str=True):
    id: str
    text: Text = Field(alias="question")
    gold: Texts = ()
    """The pages that answer it. Any one of them is a hit."""
    answers: Texts = Field((), alias="answer")
    kind: Literal["answerable", "unanswerable", "off-topic"] = "answerable"


@dataclass(frozen=True)
class QuestionSet:
    name: str
    questions: tuple[Question, ...]
    pages: Mapping[str, str] = field(default_factory=dict)
    """The docs that came in the file, as SQuAD's do."""

    def sample(self, size: int | None) -> "QuestionSet":
        """The same `size` questions on every run, drawn from the whole file."""
        if size is None or size >= len(self.questions):
            return self
        places = sorted(random.Random(0).sample(range(len(self.questions)), size))
        return replace(self, questions=tuple(self.questions[n] for n in places))


def read_questions(path: Path) -> QuestionSet:
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise DocshellError(f"Cannot read the questions at {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise DocshellError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    records = list(parse(path, text))
    pages: dict[str, str] = {}
    if records and is_squad(records[0][1]):
        pages, unpacked = unpack(path, [record for _, record in records])
        records = [(f"question {n}", record) for n, record in enumerate(unpacked, 1)]
    if not records:
        raise DocshellError(f"{path} holds no questions.")
    questions = (
        question(f"{path}, {place}", str(n), record) for n, (place, record) in enumerate(records, 1)
    )
    return QuestionSet(path.stem, tuple(questions), pages)


def parse(path: Path, text: str) -> Iterator[tuple[str, Any]]:
    """Each JSON value with its place. A value may span lines, and a list stands for its items."""
    decoder = json.JSONDecoder()
    line, counted, end = 1, 0, 0
    while (start := SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise DocshellError(f"{path}, line {line}: not JSON ({error}).") from error
        if isinstance(value, list):
            yield from ((f"item {n}", item) for n, item in enumerate(value, 1))
        else:
            yield f"line {line}", value


def question(place: str, number: str, record: Any) -> Question:
    if not isinstance(record, dict):
        raise DocshellError(f'{place}: expected an object with "question" and "gold".')
    record = {key: value for key, value in record.items() if value is not None}
    if record.get("gold") == [] and not record.get("answer"):
        record.setdefault("kind", "unanswerable")
    try:
        parsed = Question.model_validate({"id": number, **record})
    except ValidationError as error:
        first = error.errors()[0]
        raise DocshellError(f'{place}: "{first["loc"][0]}": {first["msg"]}.') from error
    if parsed.kind == "answerable" and not (parsed.gold or parsed.answers):
        raise DocshellError(
            f'{place}: give "gold" (a list of pages) or "answer",'
            ' or set "kind" to "unanswerable" or "off-topic".'
        )
    if parsed.kind != "answerable" and (parsed.gold or parsed.answers):
        raise DocshellError(f'{place}: an {parsed.kind} question has no "gold" or "answer".')
    return parsed
