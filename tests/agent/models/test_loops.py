import random

import pytest

from agent.models.loops import is_looping

WORDS = ["set", "the", "timeout", "to", "`none`", "and", "retry.", "\n", "widgets"]


@pytest.mark.parametrize("seed", range(30))
def test_a_loop_is_found_wherever_it_stands_and_its_first_rounds_are_no_loop(seed):
    chance = random.Random(seed)
    opening, again = (" ".join(chance.choices(WORDS, k=chance.randint(1, 250))) for _ in range(2))
    assert not is_looping(opening + again * 2)
    assert is_looping((opening + again * 5000)[: chance.randint(9000, 9900)])


def test_a_list_that_only_counts_on_is_a_loop():
    assert is_looping("".join(f"{n}. Restart the server.\n" for n in range(80)))


def test_a_round_that_has_its_own_end_twice_is_a_loop():
    refrain = "Restart the server and wait. " * 4
    assert is_looping(f"First this. {refrain}Then that. {refrain}" * 10)


def test_rows_that_differ_only_in_their_values_are_no_loop():
    assert not is_looping("".join(f"| worker | {8000 + n} | open |\n" for n in range(200)))
