"""The admin page's routes with 100,000 stored questions, on SQLite and on Postgres.

The questions are generated from a seed: 30 days, about two to a conversation, with answers of
4 kB that cite three of 1,000 pages. They are stored uncounted, as an earlier version would leave
them, so the first figure is the time from the server's start until all are counted. A route's
figure is the median of five requests. Postgres runs on the same machine, without `fsync`. The
agent that runs apart has the same Postgres, and reaches the docs over HTTP.
"""

import json
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any
from uuid import UUID

from agent.answer import Answer, Citation, Status, Step, Usage
from agent.chat.conversations import SCHEMA
from agent.chat.database import Database, Postgres, Sqlite
from benchmarks.figure import Figure
from benchmarks.interfaces import checked, timed
from tests.support.embeddings import embedding_server
from tests.support.postgres import postgres_server
from tests.support.site import Served, cli, configure, serving

QUESTIONS = 100_000
PAGES = [f"/part{n % 20}/page{n}.md" for n in range(1000)]
STATUSES: dict[Status, int] = {"answered": 75, "partial": 6, "not_found": 12, "refused": 7}
WORDS = [f"word{n}" for n in range(5000)]
SECRET = {"DOCSHELL_SECRET": "the same for the docs and the agent"}


def run(data: Path) -> Iterator[Figure]:
    with embedding_server() as embedder, tempfile.TemporaryDirectory() as name:
        folder, pages = Path(name), {page: f"# Page\n\nAbout {page}.\n" for page in PAGES}
        chat = "[chat]\nretention_days = 31\n"
        configure(folder, pages, embedder, chat)
        cli(folder, "sync").check_returncode()
        [store] = folder.glob(".docshell/*/chroma")
        with closing(Sqlite(store.with_name("conversations.sqlite"), SCHEMA)) as sqlite:
            yield from measures("SQLite", folder, sqlite)
        with postgres_server() as (url, _), closing(Postgres(url, SCHEMA)) as postgres:
            chat += f'database_url = "{url}"\n'
            configure(folder, {}, embedder, chat)
            yield from measures("Postgres", folder, postgres)
            with serving(folder, "--no-sync", env=SECRET) as docs:
                (apart := folder / "apart").mkdir()
                (apart / "docshell.toml").write_text(f'{chat}[server]\ndocs_url = "{docs.url}"\n')
                with serving(apart, env=SECRET) as agent:
                    yield from routes("Postgres, agent apart", agent)


def measures(name: str, folder: Path, database: Database) -> Iterator[Figure]:
    store_questions(database)
    start = time.perf_counter()
    with serving(folder, "--no-sync", env=SECRET) as site:
        usage = site.client.get("/admin/usage", headers=site.headers(admin=True), timeout=None)
        yield Figure("Counting them, once", name, time.perf_counter() - start, "s")
        if sum(day["questions"] for day in usage.json()["days"]) != QUESTIONS:
            raise RuntimeError("Not every question was counted.")
        database.run("UPDATE docshell_questions SET seconds = tokens / 500.0")
        yield from routes(name, site)


def routes(name: str, site: Served) -> Iterator[Figure]:
    day = (datetime.now(UTC) - timedelta(10)).date()
    listing = "/admin/conversations?limit=10"
    for measure, path in {
        "The latest ten conversations": listing,
        "Ten from the middle": f"{listing}&offset=25000",
        "Search for a rare word": f"{listing}&q=word4321",
        "Search for a word in all": f"{listing}&q=how",
        "Filter by status": f"{listing}&status=gap",
        "Filter by vote": f"{listing}&vote=-1",
        "Filter by day": f"{listing}&since={day}&until={day}",
        "Filter by cited page": f"{listing}&cited={PAGES[7]}",
        "`/admin/usage`": "/admin/usage",
        "The page's poll for changes": "/admin/activity",
        "`/metrics`": "/metrics",
    }.items():
        request = partial(checked, partial(site.client.get, path), site.headers(admin=True))
        yield Figure(measure, name, 1000 * timed(request, 5), "ms")
    export = partial(site.client.get, "/admin/conversations.csv")
    yield Figure(
        "All as CSV", name, timed(partial(checked, export, site.headers(admin=True)), 1), "s"
    )


def store_questions(database: Database) -> None:
    chance, now = random.Random(0), time.time()
    insert = (
        "INSERT INTO docshell_turns (id, conversation, owner, at, question, vote, comment, answer)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
    )
    conversation = owner = ""
    for first in range(0, QUESTIONS, 1000):
        rows: list[tuple[Any, ...]] = []
        for n in range(first, first + 1000):
            if not n or chance.random() < 0.5:
                conversation = chance.randbytes(12).hex()
                owner = f"visitor:{chance.randrange(20_000):x}"
            answer, id = made_up(chance), str(UUID(int=chance.getrandbits(128)))
            at = now - 30 * 86_400 * (1 - n / QUESTIONS)
            [vote] = chance.choices([0, 1, -1], [88, 8, 4])
            comment = text(chance, 10) if vote < 0 else None
            record = json.dumps(answer.record)
            rows.append((id, conversation, owner, at, answer.question, vote, comment, record))
        database.write((insert, rows))


def made_up(chance: random.Random) -> Answer:
    question, said = f"How {text(chance, 9)}?", text(chance, 70)
    [status] = chance.choices(list(STATUSES), list(STATUSES.values()))
    pages = chance.sample(PAGES, 3) if status in ("answered", "partial") else []
    return Answer(
        question,
        said,
        said,
        status,
        citations=[
            Citation(page, "1:3", page, "Page", "0" * 32, text(chance, 70)) for page in pages
        ],
        steps=[Step("search", question)],
        pages=pages,
        usage=Usage(2, chance.randrange(2000, 9000), 200, 0.002),
    )


def text(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(WORDS, k=words))
