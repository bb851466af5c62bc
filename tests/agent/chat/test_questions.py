import asyncio
import json
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from agent.answer import Answer, Citation
from agent.chat.conversations import SCHEMA, Conversations
from agent.chat.database import Postgres, Sqlite
from agent.chat.questions import Questions

CITED = [Citation("/plums.md", "1:2", "/plums", "Plums", "0", "Plums are ripe.")]
TABLES = ("turns", "sizes", "questions", "texts", "cited")


@pytest.fixture
def connect(database_url, tmp_path):
    with ExitStack() as stack:

        def connect(schema=SCHEMA):
            url, file = database_url, tmp_path / "kept.sqlite"
            database = Postgres(url, schema) if url else Sqlite(file, schema)
            return stack.enter_context(closing(database))

        yield connect


async def ask(database, question, status, vote=0, **more):
    conversations = Conversations(database)
    _, conversation, id = await conversations.begin("ann", None, question, "ann")
    answer = Answer(question, f"Plums {chr(0xD83D)}", "", status, citations=CITED, **more)
    await conversations.finish(id, answer, 1.5)
    await conversations.vote(id, vote, "Sour plums" if vote else None)
    return conversation, id


def test_a_gap_is_not_found_partial_weak_passages_or_a_thumbs_down(connect):
    async def run():
        database = connect()
        for status in ("answered", "partial", "not_found", "small_talk", "refused", "passages"):
            await ask(database, f"{status} plain", status)
            await ask(database, f"{status} weak", status, weak=True)
            ids = await ask(database, f"{status} down", status, -1, groups=["staff"])
        return ids, await Questions(database).unanswered()

    ids, gaps = asyncio.run(run())
    assert {gap.question: gap.reason for gap in gaps} == {
        **dict.fromkeys(["partial plain", "partial weak"], "partial"),
        **dict.fromkeys(["not_found plain", "not_found weak"], "not found"),
        **{f"{s} down": "thumbs down" for s in ("answered", "partial", "not_found", "passages")},
        "passages weak": "weak passages",
    }
    last = gaps[0]
    assert (last.conversation, last.id) == ids
    assert (last.person, last.comment, last.groups) == ("ann", "Sour plums", ("staff",))


@pytest.mark.parametrize("how", ["delete", "expire"])
def test_only_figures_outlive_a_conversation(connect, tmp_path, how):
    database = connect()
    conversation, _ = asyncio.run(ask(database, "Any plums?", "partial", -1))
    conversations = Conversations(database)
    asyncio.run(
        conversations.delete("ann", conversation) if how == "delete" else conversations.expire(-1)
    )
    [row] = [row for table in TABLES for row in database.run(f"SELECT * FROM docshell_{table}")]
    assert (row[0], *row[3:]) == (None, -1, "partial", 0, 1.5, 0, None, None)
    assert not any(b"plums" in file.read_bytes().lower() for file in tmp_path.glob("kept.*"))


def test_servers_that_start_together_count_each_old_turn_once(connect, tmp_path, monkeypatch):
    monkeypatch.setattr("agent.chat.questions.BATCH", 3)
    with zipfile.ZipFile(Path(__file__).with_name("first-schema.zip")) as archive:
        file = archive.extract("conversations.sqlite", tmp_path)
    with closing(sqlite3.connect(file)) as old:
        schema = ";".join(sql for (sql,) in old.execute("SELECT sql FROM sqlite_master") if sql)
        rows = old.execute("SELECT * FROM docshell_turns").fetchall()
    greeting = json.dumps(json.loads(rows[0][9]) | {"question": "hi", "citations": []})
    more = [
        (id, id, "bob", 1.0, "hi", 1, 0, 0, None, answer, None)
        for id, answer in [("greeting", greeting), ("unfinished", None), ("damaged", "{")]
    ]
    connect(schema).write((f"INSERT INTO docshell_turns VALUES (?{', ?' * 10})", rows + more))

    def serve(database):
        questions = Questions(database)
        counts = asyncio.run(questions.read("SELECT COUNT(*), SUM(tokens) FROM docshell_questions"))
        gaps = asyncio.run(questions.unanswered())
        return counts[0], [(gap.question, gap.comment) for gap in gaps]

    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(serve, [connect() for _ in range(4)]))
    records = [json.loads(answer) for answer in [*(row[9] for row in rows), greeting] if answer]
    tokens = sum(record["input_tokens"] + record["output_tokens"] for record in records)
    assert seen == 4 * [((len(records), tokens), [("crate sprockets", "Which crate?")])]
    asyncio.run(ask(connect(), "Any plums?", "answered"))
