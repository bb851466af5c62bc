"""Needles: short runs of bytes, each from a set, which can be found far quicker than a regex."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

import regex

from fsserver.shell.grep import syntax as s

ASCII, HIGH = bytes(range(128)), bytes(range(128, 256))
WORD = regex.sub(rb"\W", b"", ASCII)
LONGEST = 64
CASE_BIT = 32
SHARES = {
    b" ": 0.15, b"etaoinsr": 0.05, b"cdlmpuh\n": 0.022, b"fgbywv.-/,": 0.011,
    b"k*`_()#:\"01ASIC": 0.004, HIGH: 0.003,
}  # fmt: skip
"""Roughly how much of a page each byte makes up. It decides speed, never the result."""
SHARE = [next((share for each, share in SHARES.items() if n in each), 0.0015) for n in range(256)]


@dataclass(frozen=True)
class Slot:
    allowed: bytes
    wide: bool = False
    """Whether it may stand for a character of several bytes. Then it must end its needle, and a
    byte beyond ASCII leaves the match in doubt."""
    side: int = 0
    """-1 or 1 if it only looks at the byte before or after the match."""
    needs_word: bool = False
    """Whether it fits only beside a word character, as \\b does."""

    @cached_property
    def share(self) -> float:
        return min(sum(SHARE[byte] for byte in self.allowed), 1.0)


Slots = tuple[Slot, ...]
NO_WORD = ASCII.translate(None, WORD) + HIGH
EDGES = {
    s.START: Slot(b"\n", side=-1),
    s.END: Slot(b"\n", side=1),
    s.NO_WORD_BEFORE: Slot(NO_WORD, True, -1),
    s.NO_WORD_AFTER: Slot(NO_WORD, True, 1),
    s.WORD_START: Slot(NO_WORD, True, -1, needs_word=True),
    s.WORD_END: Slot(NO_WORD, True, 1, needs_word=True),
    s.BOUNDARY: Slot(NO_WORD, True, needs_word=True),
}


@lru_cache(4096)
def slots_of(node: s.Char | s.Class | s.Assertion) -> Slots | None:
    if isinstance(node, s.Assertion):
        return (EDGES[node],) if node in EDGES else None
    if isinstance(node, s.Class):
        source = f"(?{'i' * node.fold}:[{'^' * node.negated}{node.members}])"
        allowed = "".join(regex.findall(source, ASCII.decode())).encode().replace(b"\n", b"")
        wide = node.negated or not node.members.isascii() or regex.search(r"\\[pP]", node.members)
        return (Slot(allowed + HIGH, True),) if wide else (Slot(allowed),) if allowed else None
    cases = {node.char, node.char.lower(), node.char.upper()} if node.fold else {node.char}
    if len(cases) == 1:
        return tuple(Slot(bytes([byte])) for byte in node.char.encode())
    # The cases of other letters differ in more than one bit, so they are left to RE2.
    return (Slot("".join(sorted(cases)).encode()),) if node.char.isascii() else None


class Stretch(NamedTuple):
    offset: int
    text: bytes
    bit: int
    """What is set in every byte of the text that it is looked for in."""


@dataclass(frozen=True)
class Needle:
    slots: Slots

    @cached_property
    def literal(self) -> Stretch:
        """Its longest fixed stretch, in either case if that is much longer."""
        exact, folded = self._stretch(0), self._stretch(CASE_BIT)
        return folded if len(exact.text) < min(4, len(folded.text)) else exact

    def _stretch(self, bit: int) -> Stretch:
        best, at = Stretch(0, b"", bit), 0
        forms = [{byte | bit for byte in slot.allowed[:3]} for slot in self.slots]
        for fixed, group in groupby(forms, lambda form: len(form) == 1):
            members = list(group)
            text = bytes(min(form) for form in members) if fixed else b""
            # Finds must not overlap, since the search goes on from the end of each.
            while any(text.startswith(text[n:]) for n in range(1, len(text))):
                text = text[:-1]
            best = Stretch(at, text, bit) if len(text) > len(best.text) else best
            at += len(members)
        return best

    @cached_property
    def cost(self) -> float:
        """About how many milliseconds a megabyte takes, if each find is then checked."""
        # Neighbouring bytes are far from independent.
        chance = math.prod(slot.share for slot in self.slots) ** 0.8
        return (0.08 if len(self.literal.text) > 2 else 0.25) + 1500 * chance


def best_needle(slots: Slots) -> tuple[Needle | None, bool]:
    """The most telling part that has a fixed layout, and whether that is all of it."""
    parts: list[list[Slot]] = [[]]
    kept = 0
    for n, slot in enumerate(slots[:LONGEST]):
        if slot.needs_word:
            sides = [side for side in (-1, 1) if slot.side != -side and _is_word(slots, n - side)]
            if not sides:
                continue
            slot = replace(slot, side=sides[0])
        kept += 1
        if slot.side < 0:
            parts.append([])
        parts[-1].append(slot)
        if slot.side > 0:
            parts.append([])
        elif slot.wide and parts[-1][1:] and n + 1 < len(slots):
            parts.append([slot])
    # A wide first slot is its character's last byte, and a wide last slot its first byte.
    needles = [Needle(tuple(part)) for part in parts if part[1:] or (part and not part[0].side)]
    best = min(needles, key=lambda needle: needle.cost, default=None)
    return best, best is not None and len(best.slots) == kept == len(slots)


def _is_word(slots: Slots, n: int) -> bool:
    return 0 <= n < len(slots) and not slots[n].side and not slots[n].allowed.translate(None, WORD)
