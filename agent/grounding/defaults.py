"""A number in an example, or one that is only mentioned, is not the default. English only."""

import re
from collections.abc import Sequence

from agent.grounding.evidence import Evidence, Statement
from agent.grounding.quantities import Quantity

CLAIMS_BEFORE = re.compile(
    r"(?i)\b(?:default\b(?:(?! but | and )[^,;]){0,80}?(?: is| are| of|:)|defaults? to)"
    r"(?: set to)?[^\w,;]*(?:[a-z]+ )?\Z|\bby default,?(?:(?! but | and | if )[^,;]){0,80}\Z"
)
CLAIMS_AFTER = re.compile(r"(?i)[^,;\d]{0,30} by default\b")
SAYS = re.compile(
    r"(?i)default|un(?:set|less|specified)|omit|initial|falls? ?back|otherwise|normally|standard"
    r"|preset|out of the box|(?:no|not|n't)\b.{0,30}\b(?:set|specif|giv|provid|defin|configur|pass)"
)
SIGNATURE = re.compile(
    r"(?:#+ )?`[^`=]+=[^`]+`$|\s*(?:async )?(?:def|class|function) [^=]+=|[^=:]+: [^=]+ = "
)


def is_claimed(quantity: Quantity) -> bool:
    return bool(CLAIMS_BEFORE.search(quantity.before) or CLAIMS_AFTER.match(quantity.after))


def is_stated(places: Sequence[Statement], evidence: Evidence) -> bool:
    """Whether the number that stands in these places may be a default in any of them.

    The word may stand beside the place or above it, unless it has a number of its own there.
    """
    taken = {s.text for _, s in evidence.quantities if "default" in s.text.lower()}
    return any(
        not place.file
        or SAYS.search(place.text)
        or SIGNATURE.match(place.text)
        or any(map(SAYS.search, {*place.around.split("\n"), *_leads(place, evidence)} - taken))
        for place in places
    )


def _leads(place: Statement, evidence: Evidence) -> list[str]:
    """What announces something further up in the section, as "These are the defaults:" does."""
    above = (one.line for one in evidence.pages[place.file].headings if one.line <= place.line)
    top = max(above, default=0)
    return [
        one.text
        for one in evidence.statements
        if one.file == place.file and top < one.line < place.line and one.text.endswith(":")
    ]
