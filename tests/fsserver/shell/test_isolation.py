"""A hidden page does not exist, nothing outside the view can be reached, and nothing is kept."""

import re
import socket
from dataclasses import replace
from random import Random

import pytest

from fsserver.shell.run import run
from fsserver.snapshot.view import View
from tests.fsserver.shell import generated
from tests.fsserver.shell.test_fidelity import COMMANDS
from tests.support.snapshots import make_snapshot

MADE_FOR_DOCS = [
    "map", "map --chars 200", "map guides", "toc .", "links .", "backlinks .", "ls -lRa", "du -a",
    "find . -ls", "tree --du", "stat guides", "search -l 'job queue token' | sort",
    "cat guides/auht.md", "cat jobs.md",
    "cat guides/auth.md#errors", "cat guides/auth.md/x", "cd api/v1", "echo */* */*/*",
    "search job api/v1", "for f in */*; do [ -e $f ] && sed -n 1p $f; done", "grep -rc '' .",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(6))
def test_a_caller_sees_a_site_that_never_had_the_hidden_pages(texts, seed):
    random = Random(seed)
    hidden = set(random.sample(sorted(texts), random.randint(3, 12)))
    narrowed = View(make_snapshot(texts, dict.fromkeys(hidden, ("staff",))), {"partners"})
    never = View(make_snapshot({path: texts[path] for path in texts.keys() - hidden}))
    kinds = (generated.grep, generated.rg, generated.find)
    commands = MADE_FOR_DOCS + COMMANDS[seed::6] + [kind(random) for kind in kinds * 30]
    for command in commands:
        first, second = (run(view, command) for view in (narrowed, never))
        if command.startswith("time "):
            first = replace(first, stderr=second.stderr)
        assert first == second, command
        assert not first.touched & hidden


def test_a_member_sees_the_hidden_pages(texts):
    snapshot = make_snapshot(texts, {"/guides/auth.md": ["staff"]})
    assert run(View(snapshot, {"staff"}), "grep -rl OAuth").stdout == "guides/auth.md\n"
    assert run(View(snapshot), "grep -rl OAuth").exit_code == 1


def test_an_encoded_name_finds_no_hidden_page():
    texts = {"/c#.md": "open\n", "/c%23.md": "secret\n", "/f#.md": "secret\n"}
    narrowed = View(make_snapshot(texts, {"/c%23.md": ["staff"], "/f#.md": ["staff"]}))
    never = View(make_snapshot({"/c#.md": "open\n"}))
    command = "cat c%23.md f%23.md; sed p f%23.md; ls f%23.md/x"
    assert run(narrowed, command) == run(never, command)
    assert run(narrowed, command).stdout == "open\n"


def test_a_hidden_line_cannot_use_up_the_time():
    view = View(make_snapshot({"/a.md": "ab\n", "/b.md": "a" * 99 + "!b\n"}, {"/b.md": ["staff"]}))
    assert run(view, "grep -rP '^(a|a|aa)+(?=b)'").stdout == "a.md:ab\n"


def test_no_host_file_is_reachable(sh, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("hunter2\n")
    for command in (
        "cat {}",
        "sed p {}",
        "source {}",
        "echo $(< ../..{})",
        "awk 1 {}",
        "grep -r . {}",
    ):
        result = sh(command.format(secret))
        assert "hunter2" not in result.stdout + result.stderr
        assert "No such file" in result.stderr, command


def test_no_host_variable_or_program_is_reachable(sh, monkeypatch):
    monkeypatch.setenv("KETTLE_SECRET", "hunter2")
    result = sh("env; set; jq -n env; awk 'BEGIN { for (k in ENVIRON) print k }'; python3 -V")
    assert "LANG=C.UTF-8" in result.stdout
    assert not re.search("KETTLE|PYTEST", result.stdout)
    assert result.exit_code == 127


def test_no_network_is_reachable(sh):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        for form in (
            "curl 127.0.0.1:{}",
            "env wget http://127.0.0.1:{}",
            "echo >/dev/tcp/127.0.0.1/{}",
        ):
            assert sh(form.format(port)).exit_code != 0
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_nothing_carries_over(sh):
    sh("export A=1; f() { :; }; alias ls=pwd; cd guides; set -e")
    assert sh('echo "[$A]"; type f; pwd').stdout == "[]\n/\n"


@pytest.mark.parametrize(
    "command",
    [
        "echo x > new.md", "echo x >> index.md", "rm index.md", "rm -rf guides", "mv index.md b",
        "cp index.md b", "mkdir d", "touch index.md", "sed -i s/a/b/ index.md", "echo x | tee out",
        "find . -delete", "chmod 600 index.md", "ln -s index.md b", "sort -o out index.md",
        "awk '{ print > \"out\" }' index.md", "cat index.md > /tmp/copy", "mkdir -p /tmp/a",
        "rmdir guides", "chown docs index.md", "f=$(mktemp)",
    ],
)  # fmt: skip
def test_writes_fail(sh, command):
    result = sh(command)
    assert result.exit_code != 0
    assert "Read-only file system" in result.stderr
