"""Whatever is asked, a call ends, says why, and leaves the server as it was."""

import gc
import re
import signal
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from random import Random
from shlex import quote

import psutil
import pytest

from fsserver.shell import limits
from fsserver.shell.bashkit import pool
from fsserver.shell.commands.table import COMMANDS
from fsserver.shell.core.call import ShellCall
from fsserver.shell.run import run
from fsserver.snapshot.view import View
from tests.fsserver.shell.test_fidelity import COMMANDS as TYPED
from tests.support.site import eventually
from tests.support.snapshots import make_snapshot

LINE = "a line of 文字 about jobs\n"


@pytest.fixture(scope="module")
def large():
    view = View(make_snapshot({f"/{n:03}.md": LINE * 1000 for n in range(200)}))
    return lambda command: run(view, command)


@pytest.mark.parametrize(
    "command",
    [
        "sleep 100",
        "while :; do sleep 0.1; done",
        "seq 999999999999 | wc -l",
        f"echo {'a' * 50}b | grep -P '^(a|aa|a)+\\1$' 2>/dev/null",
    ],
)
def test_endless_work_ends_at_the_time_limit(sh, monkeypatch, command):
    monkeypatch.setattr(limits, "SECONDS", 0.3)
    result = sh(command)
    assert result.exit_code == limits.STATUS
    assert "time limit" in result.stderr


def test_a_worker_that_never_answers_is_killed_at_the_time_limit(monkeypatch):
    worker = pool.InterpreterProcess()
    worker.process.send_signal(signal.SIGSTOP)
    monkeypatch.setattr(pool, "_idle", [worker])
    monkeypatch.setattr(limits, "SECONDS", 0.3)
    with pytest.raises(limits.LimitError, match="time limit"):
        call = ShellCall(View(make_snapshot({})))
        with pool.borrow() as borrowed:
            borrowed.exchange(call, "anything")
    assert worker.process.poll() == -signal.SIGKILL


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("while :; do :; done", "limit"),
        ("f() { f; }; f", "depth"),
        ("echo {1..100}{1..100}{1..100} | wc -w", "too large"),
        ("for i in {1..100}{1..100}{1..100}; do :; done", "too large"),
        ("echo {1..9999999999}", "too large"),
        ("echo {a,b}{x," + "y" * 9999 + "{1..9999}}", "too large"),
        ("echo " + "{a," * 9999 + "}" * 9999, "too large"),
        ("awk 'BEGIN { while (1) for (i = 0; i < 999; i++) x++ }'", "limit"),
        ("echo " + "a" * limits.COMMAND_CHARS, "longer than"),
        ("jq -n '\"x\" * 2000000000 | length'", "limit"),
        ("echo | xargs xargs xargs xargs xargs xargs echo", "nested"),
        ("grep -E '((a{100}){100}){100}' index.md", "too large"),
        ("grep -E " + quote("(" * 999 + ")" * 999) + " index.md", "nested"),
        ("find . " + "\\( " * 999, "nested"),
    ],
    ids=lambda value: value[:40],
)
def test_excess_is_refused_with_a_reason(sh, command, reason):
    result = sh(command)
    assert result.exit_code != 0
    assert reason in result.stderr
    assert sh("sed -n 2p index.md").stdout == "title: Kettle\n"


def test_long_output_is_cut_at_a_line_and_says_how_to_go_on(large):
    for command in ("cat 000.md 001.md", "for f in 000 001; do cat $f.md; done"):
        result, count = large(command), limits.OUTPUT_CHARS // len(LINE)
        assert (result.stdout, result.truncated, result.exit_code) == (LINE * count, True, 0)
        assert f"| tail -n +{count + 1}" in result.stderr


def test_output_of_exactly_the_limit_is_whole(large):
    assert not large(f"seq 99999 | head -c {limits.OUTPUT_CHARS}").truncated
    assert large(f"seq 99999 | head -c {limits.OUTPUT_CHARS + 1}").truncated


def test_stopping_early_keeps_the_status_and_the_errors(large):
    result = large("grep -r jobs . nope")
    assert (result.truncated, result.exit_code) == (True, 2)
    assert len(result.touched) < 10
    assert "nope: No such file" in large("grep -r jobs . nope | head -1").stderr
    assert large("cat *.md nope").exit_code == 1
    assert large("cat *.md | grep jobs").exit_code == 0
    assert large("cat *.md; grep -q zzz 000.md").exit_code == 1


@pytest.mark.parametrize(
    "command",
    [
        "grep -r jobs .",
        "rg jobs | sed s/a/b/",
        "{ cat *.md; }",
        "seq 200000",
        "ls | xargs sh -c 'cat \"$@\"' _",
    ],
)
def test_nothing_is_cut_inside_a_pipe(large, command):
    assert large(f"{command} | wc -l").stdout == "200000\n"


@pytest.mark.parametrize("form", ["{}", "n=$({}); echo $n"])
def test_a_filter_that_would_cut_its_output_ends_the_call(large, form):
    result = large(form.format("awk '{ print $0 $0 }' *.md 2>/dev/null | wc -l"))
    assert (result.stdout, result.exit_code) == ("", limits.STATUS)


def test_a_line_with_too_many_matches_for_json_is_refused(sh):
    result = sh("seq -s '' 30000 | rg --json . | wc -l")
    assert result.exit_code == limits.STATUS
    assert "Leave out --json" in result.stderr


