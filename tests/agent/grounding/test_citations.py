import pytest

from tests.agent.harness import ACCESS, GUIDE, PAGES, SITE
from tests.support.models import Reply, call, in_order

READ = call("read_file", path="/guide.md", start=5, end=8)


def test_answer_cites_the_public_url_with_the_headings_anchor(either):
    reply = either.ask("green colours")
    assert reply["answer"] == f"Every widget is green. [1]({SITE}/guide#colours)"
    [citation] = reply["citations"]
    assert (citation["file"], citation["lines"]) == ("/guide.md", "10:12")
    assert citation["text"] == "## Colours\n\nEvery widget is green."
    assert (reply["model"], reply["notice"], reply["citations_removed"]) == ("scripted", None, 0)


def test_a_path_that_is_a_word_of_its_sentence_shows_as_the_pages_title(site):
    site.model.script = lambda _: "Every widget is green, as said in /guide.md#L12-L12."
    reply = site.ask("green colours")
    assert reply["answer"] == f"Every widget is green, as said in [Guide]({SITE}/guide#colours)."


def test_page_without_a_site_is_cited_by_its_lines_here(site):
    reply = site.ask("gaskets")
    url = "/pages/local%20%28old%29/a%20b.md#L1-L3"
    assert reply["citations"][0]["url"] == url
    assert reply["answer"].endswith(f"[1]({url})")
    assert "Gaskets" in site.client.get(url).text


@pytest.mark.parametrize(
    ("command", "valid"),
    [
        ("grep -rn green /", True),
        ("cat /guide.md", True),
        ("tail -1 guide.md", True),
        ("head -5 /guide.md", False),
        ("grep -c green /guide.md", False),
        ("echo '/guide.md:12:Every widget is green.'", False),
    ],
)
def test_shell_proves_only_the_lines_it_printed(site, command, valid):
    site.model.script = in_order(call("docs_bash", command=command), "Green [1](/guide.md#L12-L12)")
    assert (site.ask("sprockets")["status"] == "answered") == valid


@pytest.mark.parametrize(
    "tool", [call("docs_bash", command="cat /big.md"), call("read_file", path="big.md")]
)
def test_lines_cut_from_a_long_result_were_not_read(site, tool):
    site.publish({"/big.md": "".join(f"row {n} of many\n" for n in range(1, 1501))})
    site.model.script = in_order(tool, "Many rows [1](/big.md#L2-L3) [2](/big.md#L1400-L1400)")
    reply = site.ask("zzzzzz")
    assert "row 1400 " not in site.model.seen()[-1].results[0]
    assert [citation["lines"] for citation in reply["citations"]] == ["2:3"]


@pytest.mark.parametrize(
    ("pages", "access", "valid"),
    [
        (PAGES, ACCESS, True),
        (PAGES | {"/new.md": "# New\n"}, ACCESS, True),
        (PAGES | {"/guide.md": GUIDE + "More.\n"}, ACCESS, False),
        (PAGES, {"/guide.md": ["staff"]}, False),
        ({"/limits.md": "# Limits\n"}, {}, False),
    ],
    ids=["same", "another page changed", "changed", "hidden", "deleted"],
)
def test_lines_from_an_earlier_turn_hold_while_their_page_does(either, pages, access, valid):
    either.model.script = in_order(READ, "The docs do not say.")
    first = either.ask("zzzzzz")
    either.publish(pages, access)
    either.model.script = in_order("The installer [1](/guide.md#L7-L7)")
    assert (either.ask("qqqqqq", after=first)["status"] == "answered") == valid


def test_lines_read_in_another_conversation_prove_nothing(site):
    site.model.script = in_order(READ, "Read.")
    site.ask()
    site.model.script = in_order("The installer [1](/guide.md#L7-L7)")
    assert site.ask("sprockets")["status"] == "passages"


def test_page_edited_while_the_model_thinks_is_not_cited(either):
    def script(request):
        if not request.results:
            return READ
        either.publish(PAGES | {"/guide.md": GUIDE.replace("twice", "once")})
        return "Twice [1](/guide.md#L7-L7)"

    either.model.script = script
    assert either.ask()["status"] == "passages"


def test_receipt_lists_each_step_with_its_revision_and_the_cited_text(site):
    steps = (("search", {"query": ["brass", "crate"]}), ("docs_bash", {"command": "ls"}))
    site.model.script = in_order(Reply(calls=steps), "Brass [1](/guide.md#L3-L3)")
    receipt = site.receipt(site.ask())
    revision = site.client.get("/health").json()["revision"]
    assert {(step["tool"], step["input"], step["revision"]) for step in receipt["steps"]} == {
        ("search", "Which colour is a widget?", revision),
        ("search", "brass", revision),
        ("search", "crate", revision),
        ("docs_bash", "ls", revision),
    }
    assert receipt["citations"][0]["text"] == "Widgets are made of brass."
