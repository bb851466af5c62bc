"""Tells when a model has begun to write the same thing again and again."""

import re

from agent.errors import BadReply

SHORTEST, ROUNDS = 1000, 4
"""A loop has gone on for so many characters, and come round so often."""
WINDOW, PROBE = 8000, 100
ITEM_NUMBER = re.compile(r"(?m)^ *\d+(?=[.)] )")


class Looping(BadReply):
    """It is the question that sends a model round in circles, so others may still ask it."""


def is_looping(text: str) -> bool:
    """Whether the text ends in a loop. One in a numbered list counts, although its numbers rise."""
    text = ITEM_NUMBER.sub("", text[-WINDOW:])
    probe, end = text[-PROBE:], len(text) - 1
    # The last words may come more than once in each round.
    while (at := text.rfind(probe, 0, end)) >= 0:
        period = len(text) - len(probe) - at
        if (length := max(SHORTEST, ROUNDS * period)) > len(text):
            break
        if text[-length:-period] == text[period - length :]:
            return True
        end = at + len(probe) - 1
    return False
