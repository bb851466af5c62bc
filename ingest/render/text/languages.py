"""Which language a page is in, from its words or from a tag in its path."""

import re
from collections import Counter

from ingest.values import word_set

CODES = word_set(
    "af am ar az be bg bn bs ca cs cy da de el en es et eu fa fi fr ga gl gu he hi hr hu hy id is "
    "it ja ka kk km kn ko lt lv mk ml mn mr ms my nb ne nl nn no pa pl pt ro ru si sk sl sq sr sv "
    "sw ta te th tl tr uk ur uz vi zh"
)
ALIASES = {"cn": "zh-hans", "jp": "ja", "kr": "ko", "tw": "zh-hant", "ua": "uk"}
COMMON = {
    "en": "the and of to is you with that for this are your",
    "de": "der und das ist sie mit nicht den ein eine werden wird",
    "es": "el los las una para con del puedes por como su más",
    "fr": "le les des et est vous pour une dans du avec votre",
    "pt": "não você uma para com os do da em é ao seu",
    "it": "il di che per è non una della gli sono con questo",
    "nl": "het een van je niet voor dat met op zijn wordt deze",
    "tr": "bir ve bu için ile olarak gibi daha veya şekilde",
    "pl": "się nie jest na że aby oraz przez lub można",
    "id": "yang dan untuk dengan ini anda dari akan dapat tidak",
    "vi": "của và các là bạn được trong một có cho",
}
WORDS = {language: words.split() for language, words in COMMON.items()}
SCRIPTS = {
    "zh": "\u4e00-\u9fff",
    "ja": "\u3041-\u30fa",
    "ko": "\uac00-\ud7af",
    "ru": "\u0400-\u04ff",
    "hi": "\u0900-\u097f",
    "ar": "\u0600-\u06ff",
    "he": "\u0590-\u05ff",
    "el": "\u0370-\u03ff",
    "th": "\u0e00-\u0e7f",
    "bn": "\u0980-\u09ff",
}
SAMPLE = 1500


def tag(name: str) -> str:
    """The BCP 47 tag that a folder name such as "pt_BR" or "zh-TW" stands for, if any."""
    name = name.lower().replace("_", "-")
    language, _, region = name.partition("-")
    if language not in CODES or not re.fullmatch(r"[a-z]{2}|han[st](?:-[a-z]{2})?|419|", region):
        return ALIASES.get(name, "")
    if language == "zh":
        return "zh-hant" if region.startswith(("hant", "tw", "hk", "mo")) else "zh-hans"
    return name


def detect(text: str) -> str:
    """The language of some prose, or "" if there is too little to tell."""
    sample = re.sub(r"\]\([^)\n]{0,500}\)|`[^`\n]*`", "", text[:SAMPLE])
    counts = Counter(sample.lower().split())
    scores = {language: sum(map(counts.__getitem__, words)) for language, words in WORDS.items()}
    best = max(scores, key=scores.__getitem__)
    if not sample.isascii() and len(sample.encode()) > len(sample) * 1.1:
        sizes = {
            key: sum(map(len, re.findall(f"[{span}]+", sample))) for key, span in SCRIPTS.items()
        }
        script = max(sizes, key=sizes.__getitem__)
        if sizes[script] > 4 * scores[best] + 1:
            return _variety(script, sample, sizes)
    return best if scores[best] >= 3 else ""


def _variety(script: str, sample: str, sizes: dict[str, int]) -> str:
    if script == "ru":
        return "uk" if len(re.findall("[іїє]", sample)) > len(re.findall("[ыэё]", sample)) else "ru"
    if script != "zh":
        return script
    if sizes["ja"] * 3 > sizes["zh"]:
        return "ja"
    # GB 2312 has the Simplified characters and Big5 the Traditional ones.
    lost = [sample.encode(codec, "replace").count(b"?") for codec in ("gb2312", "big5")]
    return "zh-hant" if lost[0] > lost[1] else "zh-hans"
