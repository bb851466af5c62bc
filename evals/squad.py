"""SQuAD files, which carry their own docs: each paragraph becomes a page."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from store.errors import DocshellError

Record = dict[str, Any]


def is_squad(record: Any) -> bool:
    """True for the nested original, and for the flat rows that Hugging Face exports."""
    if not isinstance(record, dict) or "gold" in record:
        return False
    return "data" in record or {"context", "answers"} <= record.keys()


def unpack(path: Path, records: Sequence[Record]) -> tuple[dict[str, str], list[Record]]:
    """The pages by relative path, and the questions in our own shape."""
    folders: dict[str, dict[str, str]] = {}
    questions = []
    try:
        for title, context, asked in paragraphs(records):
            # JSQuAD opens each paragraph with its title and a separator for BERT.
            text = f"# {title}\n\n{context.removeprefix(f'{title} [SEP] ').strip()}\n"
            # Lower case, because some file systems do not tell two titles apart by case.
            name = re.sub(r"\W+", "-", title.lower()).strip("-_")[:50] or "untitled"
            folder = folders.setdefault(name, {})
            page = folder.setdefault(text, f"{name}/{len(folder) + 1:03}.md")
            questions += [convert(one, page) for one in asked]
    except (AttributeError, KeyError, TypeError) as error:
        raise DocshellError(
            f"{path} is not valid SQuAD ({error!r}). It needs data > paragraphs > context and qas."
        ) from error
    return {page: text for pages in folders.values() for text, page in pages.items()}, questions


def paragraphs(records: Sequence[Record]) -> Iterator[tuple[str, str, list[Record]]]:
    for record in records:
        flat = {**record, "paragraphs": [{**record, "qas": [record]}]}
        for article in record.get("data", [flat]):
            title = " ".join((article.get("title") or "Untitled").split())
            for paragraph in article["paragraphs"]:
                yield title, paragraph["context"], paragraph["qas"]


def convert(asked: Record, page: str) -> Record:
    given = asked["answers"]
    texts = given["text"] if isinstance(given, dict) else [answer["text"] for answer in given]
    answers = [] if asked.get("is_impossible") else [t for t in dict.fromkeys(texts) if t != ""]
    return {
        "id": asked.get("id"),
        "question": asked["question"],
        "answer": answers,
        "gold": [page] if answers else [],
    }
