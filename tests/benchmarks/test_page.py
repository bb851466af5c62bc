from benchmarks import page, results
from benchmarks.figure import Figure
from benchmarks.headlines import TABLES
from benchmarks.results import Measured

HIT = "Right page in the top five"


def published(tmp_path, table, *measured):
    file = tmp_path / "performance.md"
    file.write_text(f"Before.\n<!-- figures: {table} -->\nstale\n<!-- end -->\nAfter.\n")
    text, chart = page.files(file, measured).values()
    assert text.startswith("Before.") and text.endswith("After.\n") and "stale" not in text
    return [line for line in text.splitlines() if line.startswith("| ")][1:], chart


def test_the_page_and_its_chart_say_what_was_measured():
    for file, text in page.files(page.PAGE, results.read(results.FILE)).items():
        assert file.read_text() == text, "Run `python -m benchmarks.page`."
    assert [name for _, name in page.TABLE.findall(page.PAGE.read_text())] == list(TABLES)


def test_a_headline_stands_once_beside_all_its_peers_and_only_times_get_a_ratio(tmp_path):
    rows, chart = published(
        tmp_path,
        "search",
        Measured("search", "abc", Figure(HIT, "ray", 99.996, "%", "a", 50)),
        Measured("search", "abc", Figure("Search, p50", "ray", 4, "ms", "a | <b>", 8)),
        Measured("search", "abc", Figure("Search, p50", "ray", 4, "ms", "c", 1)),
        Measured("search", "abc", Figure("A detail", "ray", 1, "ms", "a", 7)),
    )
    assert rows == [
        f"| {HIT} | ray | 99.99% | 50% for a |",
        "| Search, p50 | ray | 4 ms | 2.0x as fast as a \\| <b> (8 ms); 4.0x as slow as c (1 ms) |",
    ]
    assert chart.count("<rect x") == 2 and "against a | &lt;b&gt;" in chart
    assert ">2.0x as fast<" in chart and ">4.0x as slow<" in chart


def test_the_worst_shape_is_the_one_with_the_least_speedup(tmp_path):
    shapes = [("slow for both", 90, 900), ("close", 2, 3)]
    figures = [Figure(f"HTTP, whole: {n}", "aws", a, "ms", "rg", b) for n, a, b in shapes]
    rows, _ = published(tmp_path, "shell", *(Measured("shell", "abc", each) for each in figures))
    assert rows == ["| `grep -r`, worst shape (close) | aws | 2 ms | 1.5x as fast as rg (3 ms) |"]


def test_one_shot_rag_stands_beside_docshell(tmp_path):
    systems = {"docshell": 60, "One-shot RAG": 40}
    figures = [Figure("Right, not tuned on", name, share, "%") for name, share in systems.items()]
    rows, _ = published(tmp_path, "answers", *(Measured("answers", "abc", f) for f in figures))
    assert rows == ["| Right, on Vite |  | 60% | 40% for One-shot RAG |"]


def test_a_run_on_one_tree_replaces_only_its_figures(tmp_path):
    def measured(benchmark, docs, value):
        return Measured(benchmark, "abc", Figure("Time, p50", docs, value, "s", "peer", 0.0))

    other, aws, new = (
        measured("agent", "ray", 1),
        measured("sync", "aws", 2),
        measured("sync", "ray", 5),
    )
    file = tmp_path / "figures.csv"
    results.write(
        file, [other, measured("sync", "ray", 3), measured("sync", "ray, 9 pages", 4), aws]
    )
    assert results.replaced(results.read(file), [new], "ray") == [other, new, aws]
    assert results.replaced(results.read(file), [new], None) == [other, new]
