import random

import pytest

from fsserver.search.search import search
from fsserver.snapshot.snapshot import Snapshot
from fsserver.snapshot.view import View
from ingest.render.text.chunks import cut
from store.page import Page
from tests.support.snapshots import make_snapshot

PROSE = "The courier signs for each parcel at the depot before noon, and then scans its barcode."


def view_of(texts):
    """Long sections are cut into chunks, as a sync would cut them."""
    pages, chunks = [], {}
    for page in make_snapshot(texts).pages:
        parts = cut(texts[page.path], page.title, page.headings)
        chunks |= {part.id: part for part in parts}
        ids = tuple(part.id for part in parts)
        pages.append(Page(page.path, page.title, ids, headings=page.headings))
    return View(Snapshot.of("r", pages, chunks))


def numbers(span):
    first, last = map(int, span.split(":"))
    return range(first, last + 1)


def printed(hits):
    rows = []
    for hit in hits:
        lines, section = (span.replace(":", "-L") for span in (hit.lines, hit.section))
        rows.append(f"{hit.file}#L{lines} ({' > '.join(hit.trail)}; section L{section})")
        for part in filter(None, [hit.header, hit]):
            numbered = zip(numbers(part.lines), part.content.split("\n"), strict=False)
            rows += [f"{n}: {text}" for n, text in numbered if text.strip()]
        rows.append("")
    return "".join(row + "\n" for row in rows)


def random_page(rng):
    def words(most):
        return " ".join(rng.choices(["apple", "pear", "梨", "fig", "oat", "7", "42"], k=most))

    blocks = [
        lambda: f"{'#' * rng.randint(1, 4)} {words(2)}",
        lambda: words(rng.choice([3, 40, 900])),
        lambda: "```sh\n" + f"{words(6)}\n" * rng.randint(0, 60) + "```",
        lambda: "| a | b |\n|---|---|" + f"\n| {words(2)} | {words(4)} |" * rng.randint(0, 60),
        lambda: f"- [{words(2)}](/0.md)\n" * 4,
    ]
    return "\n\n".join(rng.choice(blocks)() for _ in range(12)) + rng.choice(["", "\n"])


@pytest.mark.parametrize("seed", range(12))
def test_hits_are_exact_lines_that_never_overlap_and_fit_the_budget(seed):
    rng = random.Random(seed)
    view = view_of({f"/{n}.md": random_page(rng) for n in range(rng.randint(1, 6))})
    for chars in (None, 1, 90, 400, 3000, 11_500):
        hits = search(view, "apple fig", chars=chars, k=30).results
        assert len(printed(hits)) <= chars if chars else hits
        assert search(view, "apple fig", chars=chars, k=2).results == hits[:2]
        given = [(hit.file, n) for hit in hits for n in numbers(hit.lines)]
        assert len(given) == len(set(given))
        for hit in hits:
            lines = view.read(hit.file).decode().splitlines(keepends=True)
            assert set(numbers(hit.lines)) <= set(numbers(hit.section))
            for part in filter(None, [hit.header, hit]):
                assert part.content == "".join(lines[n - 1] for n in numbers(part.lines))


def test_a_hit_is_its_whole_section_with_its_trail():
    body = "".join(f"Step {n}. {PROSE}\n\n" for n in range(18))
    text = f"# Post\n\nIntro.\n\n## Out\n\n### Vans\n\n{body}A kumquat.\n\n## In\n\nBye.\n"
    [hit] = search(view_of({"/a.md": text}), "kumquat").results
    assert (hit.lines, hit.section, hit.trail) == ("7:45", "7:46", ["Post", "Out", "Vans"])
    assert hit.header is None


def test_neighbouring_pieces_of_a_long_section_are_joined():
    text = "# Post\n\n" + "".join(f"Parcel {n} {f'w{n}x ' * 40}\n\n" for n in range(14))
    [hit] = search(view_of({"/a.md": text}), "parcel").results
    assert hit.content.strip() == text.strip()


@pytest.mark.parametrize("chars", [None, 1500])
def test_the_row_with_the_rarest_term_beats_the_header_and_comes_with_it(chars):
    rows = "".join(f"| E{n} | Fault number {n * 7} | {n % 9} s |\n" for n in range(400))
    view = view_of({"/a.md": f"# Codes\n\n| Code | Meaning | Retry delay |\n|---|---|---|\n{rows}"})
    hit = search(view, "meaning and retry delay of code E31", chars=chars).results[0]
    assert "| E31 |" in hit.content
    hit = search(view, "meaning and retry delay of code E317", chars=chars).results[0]
    assert "| E317 |" in hit.content
    assert hit.header.lines == "3:4"


def test_a_term_in_several_rows_far_apart_finds_them_all():
    rows = "".join(f"| M{n} | {'text' if n % 150 else 'vision'} |\n" for n in range(900))
    view = view_of({"/a.md": f"# Models\n\n| Name | Input |\n|---|---|\n{rows}"})
    assert sum(hit.content.count("vision") for hit in search(view, "vision").results) == 6


