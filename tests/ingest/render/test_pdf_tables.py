import io

import pypdf
import pytest
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from tests.ingest.render.support import render, text

CAPS = [["City", "Junior", "Senior"], ["Oslo", "", "210"], ["Lima", "95", ""]]
TABLE = "| City | Junior | Senior |\n| --- | --- | --- |\n| Oslo |  | 210 |\n| Lima | 95 |  |"


def drawn(rows, boxes=()):
    """Each box is a cell's column, row, width and height."""
    steps = ["BT /F1 10 Tf 10 180 Td (Hotel caps) Tj ET"]
    steps += [f"{10 + 60 * x} {160 - 20 * y} {60 * w} {-20 * h} re S" for x, y, w, h in boxes]
    for y, row in enumerate(rows):
        steps += [
            f"BT /F1 10 Tf {14 + 60 * x} {146 - 20 * y} Td ({cell}) Tj ET"
            for x, cell in enumerate(row)
        ]
    writer, content = pypdf.PdfWriter(), DecodedStreamObject()
    page = writer.add_blank_page(200, 200)
    content.set_data("\n".join(steps).encode())
    page.replace_contents(content)
    font = {"/Subtype": NameObject("/Type1"), "/BaseFont": NameObject("/Helvetica")}
    page[NameObject("/Resources")] = table({"/Font": table({"/F1": table(font)})})
    writer.write(data := io.BytesIO())
    return text(render({"a.pdf": data.getvalue()}), "/a.pdf")


def table(entries):
    return DictionaryObject({NameObject(key): value for key, value in entries.items()})


@pytest.mark.parametrize("boxes", [[], [(x, y, 1, 1) for x in range(3) for y in range(3)]])
def test_empty_cell_does_not_move_its_neighbour(boxes):
    assert drawn(CAPS, boxes) == f"# A\n\n## Page 1\n\nHotel caps\n\n{TABLE}\n"


def test_merged_cell_stands_in_each_of_its_rows():
    boxes = [(0, 0, 1, 2), (1, 0, 1, 1), (1, 1, 1, 1)]
    assert "| Peru | Lima |\n| --- | --- |\n| Peru | Ica |" in drawn(
        [["Peru", "Lima"], ["", "Ica"]], boxes
    )


def test_rows_without_a_rule_between_them_stay_apart():
    boxes = [(x, y, 1, height) for x in range(3) for y, height in ((0, 1), (1, 2))]
    rows = [CAPS[0], ["Oslo", "1", "2"], ["Lima", "3", "4"]]
    assert "| Oslo | 1 | 2 |\n| Lima | 3 | 4 |" in drawn(rows, boxes)


def test_text_aligned_with_spaces_is_no_table():
    lines = ["1     2     3", "4     5     6"]
    assert drawn([[line] for line in lines]).endswith("\n".join([*lines, ""]))
