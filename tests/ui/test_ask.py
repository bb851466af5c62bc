"""`docshell ask`, here because it shares the browser tests' server."""

import json
import os
import pty
import subprocess
from contextlib import suppress

from tests.support.models import Reply, call, in_order
from tests.support.site import DOCSHELL

CONTROLS = "\x1b]0;title\x07 \x9b2J &#13; &#27;[2J"


def test_a_pipe_gets_the_answer_and_its_sources_with_no_control_characters(site, models):
    answer = f"The daemon listens on port 7000. {CONTROLS} [source](/reference/ports.md#L3-L3)"
    models.script = in_order(call("search", query="daemon port"), answer)
    result = site.cli("ask", "Which", "port?")
    assert result.stdout.startswith("The daemon listens on port 7000. ")
    assert "Sources:\n  /reference/ports.md:3:3  https://docs.example.com/" in result.stdout
    assert result.stdout.replace("\n", "").isprintable()
    assert models.seen()[-1].question == "Which port?"


def test_json_is_the_reply_for_the_groups_given(site):
    def cited(*options):
        reply = json.loads(site.cli("ask", "pager rota", "--json", *options).stdout)
        return [citation["file"] for citation in reply["citations"]]

    assert cited("--as", "staff") == ["/internal/oncall.md"]
    assert "/internal/oncall.md" not in cited()


def test_a_question_over_the_limit_is_one_line_and_a_failure(site):
    result = site.cli("ask", "x" * 501)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "500" in result.stderr


def test_a_terminal_sees_the_answer_rendered_while_it_is_written(site, models):
    answer = Reply(
        f"**Daemon** port<port> listens.\n\n{'It listens. ' * 40}{CONTROLS} END", pause=0.02
    )
    models.script = in_order(call("search", query=f"port {CONTROLS}"), answer)
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(
        [*DOCSHELL, "ask", "Which port?"], cwd=site.folder, stdout=terminal, env=environment
    ) as process:
        os.close(terminal)
        output = b""
        # Linux ends a closed terminal's output with an error.
        with suppress(OSError), open(screen, "rb", buffering=0) as stream:
            while piece := stream.read(65536):
                output += piece
    text = output.decode()
    assert process.returncode == 0
    assert "search: port" in text and "Sources:" in text
    assert "\x1b[1mDaemon\x1b[0m port<port>" in text
    assert text.count("Daemon") > text.count("END") > 0
    assert not [control for control in ("\x1b]0;", "\x07", "\x9b", "\x1b[2J") if control in text]
