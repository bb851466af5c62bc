from benchmarks.figure import Figure
from benchmarks.page import rewrite, table


def test_a_run_replaces_its_own_section_and_charts_its_times(tmp_path):
    page, order = tmp_path / "performance.md", ("first", "second")
    page.write_text("# Performance\n")
    rewrite(page, order, "second", "How.", table([Figure("Kept", "a", 99.996, "%")]))
    for ours in (1, 2):
        rewrite(page, order, "first", "So.", table([Figure("a | <b>", "a", ours, "ms", "rg", 8)]))
    text = page.read_text()
    assert text.index("# Performance") < text.index("`first`") < text.index("`second`")
    assert "| a \\| <b> | a | 2 ms | rg | 8 ms | 4x |" in text
    assert "8x" not in text
    assert "| Kept | 99.99 % |" in text
    assert "a | &lt;b&gt; (a, against rg)" in page.with_suffix(".svg").read_text()