def test_a_passage_inside_code_has_the_opening_fence():
    code = "".join(f"step_{n} = run({n})\n" for n in range(500))
    view = view_of({"/a.md": f"# A\n\n```\nx\n```\n\n````python\n```\n{code}````\n"})
    assert search(view, "step_400").results[0].header.content == "````python\n"


def test_a_query_that_names_a_page_gets_its_opening():
    text = "# Webhooks\n\nThey tell you of events.\n\n## Retries\n\nWebhooks retry webhooks.\n"
    view = view_of({"/hooks.md": text, "/b.md": "# B\n\nOther.\n"})
    assert search(view, "What are webhooks?").results[0].lines == "1:3"
    assert search(view, "webhooks retry").results[0].lines == "5:7"


def test_lists_of_links_are_left_out_unless_nothing_else_matches():
    links = "".join(f"- [Install {name}](/{name}.md)\n" for name in ("mac", "linux", "haiku"))
    view = view_of({"/index.md": f"# Home\n\n{links}", "/mac.md": "# Mac\n\nInstall it.\n"})
    assert [hit.file for hit in search(view, "install").results] == ["/mac.md"]
    assert [hit.file for hit in search(view, "haiku").results] == ["/index.md"]


def test_near_copies_are_left_out_but_other_numbers_are_not():
    docs = {f"/{name}.md": f"# {name}\n\n{PROSE} Wait 5 days.\n" for name in ("aa", "bb", "cc")}
    view = view_of({**docs, "/dd.md": f"# dd\n\n{PROSE} Wait 9 days.\n"})
    assert [hit.file for hit in search(view, "courier").results] == ["/aa.md", "/dd.md"]


def test_a_budget_gives_the_best_hit_most_and_still_covers_many_pages():
    def page(n):
        return f"# P{n}\n\n" + "".join(f"Parcel {n}.{m} goes to bay b{n}x{m}.\n" for m in range(99))

    view = view_of({f"/{n}.md": page(n) for n in range(40)})
    hits = search(view, "parcel", chars=11_500).results
    assert len({hit.file for hit in hits}) >= 14
    assert len(hits[0].content) > 4 * len(hits[-1].content)


def test_an_enormous_line_gives_way_to_the_text_beside_it():
    view = view_of({"/a.md": f"# Data\n\nA dump:\n\n{'oat ' * 9000} kumquat\n"})
    receipt = search(view, "kumquat", chars=2000)
    assert [hit.content for hit in receipt.results] == ["# Data\n\nA dump:\n"]
    assert "/a.md#L5" in receipt.notice


def test_a_small_budget_goes_to_the_line_that_has_the_query_together():
    filler = "".join(f"Note {n}: read the guide before you begin step {n}.\n\n" for n in range(12))
    opening, answer = "Upgrading to Forge 30? Read on.", "The kiln library is now at version 26."
    docs = {"/up.md": f"# Upgrading to Forge 30\n\n{opening}\n\n{filler}{answer}\n"}
    docs |= {f"/{n}.md": f"# Kiln {n}\n\nA kiln library, in version {n}.\n" for n in range(6)}
    hits = search(view_of(docs), "kiln library version in Forge 30", chars=500).results
    assert answer in hits[0].content


@pytest.mark.parametrize("chars", range(150, 260, 10))
def test_a_passage_never_starts_with_the_end_of_a_code_block(chars):
    text = f"# A\n\n```python\n{'x' * 400}\n```\n\nThe kumquat ripens in May.\n"
    assert search(view_of({"/a.md": text}), "kumquat", chars=chars).results[0].header is None


@pytest.mark.parametrize("length", range(0, 120, 10))
def test_a_best_hit_does_not_stop_short_of_the_example_that_it_announces(length):
    filler = "".join(f"Step {n} of the firing takes a while.\n\n" for n in range(60))
    example = "```python\nlog = kiln.history()\nprint(log)\n```"
    lead = f"The kumquat glaze is logged. {'Mind it. ' * length}To read the log:"
    docs = {"/a.md": f"# A\n\n{filler}{lead}\n\n{example}\n\n{filler}"}
    docs |= {f"/{n}.md": f"# B{n}\n\n" + f"A glaze{n} is a glaze.\n" * 60 for n in range(9)}
    best = search(view_of(docs), "kumquat glaze", chars=2200).results[0]
    assert example in best.content


@pytest.mark.parametrize("chars", range(300, 900, 100))
@pytest.mark.parametrize("above", ["```\n{}```\n", "Glazes:\n{}"])
def test_a_passage_does_not_begin_with_the_end_of_another_example_or_paragraph(above, chars):
    other = above.format("glaze = mix(feldspar, silica, whiting)\n" * 20)
    page = f"# Kiln\n\n{other}\nOpen the damper with `vent`.\n\n{PROSE}\n"
    [hit, *_] = search(view_of({"/kiln.md": page}), "damper vent", chars=chars).results
    assert hit.content.startswith("Open the damper")
