import io
import random
import re
from itertools import product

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
    return read(steps)


def at(x, y, words):
    return f"BT /F1 10 Tf {x} {y} Td ({words}) Tj ET"


def read(*pages, font="/Helvetica"):
    writer = pypdf.PdfWriter()
    for steps in pages:
        page, content = writer.add_blank_page(200, 200), DecodedStreamObject()
        content.set_data("\n".join(steps).encode())
        page.replace_contents(content)
        fonts = {"/F1": table({"/Subtype": NameObject("/Type1"), "/BaseFont": NameObject(font)})}
        page[NameObject("/Resources")] = table({"/Font": table(fonts)})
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


def placed(rows, top, ruled=False):
    """Right-aligned in Courier, whose letters are 6 wide, with less than a space between cells."""
    cells = [(x, y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    rules = [f"{2 + 34 * x} {top - 3 - 12 * y} 34 12 re S" for x, y, _ in cells if ruled]
    return rules + [at(34 * (x + 1) - 6 * len(cell), top - 12 * y, cell) for x, y, cell in cells]


def cells(page):
    rows = (line[2:-2].split(" | ") for line in page.split("\n") if line.startswith("| "))
    return [row for row in rows if row[0] != "---"]


@pytest.mark.parametrize("seed", range(12))
def test_values_of_a_dense_table_keep_their_header_over_a_page_break(seed):
    dice, header = random.Random(seed), ["Place", "Night", "A day", "Meals", "Taxis"]
    rows = [
        [f"Row{n}", *(str(dice.randrange(10**5)) * (dice.random() < 0.6) for _ in range(3)), "7"]
        for n in range(8)
    ]
    pages = placed([header, *rows[:4]], 60, seed % 2), placed(rows[4:], 180, seed % 2)
    assert cells(read(*pages, font="/Courier")) == [header, *rows[:4], header, *rows[4:]]


def test_table_under_a_caption_is_not_given_the_header_of_the_last():
    second = [["Year", "2023", "2024"], ["Oslo", "1", "2"]]
    pages = placed([["City", "Low", "High"], *CAPS[1:]], 40), [at(9, 190, "Trips")]
    assert cells(read(pages[0], pages[1] + placed(second, 170), font="/Courier"))[3:] == second


def test_wrapped_cell_stays_in_its_row():
    steps = [at(10, 150, "City"), at(60, 150, "Note"), at(130, 150, "Cap"), at(10, 130, "Oslo")]
    steps += [at(60, 136, "Ask the"), at(60, 124, "desk"), at(130, 130, "95")]
    assert cells(read(steps)) == [["City", "Note", "Cap"], ["Oslo", "Ask the desk", "95"]]


def test_header_beside_its_values_is_theirs():
    steps = [at(10, 150, "City"), at(50, 150, "Low"), at(120, 150, "High"), at(10, 130, "Oslo")]
    steps += [at(90, 130, "1"), at(10, 110, "Lima"), at(170, 110, "2")]
    assert cells(read(steps)) == [["City", "Low", "High"], ["Oslo", "1", ""], ["Lima", "", "2"]]


def test_number_of_the_page_is_no_value():
    steps = [*placed([["City", "Low", "High"], *CAPS[1:]], 60), at(62, 10, "4")]
    assert cells(read(steps, font="/Courier"))[1:] == CAPS[1:]


@pytest.mark.parametrize(
    ("line", "shown"),
    [("40 153 m 52 153 l", "~~25~~"), ("40 148 m 52 148 l", "25"), ("0 153 m 200 153 l", "25")],
)
def test_only_a_line_through_words_strikes_them_out(line, shown):
    page = read([at(10, 150, "Take 25 27 days"), f"{line} S"], font="/Courier")
    assert page.endswith(f"Take {shown} 27 days\n")


@pytest.mark.parametrize("seed", range(10))
def test_no_word_is_lost_wherever_it_stands(seed):
    dice, font = random.Random(seed), ("/Courier", "/Unknown")[seed % 5 == 0]
    pages, count = [], 0
    for _ in range(2):
        steps = ["5 5 m 9 9 30 9 40 5 c 90 5 l S", *placed([[""] * 4] * 3, 60, seed % 3 == 0)]
        for y, x in product(range(190, 10, -12), range(5, 170, 34)):
            if dice.random() < 0.5:
                slip = [dice.choice([0, 0, 0, 0, 0, 7, -9, 20]) for _ in "xy"]
                steps.append(at(x + slip[0], y + slip[1], f"w{(count := count + 1)}."))
        pages.append(steps)
    assert len(set(re.findall(r"w\d+\.", read(*pages, font=font)))) == count
