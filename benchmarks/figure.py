"""One measured figure, as every benchmark reports it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    docs: str
    """The documentation tree it was measured on."""
    value: float
    unit: str
    peer: str = ""
    peer_value: float | None = None
    """The peer's figure from the same run, in the same unit. Lower is better for both."""
