"""Traditional and Simplified Chinese, by OpenCC's tables."""

from functools import cache

from opencc import OpenCC


@cache
def _converter(name: str) -> OpenCC:
    return OpenCC(name)


def simplified(character: str) -> str:
    """One form for all variants of a character, whatever stands around it."""
    return _converter("t2s").convert(_converter("tw2s").convert(character))


def variety(text: str) -> str | None:
    """The language tag of Chinese text, or None if it is written alike in both."""
    traditional, simple = (
        sum(a != b for a, b in zip(text, _converter(name).convert(text), strict=False))
        for name in ("t2s", "s2tw")
    )
    if traditional == simple:
        return None
    return "zh-hant" if traditional > simple else "zh-hans"


def reworded(text: str) -> str:
    """The text in the words of the other variety: 伺服器 for 服务器, and the reverse."""
    return _converter("s2twp" if variety(text) == "zh-hans" else "tw2sp").convert(text)
