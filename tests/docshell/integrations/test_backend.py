import re
import subprocess
import sys
from pathlib import Path

import pytest
from langchain_openai import ChatOpenAI

from docshell import DocsBackend
from tests.support.models import call, in_order, model_server
from tests.support.site import free_port, serve

ODD = "guide/it's $(a):1: b.md"
PAGES = {
    "keys.md": "# Keys\n\nRotate keys\fmonthly.\n\nUse -v or a.*b.\n",
    "guide/deep/ports.mdx": "# Ports\n\nPort keys: 80.\n",
    "guide-two/long.md": "# Long\n\n" + "".join(f"many words in row {n}\n\n" for n in range(9000)),
    "internal/pay.md": "# Pay\n\nSecret keys.\n",
    "zoo.md": "# Zoo\n\nmany animals\n",
    ODD: "# Odd\n\nOdd keys.\n",
}
MANUAL = Path(__file__).parents[3] / "docs" / "coding-agent.md"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("site"), PAGES, '[access]\n"/internal" = ["staff"]') as site:
        yield site


@pytest.fixture(scope="module")
def docs(site):
    return DocsBackend(site.url)


def paths(found):
    return sorted(one["path"] for one in found)


def run_example(site, number, *replies):
    """Runs an example from the manual. Returns its result, and what its tools said."""
    examples = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    code = [each for each in examples if "DocsBackend" in each][number]
    with model_server(in_order(*replies, "Done.")) as server:
        names = {"model": ChatOpenAI(model="scripted", base_url=server.base_url, api_key="none")}
        exec(code.replace("http://localhost:3333", site.url), names)
    return names["result"], server.requests[-1].results


def test_the_manuals_agent_lists_greps_reads_and_searches_but_cannot_write(site):
    _, (listed, grepped, read, searched, written) = run_example(
        site,
        0,
        call("ls", path="/"),
        call("grep", pattern="monthly"),
        call("read_file", file_path="/keys.md"),
        call("search", query="rotate keys"),
        call("write_file", file_path="/new.md", content="x"),
    )
    assert "/guide/" in listed and "internal" not in listed
    assert "/keys.md" in grepped and "Use -v" in read and searched.startswith("/keys.md:")
    assert "read-only" in written


def test_the_manuals_second_agent_reads_docs_and_writes_notes(site):
    result, (found, _) = run_example(
        site,
        1,
        call("grep", pattern="monthly", path="/docs"),
        call("write_file", file_path="/notes.md", content="Monthly."),
    )
    assert "/docs/keys.md" in found and list(result["files"]) == ["/notes.md"]


def test_listings_hold_one_folder_and_globs_follow_deepagents(docs):
    assert docs.ls("/guide/").entries == [
        {"path": "/guide/deep/", "is_dir": True},
        {"path": f"/{ODD}", "is_dir": False},
    ]
    assert docs.ls("/keys.md").entries == [{"path": "/keys.md", "is_dir": False}]
    assert paths(docs.glob("*.mdx").matches) == ["/guide/deep/ports.mdx"]
    assert paths(docs.glob("/*.md", "/guide").matches) == [f"/{ODD}"]
    assert docs.glob("../*").error


def test_grep_is_literal_and_numbers_lines_as_read_does(docs):
    for text in ("-v", "a.*b"):
        assert docs.grep(text).matches == [
            {"path": "/keys.md", "line": 5, "text": "Use -v or a.*b."}
        ]
    assert docs.read("/keys.md", 4, 1).file_data["content"] == "Use -v or a.*b.\n"
    assert docs.grep("Odd keys", f"/{ODD}").matches == [
        {"path": f"/{ODD}", "line": 3, "text": "Odd keys."}
    ]
    assert docs.grep("ODD KEYS").matches == []
    assert docs.grep("ODD KEYS", ignore_case=True).matches == docs.grep("Odd keys").matches
    assert docs.grep("Ke.s").matches == docs.grep("Keys\nPorts").matches == []


def test_grep_says_when_it_is_cut_and_filters_files_before_the_cut(docs):
    cut = docs.grep("many")
    assert cut.truncated and all(
        re.fullmatch(r"many words in row \d+", m["text"]) for m in cut.matches
    )
    assert paths(docs.grep("many", glob="z*").matches) == ["/zoo.md"]
    assert [docs.grep("keys", max_count=n).truncated for n in (2, 3)] == [True, False]


def test_read_pages_through_a_file(docs):
    first = docs.read("/keys.md", -1, 2)
    assert (first.start_line, first.next_offset, first.total_lines) == (1, 2, 5)
    assert docs.read("/keys.md", 2).next_offset is None
    assert docs.read("/keys.md", 5).error and docs.read("/keys.md", 0, 0).no_lines_requested


def test_a_hidden_page_is_a_missing_one_until_a_token_shows_it(site, docs):
    assert docs.read("/internal/pay.md") == docs.read("/internal/none.md")
    assert docs.ls("/internal").error and docs.grep("keys", "/internal").error
    assert docs.download_files(["/internal/pay.md"])[0].error == "file_not_found"
    staff = DocsBackend(site.url, site.token("staff"))
    assert paths(staff.grep("Secret").matches) == ["/internal/pay.md"]
    assert staff.download_files(["/internal/pay.md"])[0].content == b"# Pay\n\nSecret keys.\n"


def test_a_failure_is_an_error_and_never_an_empty_result(site):
    for broken in (DocsBackend(f"http://127.0.0.1:{free_port()}"), DocsBackend(site.url, "bad")):
        results = (broken.ls("/"), broken.glob("*"), broken.grep("keys"), broken.read("/keys.md"))
        assert all(result.error for result in results)
        assert broken.search("keys").startswith("Error: ")


def test_it_imports_in_a_script_named_as_one_of_our_packages(tmp_path):
    (tmp_path / "store.py").touch()
    (tmp_path / "agent.py").write_text("from docshell import DocsBackend\nprint(DocsBackend().ls)")
    run = subprocess.run([sys.executable, "agent.py"], cwd=tmp_path, capture_output=True, text=True)
    assert "DocsBackend.ls" in run.stdout, run.stderr
