"""What a question asks, without the words that only shape it."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations

from Stemmer import Stemmer

from fsserver.search.query import FILLER
from fsserver.snapshot.index.chinese import simplified
from fsserver.snapshot.index.terms import HAN
from fsserver.snapshot.view import View

MAX_QUESTION = 2000
SAMPLED_PAGES = 200
SHAPING = """actually anyone best compatible ever explain get go hello hi just know mean one own
please possible properly really still support tell thanks use very via want way work"""
ASKING = (
    "请问|如何|怎么样|怎么|怎样|是否|能否|可以|支持|使用|方法|教えて|[我的是能在中吗呢呀啊了ぁ-ゟ]"
)
"""The same for Chinese and Japanese, whose endings and particles are in hiragana."""
KINDS = {
    "why": r"\bwhy\b|为什么|为何|なぜ|どうして|理由",
    "where": r"\bwhere\b|哪里|哪儿|どこ",
    "when": r"^when\b|什么时候|何时|いつ",
    "who": r"^who\b|谁|だれ",
    "what": r"^what(?: is|'s) an?\b|什么是|是什么|とは何?",
    "not": r"\b(?:not|no|never|without|cannot|(?:do|does|is|ca|wo)nt|\w+n't|nicht|ohne|pas|sans"
    r"|sin|não|non|не)\b|[不没]|ない|ません",
}
SYNONYMS = (
    "enable, activate, turn on, switch on, 开启, 启用, 有効",
    "disable, deactivate, turn off, switch off, 关闭, 禁用, 無効",
    "remove, delete, clear, erase, get rid of, 删除, 清除, 移除, 削除, 消す",
    "change, set, configure, modify, customize, adjust, 修改, 更改, 更换, 设置, 配置, 変更, 設定",
    "upgrade, update, 升级, 更新, アップグレード, アップデート",
    "create, make, generate",
    "setup, set up",
    "start, launch",
    "run, execute",
    "increase, raise",
    "decrease, reduce, lower",
    "exclude, ignore, skip",
    "price, cost",
    "maximum, max",
    "minimum, min",
    "folder, directory",
    "login, log in, sign in",
    "logout, log out, sign out",
)
"""Embedders put "enable" as near to "disable" as to "turn on", so these cannot be left to them."""
SPLIT_VERB = re.compile(r"\b(turn|switch|log|sign) (.{1,60}?) (on|off|in|out)\b(?! \w)")
WORD = re.compile(
    rf"[{HAN}]|[ァ-ヺー]+|(?:(?<![\w-])--?)?(?:[^\W{HAN}぀-ヿ]|(?<=[a-z\d])\.(?=[a-z\d]))+[+#]*"
)
NAME = re.compile(r"`([^`]+)`|((?<=[^.?!] )[A-Z]\w+|\w+[A-Z]\w*)", re.ASCII)
DIRECTED = re.compile(r"(\b(?:from|to|into|than|before|after|inside|over)\b|[从到比]|から)")
# Without its cache a stemmer runs no Python code, so threads may share it.
_stem = Stemmer("english", 0).stemWord
_SHAPING = frozenset(map(_stem, f"{FILLER} {SHAPING}".split()))


@dataclass(frozen=True)
class Intent:
    words: dict[str, str]
    """By their stems, in order. A Han character is a word."""
    exact: frozenset[str]
    """The stems of names and numbers, for which no other word can stand."""
    kinds: frozenset[str]
    """The keys of KINDS that it has. "Why" asks something else than "how"."""
    sides: tuple[frozenset[str], ...]
    """The stems between words such as "from" and "to"."""


@lru_cache(maxsize=1 << 15)
def intent(question: str, product: str) -> Intent:
    """`product` is left out: with a name in common, any two short questions look alike."""
    question = question[:MAX_QUESTION]
    text, kinds = folded(question), set()
    for kind, pattern in KINDS.items():
        text, found = re.subn(folded(pattern), " ", text)
        kinds |= {kind} if found else set()
    named = "" if question.isupper() or question.istitle() else question
    names = {_stem(word) for found in NAME.findall(named) for word in _words(" ".join(found))}
    words = stems(text, frozenset(names))
    words.pop(product, None)
    exact = {stem for stem in words if stem in names or not re.fullmatch(r"[a-zà-я]+", stem)}
    lead, *rest = DIRECTED.split(text, maxsplit=5)
    # "To B from A" is "from A to B".
    ordered = sorted(zip(rest[::2], rest[1::2], strict=True), key=lambda side: side[0] != "from")
    sides = tuple(frozenset(stems(side)) for _, side in [("", lead), *ordered])
    return Intent(words, frozenset(exact), frozenset(kinds), sides)


def is_reversed(one: Intent, other: Intent) -> bool:
    """As "from Mocha to Jest" is of "from Jest to Mocha"."""
    return any(
        (before - after) & (later - earlier) and (after - before) & (earlier - later)
        for before, after in combinations(one.sides, 2)
        for earlier, later in combinations(other.sides, 2)
    )


def stems(text: str, kept: frozenset[str] = frozenset()) -> dict[str, str]:
    """The words that carry meaning, by a stem that synonyms share."""
    phrases, firsts = _synonyms()
    text = SPLIT_VERB.sub(r"\1 \3 \2", folded(text))
    text = phrases.sub(lambda found: f" {firsts[found[0]]} ", text)
    found = {}
    for word in _words(re.sub(folded(ASKING), " ", text)):
        if (stem := _stem(word)) in kept:
            found[stem] = word
        elif stem not in _SHAPING:
            found[_stem(firsts.get(stem, word))] = word
    return found


@lru_cache(maxsize=64)
def folded(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'").strip()
    return re.sub(f"[{HAN}]", lambda found: simplified(found[0]), text)


def product_name(view: View) -> str:
    """The stem of the name that far more pages use than any other, if a title has it too."""
    paths = list(view.numbers)
    pages: Counter[str] = Counter()
    for path in paths[:: len(paths) // SAMPLED_PAGES + 1]:
        text = bytes(view.read(path)[:20_000]).decode(errors="ignore")
        # In the middle of a sentence, only a name has a capital.
        names = re.findall(r"(?<=[a-z,\x80-\uffff] |.[\x80-\uffff])[A-Z]\w+", text, re.ASCII)
        pages.update({_stem(name.lower()) for name in names})
    (name, most), (_, second), *_ = *pages.most_common(2), ("", 0), ("", 0)
    titled = (name in map(_stem, _words(page.title)) for page in view.snapshot.pages)
    return name if second < 0.8 * most and any(titled) else ""


def _words(text: str) -> list[str]:
    return WORD.findall(folded(text))


@cache
def _synonyms() -> tuple[re.Pattern[str], dict[str, str]]:
    """What finds the synonyms that are more than one word, and the first of its line for each."""
    lines = [folded(line).split(", ") for line in SYNONYMS]
    firsts = {other: line[0] for line in lines for other in line}
    phrases = [rf"\b{other}\b" for other in firsts if " " in other]
    phrases += [other for other in firsts if not other.isascii()]
    return re.compile("|".join(phrases)), firsts | {_stem(k): v for k, v in firsts.items()}
