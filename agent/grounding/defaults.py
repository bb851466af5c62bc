"""A value in an example, or one that is only mentioned, is not the default. English only."""

import re
from collections.abc import Sequence

from agent.grounding.evidence import Evidence, Statement
from agent.grounding.polarity import NOT
from agent.grounding.quantities import Quantity
from agent.grounding.words import terms

CLAIMS_BEFORE = re.compile(
    r"(?i)\b(?:default\b(?:(?! but | and )[^,;]){0,80}?(?: is| are| of|:)|defaults? to)"
    r"(?: set to)?[^\w,;]*(?:[a-z]+ )?\Z|\bby default,?(?:(?! but | and | if )[^,;]){0,80}\Z"
)
CLAIMS_AFTER = re.compile(r"(?i)[^,;\d]{0,30} by default\b")
SAYS = re.compile(
    r"(?i)default|un(?:set|less|specified)|omit|initial|falls? ?back|otherwise|normally|standard"
    r"|preset|out of the box|(?:no|not|n't)\b.{0,30}\b(?:set|specif|giv|provid|defin|configur|pass)"
)
LAST_WORD = re.compile(r"""(?P<mark>[`"']*)(?P<word>[A-Za-z][\w-]*)[`"']*\.?\Z""")
SWITCH = terms("true false enabled disabled off empty none null unset unlimited required optional")
"""States that each writer words differently."""
CHOICE = re.compile(r"[\s>*+|-]*`(?P<name>[^`]+)`(?P<chosen>\W{1,6}(?:the default\b|default\)))?")
"""An item of a list of values."""
LIST_LINES = 15
SIGNATURE = re.compile(
    r"(?:#+ )?`[^`=]+=[^`]+`$|\s*(?:async )?(?:def|class|function) [^=]+=|[^=:]+: [^=]+ = "
)


def is_claimed(quantity: Quantity) -> bool:
    return bool(CLAIMS_BEFORE.search(quantity.before) or CLAIMS_AFTER.match(quantity.after))


def unstated_word(sentence: str, evidence: Evidence) -> str | None:
    """The value that ends "the default is ...", if it was read but not as a default.

    A plain word counts only if the user offered it, since any other may be a paraphrase.
    """
    last = LAST_WORD.search(sentence[-100:])
    if not last or not CLAIMS_BEFORE.search(sentence.removesuffix(last[0])[-300:]):
        return None
    word = terms(last["word"])
    is_value = last["mark"] or word <= terms(evidence.question)
    if not is_value or word <= SWITCH or NOT.search(sentence):
        return None
    places = [statement for statement in evidence.statements if word <= statement.terms]
    is_false = places and (_is_passed_over(word, evidence) or not is_stated(places, evidence))
    return last["word"] if is_false else None


def _is_passed_over(word: frozenset[str], evidence: Evidence) -> bool:
    """Whether it stands in a list of values in which another is marked as the default."""
    items = [(s, found) for s in evidence.statements if (found := CHOICE.match(s.text))]
    own = [s for s, found in items if terms(found["name"]) == word]
    return not any(SAYS.search(one.text) for one in own) and any(
        found["chosen"] and s.file == one.file and abs(s.line - one.line) <= LIST_LINES
        for one in own
        for s, found in items
    )


def is_stated(places: Sequence[Statement], evidence: Evidence) -> bool:
    """Whether the value that stands in these places may be a default in any of them.

    The word may stand beside the place or above it, unless it has a number of its own there.
    """
    taken = {s.text for _, s in evidence.quantities if "default" in s.text.lower()}
    leads = [s for s in evidence.statements if s.text.endswith(":") and s.text not in taken]
    leads = [s for s in leads if SAYS.search(s.text)]
    return any(
        not place.file
        or SAYS.search(place.text)
        or SIGNATURE.match(place.text)
        or any(map(SAYS.search, set(place.around.split("\n")) - taken))
        or any(_is_under(place, lead, evidence) for lead in leads)
        for place in places
    )


def _is_under(place: Statement, lead: Statement, evidence: Evidence) -> bool:
    """Anywhere further down in the section of a line such as "These are the defaults:"."""
    if lead.file != place.file or lead.line >= place.line:
        return False
    return not any(lead.line < one.line <= place.line for one in evidence.pages[lead.file].headings)
