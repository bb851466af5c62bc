import pytest
from scipy.stats import binomtest

from evals.floors import parse_floors
from evals.metrics import rank, rank_scores, share
from store.errors import DocshellError


def test_rank_counts_distinct_pages_down_to_ten():
    assert rank(["a", "a", "b", "a", "c"], {"c", "z"}) == 3
    assert rank("abcdefghij", {"j"}) == 10
    assert rank("abcdefghijk", {"k"}) is None


def test_scores_of_a_rank():
    assert rank_scores(5) == {"hit@1": 0, "hit@5": 1, "hit@10": 1, "mrr@10": 0.2}
    assert rank_scores(6)["hit@5"] == 0
    assert set(rank_scores(None).values()) == {0}


@pytest.mark.parametrize("hits", [0, 1, 13, 20])
def test_the_interval_of_hits_is_wilsons(hits):
    ours, scipys = share([1] * hits + [0] * (20 - hits)), binomtest(hits, 20)
    assert (ours.low, ours.high) == pytest.approx(scipys.proportion_ci(method="wilson"), abs=1e-6)


def test_the_interval_of_graded_scores_agrees_with_the_standard_error():
    found = share([0.25, 0.75] * 200)
    assert (found.low, found.high) == pytest.approx((0.5 - 0.0245, 0.5 + 0.0245), abs=0.003)


def test_a_floor_names_its_score_or_takes_the_main_one():
    names = ["hit@5", "mrr@10"]
    assert parse_floors(["0.8", "MRR@10=.5"], names, "hit@5") == {"hit@5": 0.8, "mrr@10": 0.5}
    for wrong in ("80", "nan", "high", "hit@7=0.5"):
        with pytest.raises(DocshellError, match="--fail-under"):
            parse_floors([wrong], names, "hit@5")
