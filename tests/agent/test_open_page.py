import pytest

from tests.agent.harness import ACCESS, PAGES, SITE


def ask(site, message, page, **body):
    return site.client.post("/query", json={"message": message, "page": page, **body}).json()


@pytest.mark.parametrize(
    ("address", "file"),
    [
        (f"{SITE}/limits", "/limits.md"),
        ("http://localhost:3000/limits/index.html?from=nav#crates", "/limits.md"),
        (f"{SITE}/#/limits", "/limits.md"),
        ("/limits.md", "/limits.md"),
        ("https://intranet.test/docs/local%20(old)/a%20b.html", "/local (old)/a b.md"),
        (f"{SITE}/blog/limits", None),
        (f"{SITE}/internal/pay", None),
        ("http://[", None),
    ],
)
def test_an_address_is_found_among_the_callers_pages(site, address, file):
    assert site.client.get("/locate", params={"url": address}).json().get("file") == file


@pytest.mark.parametrize("question", ["Summarise this page", "このページを要約して"])
def test_a_question_about_this_page_gets_its_passages_first(site, question):
    reply = ask(site, question, f"{SITE}/limits")
    assert [citation["file"] for citation in reply["citations"]] == ["/limits.md"]
    assert 'is reading "Limits", the page /limits.md' in site.model.seen()[-1].passages


def test_the_page_settles_a_tie_but_does_not_hold_a_question_back(site):
    twins = {
        f"/{name}.md": f"# {name}\n\nTo start {name}, pull its lever.\n"
        for name in ("Anvil", "Bellows")
    }
    site.publish(PAGES | twins, ACCESS)
    for file in twins:
        assert ask(site, "Which lever do I pull?", file)["citations"][0]["file"] == file
    assert ask(site, "Is a widget green?", "/Anvil.md")["citations"][0]["file"] == "/guide.md"


def test_a_page_that_is_hidden_or_outside_the_path_is_not_open(site):
    ask(site, "Summarise this page", f"{SITE}/internal/pay")
    ask(site, "Summarise this page", f"{SITE}/limits", path="/guide.md")
    assert not [request for request in site.model.seen() if "is reading" in request.passages]
    assert "doubloons" not in str(site.model.requests)
