import os
import signal
import time

import pytest

from evals.questions import Question
from evals.runner import Runner

QUESTIONS = [Question(id=n, question=str(n), gold="a.md") for n in range(100)]


def score(question, output):
    return {"right": float(bool(output) and 1 / output["number"] > 0)}


def test_a_target_or_scorer_that_raises_scores_zero_and_order_is_kept():
    def target(question):
        if question == "1":
            raise RuntimeError("Boom")
        return {"number": int(question)}

    trials = Runner("set", QUESTIONS[:3]).run("system", target, score, {}, jobs=3)
    assert [trial.scores["right"] for trial in trials] == [0, 0, 1]
    assert "ZeroDivisionError" in trials[0].error
    assert [trial.error for trial in trials[1:]] == ["RuntimeError: Boom", None]


def test_ctrl_c_leaves_the_queued_questions_unasked():
    asked = []

    def target(question):
        asked.append(question)
        if question == "2":
            os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.2)
        return {"number": 1}

    with pytest.raises(KeyboardInterrupt):
        Runner("set", QUESTIONS).run("system", target, score, {}, jobs=2)
    assert len(asked) < len(QUESTIONS) / 2
