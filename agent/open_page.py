"""The search for a question that is asked while reading a page."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from agent.docs import Docs, SearchReply
from agent.grounding.words import terms

POINTS_AT_PAGE = re.compile(
    r"(?i)\b(?:this|current) (?:page|article|guide|section|tutorial|doc(?:ument)?|example)\b"
    r"|\bhere\b|\bth(?:is|ese)\W*\Z"
    r"|[这這本此][一个個]?[页頁篇]|[这這][里裡]|この(?:ページ|記事)|ここ|これ"
)
SHARE = 3
"""The page's own passages get one part in so many of the room."""


async def search_from_open_page(
    docs: Docs, question: str, chars: int, earlier: Sequence[tuple[str, str]]
) -> SearchReply:
    """The page's title sways the search as an earlier question would, and its own best passages
    are always there. They come first if the question points at the page or matches nothing else.
    The notice tells the model of the page.
    """
    if not (page := docs.open_page):
        return await docs.search(question, chars, "/", earlier)
    room = chars // SHARE
    found, own = await asyncio.gather(
        docs.search(question, chars - room, "/", [(page.title, ""), *earlier]),
        docs.search(f"{page.title} {question}", room, page.file),
    )
    leads = bool(own.results) and (bool(POINTS_AT_PAGE.search(question)) or not terms(question))
    first, rest = (own, found) if leads or found.weak else (found, own)
    spans = [(one.file, {n for n, _ in one.numbered}) for one in first.results]
    added = [
        one
        for one in rest.results
        if not any(
            file == one.file and lines.issuperset(n for n, _ in one.numbered)
            for file, lines in spans
        )
    ]
    told = f'The user is reading "{page.title[:200]}", the page {page.file}.'
    notice = told if leads or not found.notice else f"{told} {found.notice}"
    return replace(
        found, results=(*first.results, *added), weak=found.weak and not leads, notice=notice
    )
