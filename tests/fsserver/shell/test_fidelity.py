"""The shell against real bash, GNU tools and ripgrep."""

from pathlib import Path
from random import Random

import pytest

from benchmarks.shell_fidelity import read_commands
from benchmarks.shell_reference import reference
from fsserver.shell.commands.table import PLAIN
from fsserver.shell.grep import pattern, pieces, printer, scan, text, window
from fsserver.shell.plain import parser
from tests.fsserver.shell import generated

COMMANDS = read_commands(Path(__file__).with_name("commands.txt"))


def differing(real, commands):
    return {command: both for command in commands if (both := real.both(command))[0] != both[1]}


@pytest.mark.parametrize("part", range(8))
def test_commands_that_agents_type_match(real, part):
    assert differing(real, COMMANDS[part::8]) == {}


def test_plain_commands_match_when_bashkit_interprets_them(real):
    # In a script, wc cannot tell a redirected file from a pipe, and pads its columns as for a pipe.
    typed = [command for command in COMMANDS[::3] if "wc <" not in command]
    commands = [f"{{ {command}\n}}" for command in typed if parser.parse(command, PLAIN)]
    assert len(commands) > 100
    assert differing(real, commands) == {}


@pytest.mark.parametrize(
    ("kind", "count"), [("grep", 500), ("rg", 300), ("find", 200), ("diff", 60)]
)
def test_generated_options_and_patterns_match(real, kind, count):
    assert differing(real, [getattr(generated, kind)(Random(n)) for n in range(count)]) == {}


def test_the_size_of_batches_changes_nothing(real, monkeypatch):
    for module, name, size in [
        (text, "FIRST_BATCH", 1), (text, "LARGEST_BATCH", 300), (scan, "WINDOW", 70),
        (window, "BLOCK", 37), (text, "PART_LINES", 5), (printer, "PART_LINES", 5),
        (pattern, "PART_LINES", 2),
        (printer, "FIRST_PART", 1), (pieces, "FEW", 0), (pattern, "STEPPED_LINES", 1),
    ]:  # fmt: skip
        monkeypatch.setattr(module, name, size)
    commands = [kind(Random(-n)) for n in range(1, 120) for kind in (generated.grep, generated.rg)]
    assert differing(real, commands + [f"{each} | head -3" for each in commands[:60]]) == {}


def test_a_line_longer_than_a_window_matches(monkeypatch):
    monkeypatch.setattr(scan, "WINDOW", 70)
    line = "first " + "x1.2 " * 40 + "Last\n"
    patterns = ["^first", "Last$", "^Last", "-i LAST", "-w first", "'none|Last'", "'[0-9][.][0-9]'"]
    commands = [f"grep -rnE{only} {each}" for each in patterns for only in ("", "o")]
    with reference({"/a.md": line + "short\n" + line}) as long:
        assert differing(long, commands) == {}


def test_odd_files_match(real):
    texts = {
        "/100%d.md": "a job\n", "/nul.md": "job\n\0\n", "/kelvin.md": "300 \u212a\nſtop\n",
        "/long.md": "x" * 20_000 + " job\n", "/-n.md": "job", "/a#b.md": "job\n", "/a/b.md": "\n\n",
        "/many.md": "one\ntwo\n\n\n\n" * 1000,
    }  # fmt: skip
    commands = [
        "grep -rn job .", "grep -rc job .", "grep -rIl job", "grep -a job nul.md", "rg job",
        "rg job nul.md", "rg --heading -C1 job", "rg -i '300 k'", "grep -ri stop", "cat 'a#b.md'",
        "grep -rE '^.{2000,}$' -l", "grep -ro 'x\\{3\\} job'", "cat -- -n.md", "ls", "echo a* a*/*",
        "grep -n -A1 one many.md", "rg --heading -Hn -B1 two many.md", "grep -n -C9 one many.md",
    ]  # fmt: skip
    with reference(texts) as odd:
        assert differing(odd, commands) == {}
