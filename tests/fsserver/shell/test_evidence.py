from types import SimpleNamespace

import pytest

from fsserver.shell.evidence import lines_read
from fsserver.shell.run import run
from fsserver.snapshot.view import View
from store.chunk import digest
from tests.support.snapshots import make_snapshot

PAGES = {
    "/a.md": "# A\n\nfirst\n```\nsame\n```\n\n## Two\n12: numbered\n```\nsame\nlast\n",
    "/d/b-1:x.md": "# B\nsame\n  indented 語\n",
    "/secret.md": "# Secret\nsame\n",
}
VIEW = View(make_snapshot(PAGES, {"/secret.md": ["staff"]}))
A, B = "/a.md", "/d/b-1:x.md"


def spans(result):
    return [(found["file"], found["first"], found["last"]) for found in lines_read(VIEW, result)]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat /a.md", [(A, 1, 12)]),
        ("cat -n /a.md", [(A, 1, 12)]),
        ("nl /a.md", [(A, 1, 1), (A, 3, 12)]),
        ("head -3 a.md", [(A, 1, 3)]),
        ("tail -3 a.md", [(A, 10, 12)]),
        ("sed -n 8,9p a.md | cat -n", [(A, 8, 9)]),
        ("cat -n /a.md#two", [(A, 8, 12)]),
        ("awk 'NR==11 {print NR \": \" $0}' a.md", [(A, 11, 11)]),
        ("grep -n same a.md", [(A, 5, 5), (A, 11, 11)]),
        ("grep -rn same /", [(A, 5, 5), (A, 11, 11), (B, 2, 2)]),
        ("grep -r same .", [(A, 5, 5), (A, 11, 11), (B, 2, 2)]),
        ("cd d; grep -Hn -B1 indented *", [(B, 2, 3)]),
        ("rg -n --heading indented", [(B, 3, 3)]),
        ("head -n2 a.md d/*", [(A, 1, 1), (B, 1, 2)]),
        ("grep -rl same /", []),
        ("grep -o firs a.md", []),
        ("sed s/first/forged/ a.md | grep forged", []),
        ("echo /a.md:3:first", []),
    ],
)
def test_lines_that_a_command_returned(command, expected):
    assert spans(run(VIEW, command)) == expected


def test_run_names_the_pages_digest_and_its_row():
    [found] = lines_read(VIEW, run(VIEW, "echo; echo hello; sed -n 3p /a.md"))
    assert (found["digest"], found["row"]) == (digest(PAGES[A]), 2)


def test_hidden_page_is_never_evidence():
    assert spans(SimpleNamespace(stdout="# Secret\n", touched={"/secret.md"})) == []


def test_line_is_not_credited_to_a_page_that_its_prefix_does_not_name():
    assert spans(SimpleNamespace(stdout="/d/b-1:x.md:3:first\n", touched={A, B})) == []
