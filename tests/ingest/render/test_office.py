import datetime
import io
import zipfile

import docx
import openpyxl
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ingest.render.formats.office import choice, package, writing
from tests.ingest.render.support import everything, render, text

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
RATES = "City,Rate\nOslo,91\n"


def saved(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def read(name, content):
    rendering = render({name: content})
    assert not rendering.problems
    return text(rendering, f"/{name}")


def problem(name, content):
    rendering = render({name: content})
    assert not rendering.pages
    return rendering.problems[0].message


def patched(data, member, old, new):
    with zipfile.ZipFile(io.BytesIO(data)) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    assert old in parts[member]
    parts[member] = parts[member].replace(old, new)
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as target:
        for name, content in parts.items():
            target.writestr(name, content)
    return out.getvalue()


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def add_xml(document, xml):
    for node in list(parse_xml(f"<w:body {W}>{xml}</w:body>")):
        document.element.body[-1].addprevious(node)


def run(words):
    return f"<w:r><w:t xml:space='preserve'>{words}</w:t></w:r>"


def test_word_keeps_headings_numbers_and_merged_cells():
    document = docx.Document()
    document.add_heading("Leave", 0)
    document.add_heading("Days", 1)
    document.add_paragraph("# of days: see [1](2)")
    for step in "Ask", "Wait":
        document.add_paragraph(step, "List Number")
    document.add_heading("Caps", 2)
    table = document.add_table(3, 3)
    for (row, column), words in {(0, 0): "Grade", (1, 1): "a|b", (2, 2): "30"}.items():
        table.cell(row, column).text = words
    table.cell(0, 1).merge(table.cell(0, 2)).text = "Days"
    table.cell(1, 0).merge(table.cell(2, 0)).text = "Senior"
    assert read("a.docx", saved(document)) == (
        "# Leave\n\n## Days\n\n\\# of days: see [1]\\(2)\n\n1. Ask\n\n2. Wait\n\n### Caps\n\n"
        "| Grade | Days | Days |\n| --- | --- | --- |\n"
        "| Senior | a\\|b |  |\n| Senior |  | 30 |\n"
    )


def test_word_leaves_out_what_a_reader_does_not_see():
    document = docx.Document()
    document.styles.add_style("Quiet", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    derived = document.styles.add_style("Quieter", WD_STYLE_TYPE.PARAGRAPH)
    derived.base_style = document.styles["Quiet"]
    document.styles.add_style("Aside", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    shown = document.add_paragraph("Shown.")
    document.add_comment(shown.runs, text="SECRET")
    shown.add_run("SECRET").font.hidden = True
    shown.add_run("SECRET", "Aside")
    document.add_paragraph("SECRET", "Quieter")
    begin, separate, end = (
        f"<w:r><w:fldChar w:fldCharType='{stage}'/></w:r>" for stage in ("begin", "separate", "end")
    )
    box = f"<w:pict><w:txbxContent><w:p>{run('Boxed.')}</w:p></w:txbxContent></w:pict>"
    add_xml(
        document,
        f"<w:p><w:del><w:r><w:delText>SECRET</w:delText></w:r></w:del><w:ins>{run('New ')}</w:ins>"
        f"<w:moveFrom>{run('SECRET')}</w:moveFrom>{begin}{run('SECRET')}{separate}{run('field ')}"
        f"{end}<w:r><w:rPr><w:strike/></w:rPr><w:t>old</w:t></w:r><w:r>{box}</w:r></w:p>"
        f"<w:sdt><w:sdtContent><w:p>{run('Control.')}</w:p></w:sdtContent></w:sdt>"
        f"<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc><w:p>{run('SECRET')}</w:p></w:tc></w:tr>"
        "</w:tbl>",
    )
    expected = "# A\n\nShown.\n\nNew field ~~old~~\n\nBoxed.\n\nControl.\n"
    assert read("a.docx", saved(document)) == expected


def test_word_has_only_the_footnotes_that_visible_text_cites():
    document = docx.Document()
    cite = "<w:r><w:footnoteReference w:id='{}'/></w:r>".format
    add_xml(document, f"<w:p>{run('Paid')}<w:del>{cite(1)}</w:del>{cite(2)}</w:p>")
    notes = "".join(
        f"<w:footnote w:id='{id}'><w:p>{run(words)}</w:p></w:footnote>"
        for id, words in ((1, "SECRET"), (2, "In May."))
    )
    part = docx.opc.part.Part(
        docx.opc.packuri.PackURI("/word/footnotes.xml"),
        docx.opc.constants.CONTENT_TYPE.WML_FOOTNOTES,
        f"<w:footnotes {W}>{notes}</w:footnotes>".encode(),
    )
    document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    assert read("a.docx", saved(document)) == "# A\n\nPaid[^1]\n\n[^1]: In May.\n"


def test_powerpoint_is_what_the_audience_sees():
    deck = pptx.Presentation()
    slide, hidden = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(2))
    slide.shapes.title.text, slide.placeholders[1].text = "Day one", "Badge\nLaptop"
    slide.notes_slide.notes_text_frame.text = hidden.shapes.title.text = "SECRET"
    hidden.element.set("show", "0")
    slide.shapes.add_textbox(deck.slide_width, 0, 9, 9).text = "SECRET"
    group = slide.shapes.add_group_shape()
    group.shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    unseen = group.shapes.add_textbox(0, 0, 9, 9)
    unseen.text = "SECRET"
    unseen.element.find("*/{*}cNvPr").set("hidden", "1")
    table = slide.shapes.add_table(2, 2, 0, 0, 99, 99).table
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 0).text, table.cell(1, 0).text, table.cell(1, 1).text = "IT", "SECRET", "9:00"
    assert read("a.pptx", saved(deck)) == (
        "# A\n\n## Day one\n\n- Badge\n- Laptop\n\nGrouped\n\n"
        "| IT |  |\n| --- | --- |\n| IT | 9:00 |\n"
    )


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (0.125, "0.0%", "12.5%"),
        (0.1 + 0.2, "General", "0.3"),
        (123456789012, "General", "123456789012"),
        (-1234.5, '"$"#,##0.00_);("$"#,##0.00)', "($1,234.50)"),
        (123, "00000", "00123"),
        (datetime.date(2024, 3, 1), "mm-dd-yy", "2024-03-01"),
        (datetime.date(2024, 3, 1), "d mmm yyyy", "1 Mar 2024"),
        (datetime.timedelta(hours=30), "[h]:mm", "30:00"),
        (True, "General", "TRUE"),
    ],
)
def test_excel_values_are_as_displayed(value, style, shown):
    book = workbook(["Name", "Value"], ["x", value])
    book.active["B2"].number_format = style
    assert read("a.xlsx", saved(book)).endswith(f"| x | {shown} |\n")


