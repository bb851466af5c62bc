"""What GNU has no counterpart for."""

import pytest

from fsserver.shell.describe import DESCRIPTION
from fsserver.shell.run import run
from fsserver.snapshot.view import View
from tests.support.snapshots import make_snapshot


def test_toc_gives_ranges_that_sed_can_read(sh):
    rows = [row.split("\t") for row in sh("toc guides/retries.mdx").stdout.split("\n")[:-1]]
    assert [row[1] for row in rows][:3] == ["# Retries", "## Backoff", "### Custom backoff"]
    for lines, _, anchor in rows:
        by_line = sh(f"sed -n {lines.replace('-', ',')}p guides/retries.mdx").stdout
        assert sh(f"cat guides/retries.mdx{anchor}").stdout == by_line != ""


@pytest.mark.parametrize("form", ["cat {}", "sed '' {}", "grep '' {}", "cat < {}", 'echo "$(<{})"'])
def test_a_section_opens_as_a_file(sh, form):
    result = sh(form.format("/api/v2/queues.md#queues-api") + " | head -1")
    assert (result.stdout, result.touched) == ("# Queues API\n", {"/api/v2/queues.md"})


def test_a_section_holds_its_subsections_and_no_more(sh):
    assert sh("grep '^#' guides/retries.mdx#backoff").stdout == "## Backoff\n### Custom backoff\n"


@pytest.mark.parametrize("form", ["cat {}", "sed '' {}", "grep -h . {}", 'echo "$(<{})"'])
def test_a_path_opens_as_a_link_spells_it(form):
    texts = {"/c#/why?.md": "# Why\n", "/a%20b.md": "literal\n", "/a b.md": "decoded\n"}
    view = View(make_snapshot(texts))
    for typed in ("/c%23/why%3F.md", "c%23/why%3F.md#why"):
        result = run(view, form.format(typed))
        assert (result.stdout, result.stderr, result.touched) == ("# Why\n", "", {"/c#/why?.md"})
    assert run(view, form.format("a%20b.md")).stdout == "literal\n"
    assert run(view, form.format("a%2520b.md")).stdout == "literal\n"


def test_search_prints_lines_as_the_page_numbers_them(sh):
    title, first, *_ = sh("search -k 1 'refresh an OAuth token'").stdout.split("\n")
    assert title.startswith("/guides/auth.md:")
    assert first in sh("grep -n '' guides/auth.md").stdout.split("\n")
    assert sh("cd api; semantic_search -l jobs v1").stdout == "/api/v1/jobs.md\n"
    assert sh("search jobs nope").exit_code == 2


def test_links_resolve_to_pages(sh):
    assert sh("links index.md | cut -f2").stdout.split() == [
        "/guides/quickstart.md", "/guides/retries.mdx#backoff", "/api/v2/jobs.md",
    ]  # fmt: skip
    assert (
        sh("backlinks guides/auth.md").stdout
        == "/guides/quickstart.md:37\t/guides/auth.md\tAuthentication\n"
    )


def test_links_in_every_spelling_are_found_from_both_ends():
    links = ["../", "/a/", "/a/index.html", "../index.md#top", "/v1/a"]
    texts = {f"/v1/a/b/{n}.md": f"[x]({link})\n" for n, link in enumerate(links)}
    texts["/v1/c.md"] = (
        '<Card href="/a">\n[ref]: a/index.md\n```\n[x](/a)\n```\n`[x](/a)` ![x](/a)\n'
    )
    view = View(make_snapshot({**texts, "/v1/a/index.md": "# A\n"}))
    sources = run(view, "backlinks /v1/a/index.md | cut -f1").stdout
    assert sources.split() == [f"/v1/a/b/{n}.md:1" for n in range(5)] + ["/v1/c.md:1", "/v1/c.md:2"]
    assert run(view, "links v1 | cut -f1").stdout == sources


@pytest.mark.parametrize("budget", [40, 150, 300])
def test_map_keeps_its_budget_and_counts_what_it_left_out(sh, budget):
    outline = sh(f"map --chars {budget}").stdout
    assert outline.startswith("/  (18 pages)\n")
    assert len(outline) <= budget
    assert budget < 100 or " more\n" in outline


def test_map_with_room_has_every_title(sh):
    assert (
        sh("map api/v2").stdout
        == "/api/v2/  (2 pages)\n  jobs.md  Jobs API\n  queues.md  Queues API\n"
    )


def test_help_and_the_description_name_the_commands_made_for_docs(sh):
    for name in ("search", "toc", "map", "links", "backlinks", "#anchor"):
        assert name in sh("help").stdout
        assert name in DESCRIPTION
    assert "--exclude-dir VALUE" in sh("grep --help").stdout


@pytest.mark.parametrize(
    ("command", "nearest"),
    [
        ("cat guides/quickstrat.md", "/guides/quickstart.md"),
        ("head guides/retries.md", "/guides/retries.mdx"),
        ("sed -n 1p /guides/auth", "/guides/auth.md"),
        ("grep x webhooks.md", "/guides/advanced/webhooks.md"),
        ("ls guide", "/guides"),
        ("cd guides; cat auth.md#error", "/guides/auth.md#errors"),
    ],
)
def test_a_missing_path_suggests_the_nearest(sh, command, nearest):
    result = sh(command)
    assert result.stdout == ""
    assert result.stderr.endswith(f"Did you mean {nearest}?\n")


def test_a_silenced_error_gets_no_suggestion(sh):
    assert sh("cat indx.md 2>/dev/null; test -f indx.md").stderr == ""


@pytest.mark.parametrize(
    "command",
    [
        "grep a --initial-tab",
        "rg a -l --json",
        "ls -i",
        "find -newer",
        "tree -J",
        "wc --debug",
        "tail -f",
    ],
)
def test_an_unsupported_option_is_named(sh, command):
    result = sh(command)
    assert result.exit_code != 0
    assert "unsupported" in result.stderr
    assert command.split()[-1] in result.stderr
    assert sh(f"{command} 2>/dev/null | wc -l").stderr == result.stderr


def test_touched_names_the_pages_whose_text_was_printed(sh):
    assert sh("grep -r OAuth /").touched == {"/guides/auth.md"}
    assert sh("rg --json OAuth").touched == {"/guides/auth.md"}
    assert sh("grep -rl OAuth /; ls -R; find").touched == frozenset()
    assert sh("awk 1 index.md").touched == {"/index.md"}


def test_absolute_paths_print_as_typed(sh):
    assert (
        sh("grep -rl OAuth /; rg -l OAuth /guides/; find / -name auth.md").stdout
        == "/guides/auth.md\n" * 3
    )


def test_an_empty_site_has_a_working_shell():
    view = View(make_snapshot({}))
    assert run(view, "ls; find; map; grep -r x || echo none").stdout == ".\n/  (0 pages)\nnone\n"


def test_ripgreps_markdown_type_has_mdx_as_since_version_14(sh):
    assert sh("rg -l -t md Backoff").stdout == "guides/retries.mdx\n"
