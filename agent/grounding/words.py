"""The words of a text that carry its meaning, and the language that it is in."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import filterfalse, pairwise

from Stemmer import Stemmer

FUNCTION_WORDS = {
    "english": """a about above after again all also although am an and another any are aren as at
        be because been before being below between both but by can cannot could couldn d did didn
        do does doesn doing don during each either else etc even every for from further had hadn
        has hasn have haven having he her here him his how however i if in into is isn it its
        itself just let ll m may me might more most much must mustn my needn neither no nor not of
        on once one only onto or other otherwise our out over own per re s same shall she should
        shouldn since so some such t than that the their them then there therefore these they this
        those though through thus to too under until up upon us ve very via was wasn we well were
        weren what when where whether which while who whom whose why will with within without won
        would wouldn yes yet you your""",
    "spanish": """al como con cuando cuál cómo de del el ella en es esta este está las lo los más
        para pero por puede puedes que qué se ser si sin sobre su sus tiene un una y la""",
    "french": """au aux avec ce ces cette comme dans de des du elle en est et il la le les leur
        mais ne ou par pas peut pour pouvez qu que qui se sont sur un une vous votre à être""",
    "german": """als auch auf aus bei beträgt das dem den der des die ein eine einen einer es für
        ist kann können mit nach nicht oder sich sie sind und von wenn werden wird wie zu zum""",
    "portuguese": """ao com como da das de dos ela ele em está mais mas na nas não ou para pelo
        pode por que se seu sua são um uma você é""",
    "italian": """al che con da del della di e gli il la le nel nella non puoi può se si sono su
        un una è""",
    "dutch": "aan als bij dat de een en het je kan kunt met niet om op te van voor wordt zijn",
    "indonesian": "adalah akan anda atau dan dapat dari dengan di ini itu ke pada tidak untuk yang",
}
FRAMING = """able according achieve actually additionally affect allow already always answer
    appropriate approach based become called case certain choice come common consider correct
    crucial depend describe detail determine different docs documentation done due ensure especially
    essential eventually example explain find first following furthermore generally get give go
    help impact important include indicate information instance instead involve known later lead
    like likely look made main make many mean mention necessary need non note now obtain occur
    offer often overall page part particular passage please possible potential primarily provide
    put question rather really refer regarding require result say second section see seem several
    show significant similar simply sometimes source specific specify state step still suggest
    summary sure take thing third try two three typically use usually various vary want way"""
"""Words with which an answer is worded, whatever it says."""

_LANGUAGES = {name: frozenset(words.split()) for name, words in FUNCTION_WORDS.items()}
_ENGLISH = _LANGUAGES["english"]
# Without its cache a stemmer runs no Python code, so threads may share it.
_STEMMER = Stemmer("english", 0)
_FRAMING = frozenset(_STEMMER.stemWords(FRAMING.split()))
_FOREIGN = frozenset(w for words in _LANGUAGES.values() for w in words if len(w) < 3 or w > "z")

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Scripts that set no spaces between words, or join their particles on."""
WORD = re.compile(rf"[{UNSPACED}]+|[^\W\d_{UNSPACED}]+")
CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
HIRAGANA = re.compile("[\u3040-\u309f]+|[的了是在和为為]")


def terms(text: str) -> frozenset[str]:
    """Word stems. In a script without spaces, pairs of characters."""
    return frozenset().union(*map(_run_terms, text.split()))


def is_function_word(word: str) -> bool:
    return word.lower() in _ENGLISH


def phrase(text: str) -> str:
    """The text without case, markup and punctuation, so that a quotation can be looked for."""
    return " ".join(re.findall(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+", text.casefold()))


def language(text: str) -> str:
    """A name that is the same for texts in one language. English, unless something shows more."""
    words = Counter(WORD.findall(text.lower()))
    votes = defaultdict[str, float](float)
    for name, known in _LANGUAGES.items():
        votes[name] = sum(words[word] for word in words.keys() & known)
    for word in filterfalse(str.isascii, words.elements()):
        if word[0] > "\u036f":
            script = unicodedata.name(word[0], "?").split()[0]
            votes["CJK" if script in ("HIRAGANA", "KATAKANA") else script] += len(word) / 2
        else:
            votes["accented"] += 0.6
    best = max(["english", *votes], key=lambda name: votes[name])
    if best == "CJK" and len(re.findall("[\u3040-\u30ff]", text)) > votes[best] / 5:
        return "japanese"
    return best if votes[best] > 1 else "english"


@lru_cache(maxsize=1 << 15)
def _run_terms(run: str) -> tuple[str, ...]:
    """Of what stands between two spaces. Splitting there is much quicker than finding words."""
    return tuple(term for word in WORD.findall(run) for term in _word_terms(word))


@lru_cache(maxsize=1 << 15)
def _word_terms(word: str) -> tuple[str, ...]:
    if re.match(f"[{UNSPACED}]", word):
        # Particles and endings change with the wording, so only what lies between them counts.
        runs = filter(None, HIRAGANA.split(word))
        return tuple(pair for run in runs for pair in [*map("".join, pairwise(run))] or [run])
    parts = (part.casefold() for part in CAMEL.split(word))
    stems = (_STEMMER.stemWord(p) for p in parts if p not in _ENGLISH and p not in _FOREIGN)
    # Cut short, a stem also matches its relatives, and the inflections of other languages.
    return tuple(stem[:6] for stem in stems if len(stem) > 1 and stem not in _FRAMING)
