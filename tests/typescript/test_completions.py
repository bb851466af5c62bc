"""/v1, as OpenAI's client for Node sees it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.agent.harness import running
from tests.support.models import model_server

HERE = Path(__file__).parent

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (HERE / "node_modules").is_dir()),
    reason="needs Node, and `npm install --prefix tests/typescript`",
)


def test_the_answer_is_the_same_streamed_and_not(tmp_path):
    with model_server() as model, running(tmp_path, model.toml) as site:
        key = site.headers("staff")["Authorization"].split()[1]
        given = {"baseURL": f"{site.client.base_url}/v1", "apiKey": key, "question": "The bonus?"}
        command = ["node", HERE / "completions.mjs", json.dumps(given)]
        ran = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    seen = json.loads(ran.stdout)
    plain, streamed = (seen[way]["choices"][0]["message"] for way in ("plain", "streamed"))
    assert plain["content"] == streamed["content"]
    assert "nine doubloons" in plain["content"] and "(https://docs.test/" in plain["content"]
    assert seen["streamed"]["usage"]["total_tokens"] > 0
    assert (seen["models"], seen["refused"]) == (["docshell"], [True, "invalid_api_key"])