def test_input_too_large_to_keep_is_refused(large):
    result = large("cat *.md *.md *.md *.md *.md *.md *.md | sort 2>/dev/null | wc -l")
    assert (result.stdout, result.exit_code) == ("", limits.STATUS)
    assert "32 MB" in result.stderr


def test_a_worker_that_dies_costs_one_call(sh, monkeypatch):
    exchange = pool.InterpreterProcess.exchange

    def dying(worker, call, message):
        worker.process.kill()
        return exchange(worker, call, message)

    with monkeypatch.context() as patch:
        patch.setattr(pool.InterpreterProcess, "exchange", dying)
        assert sh("echo $((1 + 1))").exit_code == limits.STATUS
    assert sh("echo $((1 + 1))").stdout == "2\n"


@pytest.mark.parametrize(
    "command", ["sleep 100", "x=1; sleep 100", "seq 999999999999 | wc -l", "echo $x"]
)
def test_a_stopped_call_ends_while_others_are_served(sh, monkeypatch, command):
    started, stop = threading.Event(), threading.Event()
    if command == "echo $x":
        frozen = pool.InterpreterProcess()
        frozen.process.send_signal(signal.SIGSTOP)
        monkeypatch.setattr(pool, "_idle", [frozen])
    view = View(make_snapshot({"/a.md": "job\n"}))
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(run, view, f"search job; {command}", stop, started.set)
        try:
            eventually(lambda: not pool._idle if command == "echo $x" else started.is_set())
            assert sh("x=1; echo $x | sed p").stdout == "1\n1\n"
        finally:
            stop.set()
    assert "was stopped" in slow.result().stderr


def test_one_command_searches_a_limited_number_of_times():
    view, searches = View(make_snapshot({"/a.md": "job\n"})), []
    for command in ("while :; do search job; done", "seq 99 | xargs -n1 semantic_search"):
        result = run(view, command + " 2>/dev/null", before_search=lambda: searches.append(1))
        assert (result.exit_code, "may search" in result.stderr) == (limits.STATUS, True)
    assert len(searches) == 2 * limits.SEARCHES


BIG = "cat *.md"
DOTS = "./" * 15_000


@pytest.mark.parametrize(
    "command",
    [
        "seq 1" + " | tee /dev/stdout" * 30,
        "seq 1" + " | tee /dev/stderr 2>&1" * 30,
        "seq 1" + " | tee /dev/stdout" * 27 + " | tee /dev/stderr | tail -1",
        "seq -s '$' 9" + " | tee /dev/stdout | cat -A" * 15 + " | head -1",
        "seq -s '' 9999 | head -c 30000" + " | tee /dev/stdout" * 12 + " | cat -A",
        BIG + f" | grep -n . | head -1 | {BIG} - " * 10 + " | head -1",
        BIG + f" | tail -v -c 20M | {BIG} *.md *.md - " * 15 + " | head -1",
        f"{BIG} | grep -H --label {DOTS} jobs | wc -l",
        "seq -s '' 9 | head -c 9" + " | tee /dev/stdout" * 20 + " | grep -c .",
        "echo a" + " | tee /dev/stdout" * 20 + " | diff - 000.md",
        f"grep -r jobs {DOTS} | wc -l",
        "echo " + " ".join(["x" * 2000 + "{1..7000}"] * 20),
        " | ".join(["cat " + "x" * 1000 + "{1..9000}"] * 20),
        f"ls {DOTS[:4000]}" + "{,}" * 9 + "*",
        "seq 9999 | xargs -t -I@ cat " + "x" * 60_000,
    ],
    ids=lambda command: command[:60],
)
def test_output_that_multiplies_stays_in_bounded_memory(large, command):
    tracemalloc.start()
    try:
        large(command)
        assert tracemalloc.get_traced_memory()[1] < 4 * limits.COLLECTED_BYTES
    finally:
        tracemalloc.stop()


def test_calls_leak_no_descriptors_or_objects(sh):
    def usage(count):
        for n in range(count):
            sh(f"grep -rn job{n % 5} . | head -1; cat nope{n % 5}" + "; echo $PWD" * (n % 10 == 0))
        gc.collect()
        return psutil.Process().num_fds(), len(gc.get_objects())

    before, after = usage(50), usage(300)
    assert after[0] <= before[0]
    assert after[1] - before[1] < 100


def test_mangled_commands_never_raise(sh):
    random = Random(0)
    pieces = [
        *"\\[](){}*+?|^$.-,:=%#'\"0 é\0\udcff",
        "[:alpha:]",
        "(?",
        "\\p{",
        "\\x{",
        "99999999999",
    ]
    options = [f"-{letter}" for letter in "abcdefgilmnorstuvwxzABCEFILMPSU0"]
    names = sorted(COMMANDS.keys() - {"sleep", "seq"})
    for _ in range(1500):
        noise = "".join(random.choices([*pieces, "a", "job"], k=random.randint(1, 6)))
        typed = random.choice(TYPED)
        at = random.randrange(len(typed))
        words = [random.choice(names), *random.sample(options, 2), noise, "guides"]
        tool = random.choice(["grep", "grep -oE", "grep -iP", "rg -w", "rg -Ug"])
        search = f"{tool} {quote(noise)} -r ."
        command = random.choice(
            [typed[:at] + noise + typed[at:], " ".join(map(quote, words)), search]
        )
        result = sh(command)
        assert not re.search("[\ud800-\udfff]|panicked", result.stdout + result.stderr), command
        assert result.exit_code < 2 or result.stderr or "2>" in command or "grep" in command, (
            command
        )
