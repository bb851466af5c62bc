"""Opt-in: proves the wire format against a real server. It says nothing of answer quality.

DOCSHELL_TEST_MODEL_URL=http://localhost:8080/v1 DOCSHELL_TEST_MODEL=NAME pytest THIS_FILE
"""

import os

import pytest

from tests.agent.harness import running

URL = os.environ.get("DOCSHELL_TEST_MODEL_URL")


@pytest.mark.skipif(not URL, reason="DOCSHELL_TEST_MODEL_URL names no model server")
def test_real_server_answers_a_question_and_its_follow_up(tmp_path, streamed):
    name = os.environ.get("DOCSHELL_TEST_MODEL", "default")
    toml = f'[[models]]\nname = "{name}"\nbase_url = "{URL}"\ntimeout = 200\n'
    with running(tmp_path, toml, streamed) as site:
        site.client.timeout = 220
        reply = None
        for question in ("Search the docs: which colour is a widget?", "And what is it made of?"):
            reply = site.ask(question, after=reply)
            print(site.receipt(reply))
            assert (reply["model"], reply["notice"]) == (name, None)
            assert reply["answer"].strip()
