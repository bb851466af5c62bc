"""Numbers with their units, however they are spelt."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from agent.grounding.words import UNSPACED, phrase, terms

UNIT_NAMES = {
    ("time", 1e-9): "ns nanosecond",
    ("time", 1e-6): "µs microsecond",
    ("time", 1e-3): "ms msec millisecond milli ミリ秒 毫秒 milisegundo milliseconde millisekunden",
    ("time", 1): "s sec second 秒 초 segundo seconde sekunde sekunden secondi",
    ("time", 60): "min minute 分钟 分鐘 分 분 minuto minuten minuti",
    ("time", 3600): "h hr hour 時間 小时 小時 시간 hora heure stunde stunden",
    ("time", 86_400): "d day 天 日間 día dia jour tag tage tagen giorni",
    ("time", 604_800): "week 週間 周 semana semaine woche wochen",
    ("time", 2_629_800): "month か月 ヶ月 个月 個月 meses mois monat monate monaten",
    ("time", 31_557_600): "yr year 年間 año jahr jahre jahren",
    ("size", 1 / 8): "bit",
    ("size", 1): "byte バイト 字节",
    ("size", 2**10): "kb kib ki kilobyte",
    ("size", 2**20): "mb mib mi megabyte",
    ("size", 2**30): "gb gib gi gigabyte",
    ("size", 2**40): "tb tib ti terabyte",
    ("characters", 1): "character char 文字 字符",
    ("tokens", 1): "token",
    ("share", 0.01): "% ％ percent",
    ("dollars", 1): "$ usd dollar",
    ("dollars", 0.01): "cent",
    ("euros", 1): "€ eur euro",
    ("pounds", 1): "£ gbp",
}
UNITS = {name: unit for unit, names in UNIT_NAMES.items() for name in names.split()}
UNITS |= {f"{name}s": unit for name, unit in UNITS.items() if len(name) > 1 and name.isalpha()}

SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
SPELT = {
    **{word: n for n, word in enumerate(SMALL.split())},
    **{word: 10 * n for n, word in enumerate(TENS.split(), 2)},
    **{word: n for n, word in enumerate(ORDINALS.split(), 1) if n != 2},
    "once": 1,
    "single": 1,
    "twice": 2,
    "both": 2,
    "dozen": 12,
    "hundred": 100,
}
SCALES = {"hundred": 100, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9}
SCALES |= {"trillion": 1e12, "万": 1e4, "萬": 1e4, "億": 1e8, "亿": 1e8}
HAN_DIGITS = {character: n for n, character in enumerate("零一二三四五六七八九")} | {"两": 2}
HAN_POWERS = {"十": 10, "百": 100, "千": 1000}


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


LETTER = rf"[^\W\d_{UNSPACED}]"
QUANTITY = re.compile(
    rf"""(?P<currency>[$€£]\ ?)?
    (?: (?<!{LETTER})(?<![\d_])v?(?P<minus>(?<![^\s(=`])[-−])?
        (?P<digits>\d\d?:[0-5]\d(?!\d) | \d{{1,3}}(?:[ \u00a0\u202f]000)++(?!\d)
                  | \d{{1,30}}(?:[.,_]\d{{1,30}}){{0,9}}(?:e-?\d{{1,2}}\b)?)
      | \b(?P<words>(?:{_any_of(TENS.split())})[- ](?:{_any_of(SMALL.split()[1:10])})
                    |{_any_of(SPELT)}|an?(?=\ (?:second|minute|hour|day|week|month|year)\b))\b
      | (?P<han>[{"".join([*HAN_DIGITS, *HAN_POWERS])}]{{1,12}}) )
    (?:\ ?(?P<scale>{_any_of(SCALES)})(?!{LETTER}))?
    (?:[`*]{{0,2}}[ \u00a0-]?(?P<unit>{_any_of(UNITS)})(?!{LETTER}))?""",
    re.VERBOSE | re.IGNORECASE,
)
UNIT_WORD = re.compile(rf"(?<!{LETTER})(?:{_any_of(UNITS)})(?!{LETTER})", re.IGNORECASE)


@dataclass(frozen=True)
class Quantity:
    written: str
    before: str
    after: str
    """The text on each side of it."""
    readings: tuple[float | str, ...]
    """What it may mean: "1,500" differs by country, and "2.7.1" is a version and no number."""
    unit: tuple[str, float] | None
    """What it measures, and its size in that kind's base unit."""
    spelt: bool
    """In words, where it may be a mere figure of speech: "one way", "the two steps"."""

    @cached_property
    def settings(self) -> set[tuple[str, ...]]:
        """The three words around it, which stay the same when a sentence is copied."""
        before, after = phrase(self.before[-40:]).split()[-2:], phrase(self.after[:40]).split()[:2]
        spans = (*before, "", *after[:1]), (*before[-1:], "", *after)
        return {span for span in spans if len(span) == 4}

    @cached_property
    def counted(self) -> frozenset[str]:
        """The terms of the word after it."""
        return terms("".join(self.after.split()[:1]))

    def same_number(self, other: "Quantity") -> bool:
        """Whatever the units. Version 3.8 stands in 3.8.1."""
        return any(
            mine == theirs or (isinstance(theirs, str) and theirs.startswith(f"{mine}."))
            for mine in self.readings
            for theirs in other.readings
        )

    def same_amount(self, other: "Quantity") -> bool:
        """One minute is 60 seconds, and 50% is 0.5."""
        (kind, size), (other_kind, other_size) = (q.unit or ("share", 1) for q in (self, other))
        return kind == other_kind and any(
            math.isclose(mine * size, theirs * other_size)
            for mine in self.readings
            for theirs in other.readings
            if not isinstance(mine, str) and not isinstance(theirs, str)
        )


def quantities(text: str) -> Iterator[Quantity]:
    for found in QUANTITY.finditer(text):
        scale = SCALES.get((found["scale"] or "").lower(), 1) * (-1 if found["minus"] else 1)
        readings = tuple(r if isinstance(r, str) else round(r * scale, 12) for r in _read(found))
        if (found["scale"] or "").lower() == "k":  # It may be a name, as in 401k or 4K.
            readings += tuple(_read(found))
        unit = UNITS.get((found["currency"] or found["unit"] or "").strip().lower())
        before, after = (
            text[max(found.start() - 300, 0) : found.start()],
            text[found.end() : found.end() + 300],
        )
        yield Quantity(found[0], before, after, readings, unit, not found["digits"])


def units_named(text: str) -> set[tuple[str, float]]:
    """Also as parts of names, as in `timeout_ms` and `maxAgeSeconds`."""
    words = UNIT_WORD.findall(re.sub(r"(?<=[a-z]{2})(?=[A-Z])|['’]s\b", " ", text))
    words += ["years"] * bool(re.search(r"\b(?:age of|aged)\b", text))
    return {UNITS[word.lower()] for word in words if word.lower() in UNITS}


def _read(found: re.Match[str]) -> list[float | str]:
    if found["words"]:
        return [sum(SPELT.get(word, 1) for word in re.split("[- ]", found["words"].lower()))]
    if found["han"]:
        total = digit = 0
        for character in found["han"]:
            if character in HAN_POWERS:
                total, digit = total + (digit or 1) * HAN_POWERS[character], 0
            else:
                digit = digit * 10 + HAN_DIGITS[character]
        return [total + digit]
    digits = re.sub(r"[\s_]|:00|^0(?=\d:)", "", found["digits"])
    readings: list[float | str] = []
    for separator, point in (",", "."), (".", ","):
        grouped = rf"[1-9]\d{{0,2}}(?:[{separator}]\d{{3}})+"
        if re.fullmatch(rf"(?:{grouped}|\d+)(?:[{point}]\d+)?(?:[eE]-?\d+)?", digits):
            readings.append(float(digits.replace(separator, "").replace(point, ".")))
    if "," in digits and len(readings) < 2 and not re.search(r",\d{3}", digits):
        readings += [float(part) for part in digits.split(",") if part.isdecimal()]
    return readings or [digits]
