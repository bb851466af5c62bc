import numpy as np

from agent.chat.questions import Unanswered
from docshell.insights.gaps import group
from tests.support.embeddings import embed

QUESTIONS = [
    "Can I get a refund?",
    "is there a helm chart yet",
    "Is there a Helm chart?",
    "is there a  helm chart",
    "Can I get a full refund?",
    "Does it speak Welsh?",
]


class Words:
    """The stand-in's vectors. `crowding` pulls them all together, as some real models do."""

    def __init__(self, crowding=0):
        self.crowding = crowding

    def documents(self, texts):
        english = [text.encode("ascii", "ignore").decode() for text in texts]
        vectors = np.array([[*embed(text), self.crowding] for text in english])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def reads(self, text):
        return float(text.isascii())


def grouped(questions, embedder):
    asked = [Unanswered(text, str(n), "no citation", None) for n, text in enumerate(questions)]
    return [(same[0].question, len(same)) for same in group(asked, embedder)]


def test_questions_are_grouped_by_meaning_and_ranked_by_count_whatever_the_models_scale():
    expected = [("Is there a Helm chart?", 3), (QUESTIONS[0], 2), (QUESTIONS[-1], 1)]
    assert grouped(QUESTIONS, Words()) == expected
    assert grouped(QUESTIONS, Words(crowding=3)) == expected


def test_without_an_embedder_only_the_same_wording_is_grouped():
    assert [count for _, count in grouped(QUESTIONS, None)] == [2, 1, 1, 1, 1]


def test_questions_that_the_model_cannot_read_do_not_all_fall_together():
    questions = ["返金できますか？", "料金はいくら？", "返金できますか"]
    assert grouped(questions, Words()) == [("返金できますか？", 2), ("料金はいくら？", 1)]
