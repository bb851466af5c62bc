"""One measured figure, as every benchmark reports it."""

import math
from dataclasses import dataclass

TIMES = ("ms", "s")


@dataclass(frozen=True)
class Figure:
    name: str
    docs: str
    """The documentation tree it was measured on."""
    value: float
    unit: str
    peer: str = ""
    peer_value: float | None = None
    """The peer's figure from the same run, in the same unit."""

    @property
    def speedup(self) -> float | None:
        """How many times as fast as the peer. Only times have one: rates are read side by side."""
        if self.unit in TIMES and self.value and self.peer_value:
            return self.peer_value / self.value
        return None

    @property
    def shown(self) -> str:
        return _quantity(self.value, self.unit)

    @property
    def comparison(self) -> str:
        if self.peer_value is None:
            return ""
        theirs = _quantity(self.peer_value, self.unit)
        if self.speedup:
            return f"{ratio(self.speedup)} as {self.peer} ({theirs})"
        return f"{theirs} for {self.peer}"


def ratio(speedup: float) -> str:
    times, word = (speedup, "fast") if speedup >= 1 else (1 / speedup, "slow")
    return f"{times:.{1 if times < 10 else 0}f}x as {word}"


def _quantity(value: float, unit: str) -> str:
    if unit == "%" and 99 < value < 100:  # Nearly all must not read as all.
        number = f"{math.floor(value * 100) / 100:g}"
    else:
        number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    if value == 1 and unit not in TIMES:
        unit = unit.removesuffix("s")
    return number + unit if unit in ("%", "") else f"{number} {unit}"
