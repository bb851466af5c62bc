"""Opt-in: proves the wire format against a real server. It says nothing of answer quality.

DOCSHELL_TEST_MODEL_URL=http://localhost:8080/v1 DOCSHELL_TEST_MODEL=NAME pytest THIS_FILE
"""

import asyncio
import os

import pytest
from langchain_core.messages import HumanMessage, ToolMessage

from agent.models.factory import chat_model
from agent.models.settings import ModelSettings
from agent.models.wire import model_client
from agent.tools import docs_tools
from tests.agent.harness import running

URL = os.environ.get("DOCSHELL_TEST_MODEL_URL")
NAME = os.environ.get("DOCSHELL_TEST_MODEL", "default")

pytestmark = pytest.mark.skipif(not URL, reason="DOCSHELL_TEST_MODEL_URL names no model server")


def test_real_server_takes_our_tool_and_its_result(streamed):
    async def exchange():
        async with model_client() as client:
            model = chat_model(ModelSettings(name=NAME, base_url=URL, timeout=200), client)
            model.on_text = asyncio.Queue().put if streamed else None
            search, *_ = docs_tools(1000, 8000, with_search=True)
            asked = HumanMessage("Search for the colour of a widget.")
            # Forced, since a small model may not think of it.
            calling = await model.bind_tools([search], tool_choice="required").ainvoke([asked])
            results = [
                ToolMessage("It is green.", tool_call_id=c["id"]) for c in calling.tool_calls
            ]
            return calling, await model.ainvoke([asked, calling, *results])

    calling, answer = asyncio.run(exchange())
    print(calling.tool_calls, answer.text)
    assert calling.tool_calls[0]["name"] == "search" and "query" in calling.tool_calls[0]["args"]
    assert answer.text and answer.usage_metadata["input_tokens"] > 0


def test_real_server_answers_a_question_and_its_follow_up(tmp_path, streamed):
    toml = f'[[models]]\nname = "{NAME}"\nbase_url = "{URL}"\ntimeout = 200\n'
    toml += '[agent]\ninstructions = "Answer in one sentence."\n'
    with running(tmp_path, toml, streamed) as site:
        site.client.timeout = 220
        reply = None
        for question in ("Search the docs: which colour is a widget?", "And what is it made of?"):
            reply = site.ask(question, after=reply)
            print(site.receipt(reply))
            assert (reply["model"], reply["notice"]) == (NAME, None)
            assert reply["answer"].strip()
