"""Questions that the owner has picked for `docshell eval`. Each goes when its conversation does."""

import json
import time
from typing import Any

from agent.answer import Answer
from agent.chat.questions import Questions
from agent.errors import ChatError
from docshell.insights.asked.turns import cited_pages
from evals.questions import question


async def save(questions: Questions, id: str, edited: dict[str, Any] | None) -> dict[str, Any]:
    """Without `edited`, it expects the outcome that the question had. Raises DocshellError."""
    rows = await questions.read(
        "SELECT t.answer, q.status, q.weak FROM docshell_turns AS t"
        " JOIN docshell_questions AS q ON q.turn = t.id WHERE t.id = ?",
        id,
    )
    if not rows:
        raise ChatError("No such answer. It may have expired or been deleted.", 404)
    given = _expected(*rows[0]) if edited is None else edited
    # The eval's own reader checks it, so that the file is sure to load.
    checked = question("This question", id, given | {"id": id})
    record = {key: v for key, v in checked.model_dump(mode="json", by_alias=True).items() if v}
    await questions.write(
        "INSERT INTO docshell_evals SELECT id, ?, ? FROM docshell_turns WHERE id = ?"
        " ON CONFLICT (turn) DO UPDATE SET record = excluded.record",
        *(time.time(), json.dumps(record, ensure_ascii=False), id),
    )
    return record


async def remove(questions: Questions, id: str) -> None:
    await questions.write("DELETE FROM docshell_evals WHERE turn = ?", id)


async def lines(questions: Questions) -> list[str]:
    """A JSON object for each, in the order in which they were picked."""
    rows = await questions.read("SELECT record FROM docshell_evals ORDER BY at, turn")
    return [record for (record,) in rows]


def _expected(record: str, status: str, weak: int) -> dict[str, Any]:
    """The model's answer is no reference: nobody has checked it, and it may be restricted."""
    answer = Answer.load(json.loads(record))
    if status in ("refused", "small_talk"):
        return {"question": answer.question, "kind": "off-topic"}
    found = status != "not_found" and not (status == "passages" and weak)
    return {"question": answer.question, "gold": cited_pages(answer) if found else []}
