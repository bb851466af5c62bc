import numpy as np
import pytest

from docshell.insights.gaps.grouping import group
from docshell.insights.gaps.intent import product_name
from fsserver.snapshot.view import View
from tests.support.embeddings import embed
from tests.support.snapshots import make_snapshot


class Words:
    """The stand-in's vectors. `crowding` pulls them all together, as some real models do."""

    def __init__(self, crowding=0):
        self.crowding = crowding

    def documents(self, texts):
        vectors = np.array([[*embed(text), self.crowding] for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def reads(self, text):
        return float(text.isascii())


@pytest.mark.parametrize(
    "questions",
    [
        ["How do I install Jest?", "how to install it", "Installing JEST"],
        ["How do I turn coverage off?", "disable coverage in Jest"],
        ["Migrating from Mocha to Jest", "How do I migrate to Jest from Mocha?"],
        ["如何安装 Jest？", "怎樣安裝", "Jest 怎么安装"],
        ["キャッシュを削除するには？", "Jestのキャッシュの削除方法"],
        ["What is Jest?", "what is  jest"],
    ],
)
def test_wordings_of_one_question_are_one_group(questions):
    assert len(group(questions, "jest", None)) == 1


@pytest.mark.parametrize("embedder", [None, Words(), Words(crowding=5)])
def test_near_misses_stay_apart(embedder):
    questions = [
        *(f"How do I {verb} Jest?" for verb in ("install", "uninstall", "upgrade", "use")),
        *("How do I install Jest on Windows?", "Where do I install Jest?", "What is Jest?"),
        *("Why is it mocked?", "Why is it not mocked?", "Why isn't it cached?"),
        *("Migrate from Mocha to Jest", "Migrate from Jest to Mocha"),
        *("Does Node 20 work?", "Does Node 22 work?", "What is `for`?", "What is `it`?"),
        *("Handle GET requests", "Handle requests", "Is C supported?", "Is C++ supported?"),
        *("如何安装？", "如何卸载？", "返金できますか？", "料金はいくら？", "???", "🙂"),
    ]
    assert [
        [questions[n] for n in one] for one in group(questions, "jest", embedder) if one[1:]
    ] == []


@pytest.mark.parametrize("crowding", [0, 3])
def test_the_embedder_judges_one_more_word_whatever_its_scale(crowding):
    long = "export monthly invoice totals per customer region spreadsheet"
    questions = [long, f"{long} quickly", "export totals", "export totals quickly"]
    assert group(questions, "", Words(crowding)) == [[0, 1], [2], [3]]
    assert len(group(questions, "", None)) == 4


def test_the_products_name_is_found_unless_two_compete():
    pages = {f"/{n}.md": "# About Lantern\n\nStart the Lantern daemon.\n" for n in range(4)}
    assert product_name(View(make_snapshot(pages))) == "lantern"
    pages |= {f"/b{n}.md": "# About Beacon\n\nStart the Beacon daemon.\n" for n in range(4)}
    assert product_name(View(make_snapshot(pages))) == ""
