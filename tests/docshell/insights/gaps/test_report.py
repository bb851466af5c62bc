import pytest
from msgspec import structs

from docshell.insights.gaps.changes import Memory
from docshell.insights.gaps.closing import Closer
from docshell.insights.gaps.report import gap_report
from fsserver.snapshot.view import View
from store.format.head import LogEntry
from tests.docshell.insights.gaps.owner import Owner, asking
from tests.support.snapshots import make_snapshot

QUESTION = "Are retries billed?"
PAGE = "# Guide\n\nRetries back off.\n\nSeats are billed by the month.\n"
ANSWERED = "Retries are billed like any other call to the service."


def report(view, asked, memory=None, log=()):
    closer = Closer(view, "", lambda: log, memory or Memory())
    newest_first = sorted(asked, key=lambda one: one.time, reverse=True)
    return gap_report(newest_first, closer, {"staff"}) | {"learned": closer.learned}


def view_with(text="", groups=None):
    snapshot = make_snapshot({"/a.md": f"{PAGE}\n{text}\n"}, {"/a.md": groups})
    return View(snapshot, snapshot.groups)


def seen(asked):
    """What a report leaves behind while the docs lack the answer."""
    return report(view_with(), [asked])["learned"]


def test_people_are_counted_and_every_question_and_comment_is_given():
    asked = [asking("Is there a Helm chart?", f"2{n:03}", comment=f"Note {n}") for n in range(30)]
    asked += [asking("Any refunds?", person=name, reason="thumbs down") for name in ("bo", "cy")]
    asked += [asking(f"Does version {n} work?") for n in range(120)]
    gaps = report(view_with(), asked)["gaps"]
    assert [(gap.count, gap.thumbs_down, len(gap.asked)) for gap in gaps[:2]] == [
        (2, 2, 2),
        (1, 0, 30),
    ]
    assert {one for gap in gaps for one in gap.asked} == set(asked)


@pytest.mark.parametrize(
    ("question", "text", "closes"),
    [
        (QUESTION, ANSWERED, True),
        (QUESTION, "## Are retries billed?\n\nOnly when the final attempt succeeds.", True),
        ("重试收费吗？", "重试不收费，失败的请求也一样。", True),
        (QUESTION, "", False),
        (QUESTION, "## Are retries billed?\n\n## Seats\n\nEach member needs a paid seat.", False),
        (QUESTION, "TODO: say whether retries are billed to the team account.", False),
        (QUESTION, "Many customers wonder whether retries are billed today?", False),
        (QUESTION, "Retries are logged to the console. Storage is billed by size.", False),
        ("How many retries are billed?", ANSWERED, False),
        ("Why are retries billed?", ANSWERED, False),
        (
            "Export from CSV to JSON",
            "Export from JSON to CSV with the converter tool's menu.",
            False,
        ),
        ("retries", ANSWERED, False),
    ],
)
def test_new_text_closes_a_gap_only_if_it_speaks_to_the_whole_question(question, text, closes):
    found = report(view_with(text), [asking(question)], seen(asking(question)))
    assert (len(found["closed_gaps"]), len(found["gaps"])) == (closes, not closes)


def test_text_that_was_there_when_they_asked_never_closes_it():
    view, asked = view_with(ANSWERED), [asking(QUESTION)]
    first = report(view, asked)
    later = report(view, asked, first["learned"])
    assert first["closed_gaps"] == later["closed_gaps"] == []


def test_a_page_that_was_added_since_closes_it_without_an_earlier_report():
    log = [LogEntry("r", "2001", "sync", ["/a.md"], [], [], {})]
    assert report(view_with(ANSWERED), [asking(QUESTION)], log=log)["gaps"] == []


@pytest.mark.parametrize(
    ("asked", "closes"),
    [
        (asking(QUESTION, groups=("staff",)), True),
        (asking(QUESTION), False),
        (asking(QUESTION, groups=("staff",), reason="thumbs down"), False),
    ],
)
def test_new_text_must_help_those_who_asked(asked, closes):
    found = report(view_with(ANSWERED, ["staff"]), [asked], seen(asked))
    assert len(found["closed_gaps"]) == closes


def test_the_owners_answer_closes_a_gap_until_it_is_asked_again_or_taken_out(tmp_path):
    owner = Owner(tmp_path, {"docs/a.md": PAGE})
    change = owner.answer(QUESTION, "A second attempt is *free*.")
    memory = Memory([structs.replace(change, state="approved", time="2001")])
    asked = [asking(QUESTION, reason="thumbs down"), asking("retries billed", "2002")]
    before = owner.view
    assert report(before, asked, memory)["closed_gaps"] == []
    owner.apply(change)
    owner.sync()
    assert owner.patches(change) == {"patches": [], "left_out": []}
    found = report(owner.view, asked, memory, [LogEntry("r", "2003", "", [], ["/a.md"], [], {})])
    assert [gap.closed.page for gap in found["closed_gaps"]] == ["/a.md"]
    memory = found["learned"]
    assert [change.state for change in memory.changes] == ["applied"]
    assert report(owner.view, [*asked, asking(QUESTION, "2004")], memory)["closed_gaps"] == []
    assert report(before, asked, memory)["closed_gaps"] == []
