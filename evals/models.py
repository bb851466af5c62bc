"""The model calls that the evals make themselves: one-shot RAG, and the judge."""

import json
import re
import time
from importlib.resources import files

import httpx2
from langchain_core.messages import AIMessage

from agent.answer import Answer, Step
from agent.docs import Docs
from agent.errors import NoAnswer
from agent.grounding.citations import Citations
from agent.grounding.evidence import Evidence, current_pages
from agent.grounding.forms import as_links
from agent.grounding.links import LINK, destination
from agent.grounding.passages import shown
from agent.grounding.speech import declines
from agent.middleware.briefing import passage_chars
from agent.models.chain import Chain
from agent.models.factory import chat_model
from agent.models.settings import ModelSettings
from agent.prompts import prompt
from agent.spending import Spending
from store.errors import DocshellError

PASSAGES = 5
SECONDS = 600
THINKING = re.compile(r"<think>.*?</think>", re.DOTALL)
VERDICT = re.compile(r"\b(?:not correct|incorrect|correct|declined)\b")


class Prompted:
    """A model under one of the prompts in `prompts/`."""

    def __init__(self, name: str, settings: ModelSettings, client: httpx2.AsyncClient) -> None:
        self.system = files("evals").joinpath(f"prompts/{name}.md").read_text("utf-8")
        # The agent tries again after a passing failure, so its rivals do too.
        self.chain = Chain([chat_model(settings, client)], cooldown=0, max_seconds=SECONDS)

    async def ask(self, message: str) -> AIMessage:
        messages = [("system", self.system), ("user", message)]
        try:
            return await self.chain.call(
                lambda endpoint: endpoint.model.ainvoke(messages), time.monotonic() + SECONDS
            )
        except NoAnswer as error:
            raise DocshellError(str(error)) from error


async def one_shot(model: Prompted, docs: Docs, question: str) -> Answer:
    """One search and one model call, shown as written. Citations count if their lines were read."""
    found = await docs.search(question, passage_chars(model.chain.window))
    passages = shown(found.results[:PASSAGES])
    asked = prompt("question").substitute(passages="\n".join(passages.rows), question=question)
    reply, read = await model.ask(asked.strip()), passages.read()
    citations = Citations(Evidence(await current_pages(docs, read), read))
    links = LINK.finditer(as_links(reply.text, lambda _: False))
    cited = [citations.lines_at(destination(link["target"])) for link in links]
    for lines in filter(None, cited):
        citations.cite(lines)
    (spending := Spending()).count(reply)
    return Answer(
        question,
        reply.text,
        reply.text,
        "not_found" if declines(re.split(r"[.。]\s", reply.text)[0]) else "answered",
        citations=[*citations.made],
        citations_removed=cited.count(None),
        steps=[Step("search", question)],
        read=read,
        usage=spending.usage,
    )


async def judge(model: Prompted, question: str, reference: list[str], reply: str) -> str:
    """One of "correct", "incorrect" and "declined"."""
    case = {"question": question, "reference": reference, "reply": reply}
    said = (await model.ask(json.dumps(case, ensure_ascii=False))).text
    verdicts = {
        word.replace("not ", "in") for word in VERDICT.findall(THINKING.sub("", said).lower())
    }
    if len(verdicts) != 1:
        raise DocshellError(f"The judge gave no single verdict, but {said[:80]!r}.")
    return verdicts.pop()
