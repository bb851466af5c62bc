"""The answer when no model gives one: the best passages, cited, under a plain notice."""

import re

from agent.answer import Answer
from agent.grounding.citations import Citations, hit_lines, target
from agent.turn import Turn

NO_MODEL = (
    "No model wrote this answer, because none is set. To add one, set OPENAI_API_KEY or "
    "OPENROUTER_API_KEY, or list it under [[models]] in docshell.toml."
)
COUNT = 4
MAX_QUERY = 500


async def passages(turn: Turn, notice: str) -> Answer:
    query = turn.question[:MAX_QUERY]
    turn.restart("fallback")
    step = turn.step("search", query)
    receipt = await turn.docs.search(query, "/", COUNT)
    step["revision"] = turn.revision = receipt["revision"]
    parts = ["These passages match best:" if receipt["results"] else "No passage matches."]
    for hit in receipt["results"]:
        run = hit_lines(hit)
        turn.read.append(run)
        title = re.sub(r"[\\\[\]*_`<|]", r"\\\g<0>", hit["title"][:120])
        quoted = "\n".join(f"> {line}".rstrip() for line in hit["content"].strip("\n").split("\n"))
        parts += [f"**[{title}]({target(run['file'], run['first'], run['last'])})**", quoted]
    draft = "\n\n".join(parts)
    citations = Citations(turn.docs, turn.read)
    text = f"{notice}\n\n{await citations.feed(draft, last=True)}"
    turn.say(text)
    return turn.answer(
        text, draft, notice=notice, citations=citations.valid, citations_removed=citations.removed
    )