def test_excel_leaves_out_what_is_hidden_and_spreads_what_is_merged():
    book = workbook(
        ["Per diem"],
        ["Land", "SECRET", "SECRET", "City", "Rate"],
        ["Norway", "SECRET", "SECRET", "Oslo", 91],
        ["SECRET"] * 5,
        [None, None, None, "Bergen", "SECRET"],
        [],
        ["Meal", None, None, "Share"],
        ["Lunch", None, None, "half"],
    )
    sheet = book.active
    sheet.merge_cells("A1:E1")
    sheet.merge_cells("A3:A5")
    sheet.column_dimensions.group("B", "C", hidden=True)
    sheet.row_dimensions[4].hidden = True
    sheet["E5"].number_format = ";;;"
    sheet["D3"].comment = openpyxl.comments.Comment("SECRET", "")
    sheet["A7"].font = sheet["D7"].font = openpyxl.styles.Font(bold=True)
    for state in "hidden", "veryHidden":
        other = book.create_sheet(f"SECRET {state}")
        other["A1"], other.sheet_state = "SECRET", state
    assert read("a.xlsx", saved(book)) == (
        "# A\n\n## Sheet\n\nPer diem\n\n| Land | City | Rate |\n| --- | --- | --- |\n"
        "| Norway | Oslo | 91 |\n| Norway | Bergen |  |\n\n"
        "| Meal | Share |\n| --- | --- |\n| Lunch | half |\n"
    )


