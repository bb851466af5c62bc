"""The model calls that the evals make themselves: one-shot RAG, and the judge."""

import json
import re
from importlib.resources import files
from string import Template

import openai
from langchain_core.messages import AIMessage

from agent.answer import Answer
from agent.docs import Docs
from agent.errors import BadReply
from agent.grounding.citations import Citations, hit_lines
from agent.models.chain import chat_model
from agent.models.failures import diagnose
from agent.settings import ModelSettings
from agent.tools import numbered
from store.errors import DocshellError

PASSAGES = 8
PASSING = (openai.RateLimitError, openai.InternalServerError, openai.APITimeoutError)
THINKING = re.compile(r"<think>.*?</think>", re.DOTALL)
VERDICT = re.compile(r"\b(?:not correct|incorrect|correct|declined)\b")


class Prompted:
    """A model under one of the prompts in `prompts/`."""

    def __init__(
        self, prompt: str, settings: ModelSettings, client: openai.DefaultAsyncHttpxClient
    ) -> None:
        self.prompt = Template(files("evals").joinpath(f"prompts/{prompt}.md").read_text("utf-8"))
        self.settings = settings
        # The agent tries again after a passing failure, so its rivals do too.
        self.model = chat_model(settings, client).with_retry(
            retry_if_exception_type=PASSING,
            exponential_jitter_params={"initial": 0.25, "jitter": 0.25},
        )

    async def ask(self, message: str, **values: str) -> AIMessage:
        system = self.prompt.substitute(values)
        try:
            return await self.model.ainvoke([("system", system), ("user", message)])
        except (openai.OpenAIError, BadReply, ValueError) as error:
            raise DocshellError(diagnose(error, self.settings).text) from error


async def one_shot(model: Prompted, docs: Docs, question: str) -> Answer:
    """One search and one model call, with the agent's own search, layout and citation check."""
    hits = (await docs.search(question, "/", PASSAGES))["results"]
    read = [hit_lines(hit) for hit in hits]
    shown = (numbered(hit["title"], hit_lines(hit), hit["content"].split("\n")) for hit in hits)
    reply = await model.ask(question, passages="\n\n".join("\n".join(one.rows) for one in shown))
    citations = Citations(docs, read)
    used = reply.usage_metadata
    return Answer(
        question,
        await citations.feed(reply.text, last=True),
        reply.text,
        citations=citations.valid,
        citations_removed=citations.removed,
        steps=[{"tool": "search", "input": question}],
        read=read,
        input_tokens=used["input_tokens"] if used else 0,
        output_tokens=used["output_tokens"] if used else 0,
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
