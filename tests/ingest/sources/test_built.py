import pytest

REPEATS = ("404.html", "genindex.html", "_modules/a.html", "_sources/a.rst.txt", "llms-full.txt")


def test_a_built_site_keeps_only_its_pages(tmp_path, write, opened):
    pages = {"site/index.html", "site/a/index.html", "site/notes.md", "other/a.md", "other/a.html"}
    repeats = {f"site/{name}" for name in (*REPEATS, "a.md", "_static/font/LICENSE.txt")}
    with opened(write(tmp_path / "docs", dict.fromkeys(pages | repeats, "text"))) as files:
        assert (set(files.stamps), set(files.left_out)) == (pages, repeats)


@pytest.mark.parametrize(
    ("tag", "saved_as", "text"),
    [
        ('<meta charset="Shift_JIS">', "cp932", "日本語①"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=latin1">', "cp1252", "5 €"),
        ('<meta charset="latin1">', "utf-8", "café"),
    ],
)
def test_html_is_read_in_the_charset_that_it_declares(tmp_path, texts, tag, saved_as, text):
    (tmp_path / "a.html").write_bytes(f"{tag}<p>{text}".encode(saved_as))
    assert texts(tmp_path)["a.html"].endswith(text)
