"""Where a question's words and the docs' words may differ and still mean the same."""

import re
from functools import cache

from agent.grounding.words import terms

SAME = """
    maximum max most largest biggest highest longest limit cap caps ceiling quota upper exceed
    minimum min least smallest lowest shortest oldest earliest lower
    newest latest recent current
    big bigger large larger huge size
    small smaller little tiny short shorter simpler
    fast faster quick quicker speed performance
    real actual original underlying true
    single individual specific per
    temporary temporarily restore
    automatic automatically auto
    default unset omitted initial fallback
    change modify alter adjust edit override customize update
    swap replace substitute switch exchange
    retry rerun repeat reattempt resend
    remove delete drop erase clear purge discard
    create generate build produce scaffold
    start launch begin boot
    stop halt abort cancel terminate kill end
    run execute invoke call
    save store write persist keep
    load read import open
    print log display output show list report
    fetch retrieve download pull
    send submit post upload push
    add append insert register attach
    skip ignore exclude omit
    enable activate
    disable deactivate off
    check verify validate test assert
    fail failure error crash broken
    succeed success successful pass
    wait block delay pause
    timeout deadline expire
    raise throw
    pin bind restrict
    mark flag label consider treat
    fill inject populate
    folder directory
    package library module dependency
    equivalent counterpart analog
    cost price fee charge
    buy purchase
    email mail
    image picture photo
    user member account
    admin administrator owner
    login signin authenticate
    url link address
    memory ram
    machine host computer node server
    mac macos
"""
"""Each line's words can stand for one another. Model-written."""
LOOSE = re.compile(
    r"(?i)\b(?:\w{3,}ly|[a-z]+(?= (?:an?|the|me|my|it|its|that|this|them|you|your|up|out)\b))\b"
)
"""Adverbs, and verbs, which the word after them gives away. Everyone words those differently."""
PROPER = re.compile(
    r"(?<=[^.?!] )[A-Z]\w+|\b\w*(?:[a-z][A-Z]|[a-zA-Z][_\d])\w*"
    r"|(?<=[\s`]--)\w+|(?<=`)\w+(?=` (?:option|flag|setting|parameter|argument|command|method))"
)
"""Names, for which no other word can stand."""


def wordings(word: str) -> list[frozenset[str]]:
    """The word's terms, and those of each word that can stand for it."""
    own = terms(word)
    return [own, *(other for line in _lines() if own in line for other in line)]


@cache
def _lines() -> list[set[frozenset[str]]]:
    return [set(filter(None, map(terms, line.split()))) for line in SAME.splitlines()]