def test_formula_shows_its_result_or_is_reported():
    data = saved(workbook(["Sum", "=1+2"]))
    assert "no stored result" in render({"a.xlsx": data}).problems[0].message
    done = patched(data, "xl/worksheets/sheet1.xml", b"</f><v></v>", b"</f><v>3</v>")
    assert "| Sum | 3 |" in read("a.xlsx", done)


@pytest.mark.parametrize(
    "content",
    [
        'City,Rate\nOslo,"9,1"\n',
        "\ufeffCity;Rate\r\n\r\nOslo;9,1\r\n",
        "City\tRate\t\nOslo\t9,1\t\n",
        "sep=;\nCity;Rate\nOslo;9,1",
    ],
)
def test_csv_as_programs_save_it(content):
    assert read("a.CSV", content) == "# A\n\n| City | Rate |\n| --- | --- |\n| Oslo | 9,1 |\n"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("ab*_`<>[]()|#&;~\\", min_size=1, max_size=8), min_size=2, max_size=2))
def test_cells_stay_text_and_in_their_columns(cells):
    content = "sep=,\nOne,Two\n" + ",".join(cells)
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(read("a.csv", content))
    inline = [token.children for token in tokens if token.type == "inline"][3:]
    assert ["".join(each.content for each in cell) for cell in inline] == cells


def test_files_past_a_limit_or_damaged_are_refused_by_name(monkeypatch):
    book = workbook(["a", "b"], [1, 2])
    sheet, end = "xl/worksheets/sheet1.xml", b"</sheetData>"
    merged = b'<mergeCells><mergeCell ref="A1:XFD1048576"/></mergeCells>'
    monkeypatch.setattr(writing, "MAX_CELLS", 100)
    assert "100 cells" in problem("a.xlsx", patched(saved(book), sheet, end, end + merged))
    assert "100 cells" in problem("a.csv", "a,b\n" * 51)
    assert "line 2" in problem("a.csv", 'a,b\n"c,d')
    assert "password" in problem("a.docx", package.COMPOUND_FILE + b"rest")
    assert "Not a readable PowerPoint file" in problem("a.pptx", saved(book))
    monkeypatch.setattr(package, "MAX_GROWTH", 1_000_000)
    assert "1 MB when unpacked" in problem("a.xlsx", patched(saved(book), sheet, end, b" " * 2**21))


def test_data_beside_docs_is_no_page_unless_include_names_it():
    site = {"mkdocs.yml": "", "docs/a.md": "A", "docs/b.csv": RATES, "users.csv": RATES}
    site["docs/form.docx"] = b""
    rendering = render(site)
    assert (list(rendering.pages), rendering.problems) == (["/docs/a.md"], [])
    assert rendering.left_out == {choice.ATTACHMENT: 3}
    assert "Oslo" not in everything(render(site, include=("docs/",)))
    assert text(render(site, include=("*.md", "b.csv")), "/docs/b.csv") == RATES
    assert not render({"hugo.toml": "= broken", "users.csv": RATES}).pages
    plain = render({"b.csv": RATES, "tests/c.csv": RATES, "~$d.docx": b""})
    assert (list(plain.pages), plain.problems) == (["/b.csv"], [])


def test_without_the_extra_nothing_new_is_published(monkeypatch):
    monkeypatch.setattr(choice, "LIBRARIES", ("not_installed",))
    rendering = render({"a.csv": RATES, "b.docx": b"", "c.xls": b""})
    assert not rendering.pages
    assert rendering.survey.skipped == {
        "/a.csv": choice.NO_EXTRA,
        "/b.docx": choice.NO_EXTRA,
        "/c.xls": choice.OLD_FORMAT,
    }
