"""What was used in a day."""

from operator import add

import msgspec
from msgspec.structs import astuple


class Tally(msgspec.Struct, frozen=True):
    questions: int = 0
    """Those for which a model was called."""
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    embedding_tokens: int = 0
    anonymous_tokens: int = 0
    """The part of all three that anonymous callers used."""
    cost: float = 0
    """In US dollars, of the model calls whose price is known."""
    unpriced_calls: int = 0
    reserved: int = 0
    """Tokens set aside for questions that are being answered."""
    anonymous_reserved: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(add, astuple(self), astuple(other)))

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.embedding_tokens
