"""Docs in a real repository, rendered as a sync would, with the owner's tools over them."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from agent.chat.questions import Unanswered
from docshell.insights.gaps.changes import Wish
from docshell.insights.gaps.intent import product_name
from docshell.insights.gaps.proposals import Proposer
from docshell.insights.gaps.source_files import OpenSources
from fsserver.snapshot.snapshot import Snapshot
from fsserver.snapshot.view import View
from ingest.access.policy import Policy
from ingest.render.renderer import Renderer
from ingest.settings import SourceSettings
from ingest.sources.fetch import fetch


def git(folder, *args, input=None):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *args]
    done = subprocess.run(command, cwd=folder, input=input, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def asking(question, time="2000", person="ann", reason="not found", groups=(), comment=None):
    id = f"{question} {time} {person}"
    return Unanswered(question, time, reason, comment, id, "", person, groups)


@dataclass
class Owner:
    folder: Path
    files: dict[str, str]
    location: str = "docs"
    access: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)
    groups: frozenset = frozenset({"staff"})

    def __post_init__(self):
        self.repository, self.cache = self.folder / "repository", self.folder / "cache"
        for name, text in self.files.items():
            self.write(name, text)
        git(self.repository, "init", "-qb", "main")
        if "ref" in self.options:
            self.commit()
        self.source = SourceSettings(location=str(self.repository / self.location), **self.options)
        self.sync()

    def write(self, name, text):
        (file := self.repository / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())

    def read(self, name):
        return (self.repository / name).read_bytes().decode()

    def commit(self):
        git(self.repository, "add", ".")
        git(self.repository, "commit", "-qm", "Edit")

    def sync(self):
        with fetch(self.source, self.cache) as files:
            made = Renderer(self.cache).render([(self.source, files)], Policy(self.access), {})
        snapshot = Snapshot.of("", made.pages.values(), made.chunks)
        self.view = View(snapshot, snapshot.groups)

    def _proposer(self, act, fresh=False):
        with OpenSources([self.source], self.cache, fresh=fresh) as sources:
            return act(Proposer(self.view, sources, product_name(self.view), self.groups))

    def answer(self, question, answer, groups=(), **place):
        wish = Wish(question, answer, **place)
        asked = [asking(question, groups=groups)]
        return self._proposer(lambda proposer: proposer.answer(wish, asked))

    def fix(self, page, target, to=""):
        wish = Wish(page=page, broken_link=target, link_to=to)
        return self._proposer(lambda proposer: proposer.link_fix(wish))

    def patches(self, *changes):
        return self._proposer(lambda proposer: proposer.patches(changes), fresh=True)

    def apply(self, *changes):
        made = self.patches(*changes)
        assert made["left_out"] == []
        git(self.repository, "apply", input=made["patches"][0]["patch"].encode())
