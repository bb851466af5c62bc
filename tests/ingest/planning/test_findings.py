import pytest

from ingest.render.renderer import Renderer
from store.status import Finding, Place, Status, StatusBoard
from tests.ingest.render.support import render, rules, source
from tests.support.syncing import page

WORDS = "Enough words to be a page.\n\n"


def places(report):
    return {each.title: [str(place) for place in each.places] for each in report.findings}


def test_every_sync_finds_the_same_whatever_it_remembers(project):
    first = project.sync(
        {
            "/index.md": "# Home\n",
            "/a.md": f"{WORDS}[x](lost.md) [y](draft) [z](LICENSE)\n\n--8<-- 'gone.md'\n",
            "/b.md": f"{WORDS}\\<Fine /> and `{{% fine %}}`\n\n.. weird:: thing\n",
            "/stub.md": "# Stub\n\n## Later\n\nTODO\n",
            "/draft.md": "---\ndraft: true\n---\n",
            "/old.doc": "",
            "/guide.adoc": "",
            "/LICENSE": "",
        }
    )
    found = places(first)
    assert found.pop("Pages with a missing include")[0].startswith("/a.md: Cannot include gone.md")
    assert len(found.pop("Pages with no address")) == 4
    assert found == {
        "Broken links": ["/a.md: lost.md"],
        "Links that lead to no page here, but may work on the site": [
            "/a.md: LICENSE",
            "/a.md: draft",
        ],
        "Pages with leftover markup": ["/b.md: .. weird:: thing"],
        "Pages that are nearly empty": ["/stub.md"],
        "Skipped: draft": ["/draft.md"],
        "Skipped: format that is not read": ["/guide.adoc"],
        "Skipped: old office format": ["/old.doc"],
        "Files that are no documents": ["no extension: 1"],
    }
    assert first.notes()[-1].startswith(
        "Check: 1 missing include, 1 broken link, 1 markup leftover, 1 nearly empty page, "
        "2 skipped documents."
    )
    assert any("/old.doc. Save them as .docx" in note for note in first.notes())
    assert project.sync().notes(first) == []
    assert project.new_syncer().run().findings == first.findings
    (project.data / "render/flaws.msgpack").unlink()
    assert project.new_syncer().run().findings == first.findings
    assert project.open().board.read().findings == first.findings


def test_findings_of_unchanged_pages_need_no_reading(tmp_path):
    files, reads = {"stub.md": "# Stub", "a.md": page("a")}, []
    first = Renderer(tmp_path).render([source(files)], rules(), {})
    again = Renderer(tmp_path).render([source(files, reads)], rules(), first.pages)
    assert (reads, list(again.survey.flaws)) == ([], ["/stub.md"])


@pytest.mark.parametrize(
    "content",
    [
        "````md\n```\n.. note:: x\n```\n:ref:`x`\n````",
        "- item\n\n  ```\n  {% raw %}\n  ```",
        "Write `` :ref:`x` `` or `</Note>`.",
        "A `std::vector<T>` or List<String>, and {{ a placeholder }}.",
    ],
)
def test_code_and_placeholders_are_no_leftovers(content):
    assert render({"a.md": WORDS + content}).survey.flaws == {}


def test_long_findings_fit_the_status_and_keep_their_counts(tmp_path):
    many = [Place(f"/page-{number}.md", "x" * 100) for number in range(500)]
    findings = [Finding.of("a", "note", "A", "Fix.", each) for each in (many, many[:2])]
    board = StatusBoard(None, tmp_path / "status.json")
    board.write(Status(findings=findings, problems=[{"path": "/a.md", "message": "Bad."}]))
    status = board.read()
    assert (status.findings[0].count, status.findings[1], len(status.problems)) == (
        500,
        findings[1],
        1,
    )
    assert 50 < len(status.findings[0].places) < 500


def test_links_that_only_a_build_can_judge_are_no_warnings(project):
    files = {f"/docs/{name}.md": f"{WORDS}[term](g)" for name in "abcde"}
    files["/docs/f.md"] = f"{WORDS}[a](/blog/news) [b](../api/x.html) [c](/docs/lost) [d](../e.md)"
    report = project.sync(files | {"/docusaurus.config.js": "module.exports = {}"})
    assert places(report)["Broken links"] == ["/docs/f.md: ../e.md", "/docs/f.md: /docs/lost"]


def test_text_that_only_a_build_can_make_points_to_the_built_site(project):
    report = project.sync({"/a.mdx": f"{WORDS}<Prices />"})
    [found] = (each for each in report.findings if each.kind == "needs-build")
    assert (found.places, "built site" in found.fix) == ([Place("/a.mdx", "<Prices />")], True)
    assert "1 build-only part" in report.check_line()
    assert project.new_syncer().run().findings == report.findings
