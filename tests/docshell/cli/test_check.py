"""`check`, as a process."""

import json

from tests.support.embeddings import embedding_server
from tests.support.site import cli, configure, write_pages
from tests.support.syncing import page, pages


def test_check_leaves_nothing_behind_and_fails_on_errors_or_when_strict(tmp_path):
    write_pages(tmp_path, {"mkdocs.yml": "", "docs/a.md": page("a") + "\n[b](b.md)\n"})
    result = cli(tmp_path, "check", "docs")
    assert result.returncode == 0
    assert result.stdout.startswith("1 page. Generator: MkDocs at /.\n")
    assert "warning: Broken links (1)\n  /a.md: b.md\n  Fix: Correct the link" in result.stdout
    assert cli(tmp_path, "check", "docs", "--strict").returncode == 1
    result = cli(tmp_path, "check", "missing", "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["passed"]) == (1, False)
    assert "No docs at" in report["findings"][0]["places"][0]["detail"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["docs", "mkdocs.yml"]


def test_check_names_every_refusal_and_neither_embeds_nor_commits(tmp_path):
    with embedding_server() as embedder:
        configure(tmp_path, pages("a", "b", "c"), embedder)
        assert cli(tmp_path, "sync").stdout.endswith("\nCheck: nothing to fix.\n")
        before = cli(tmp_path, "status", "--json").stdout, len(embedder.inputs)
        for name in "bc":
            (tmp_path / f"docs/{name}.md").unlink()
        write_pages(tmp_path / "docs", pages("internal/new"))
        with (tmp_path / "docshell.toml").open("a") as config:
            config.write('\n[access]\n"/intrnal" = ["staff"]\n')
        result = cli(tmp_path, "check")
        assert result.returncode == 1
        assert 'Did you mean "/internal"?' in result.stdout
        assert "would remove 2 of 3 pages" in result.stdout
        assert (cli(tmp_path, "status", "--json").stdout, len(embedder.inputs)) == before
