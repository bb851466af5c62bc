"""The blocks of Go's templates and the sections of Mustache, as if they were Liquid's tags."""

import re

from ingest.render.text.placeholders import Tag

SYNTAX = re.compile(
    r"\{\{-?\s*+(?:(?P<action>if|with|range|define|block|else if|else with)\s"
    r"(?P<pipeline>[^{}]{1,999}?)|(?P<word>else|end))\s*+-?\}\}"
    r"|\{\{~?(?P<sign>[#^/]) *+(?P<section>\w[\w.-]*+)(?P<arguments>[^{}]{0,999}+)\}\}"
)
ACTIONS = {"if": "%if", "with": "%if", "else if": "%elif", "else with": "%elif"}
CONTEXT = re.compile(r"(?<!\S)\$?\.(?:page\.|site\.)?(?:params\.)?(?=\w)")


def tag(text: str, at: int) -> Tag | None:
    """Its "%block" is the word that ends it, and "%condition" is as Liquid would write it."""
    if not (found := SYNTAX.match(text, at)):
        return None
    if block := found["section"]:
        name = "%do" if found["arguments"].strip(" ~") else "%if"
        name = "%unless" if found["sign"] == "^" else name
        return Tag(name, {"%block": block, "%condition": block}, found[0], found["sign"] == "/")
    if found["word"]:
        is_end = found["word"] == "end"
        return Tag("%if" if is_end else "%else", {"%block": "end"}, found[0], is_end)
    condition = CONTEXT.sub("", found["pipeline"].lower())
    attrs = {"%block": "end", "%condition": condition}
    return Tag(ACTIONS.get(found["action"], "%do"), attrs, found[0])
