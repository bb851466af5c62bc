"""A real `docshell serve` process over a few pages, with the stand-in embedder."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.support.embeddings import embedding_server

DOCSHELL = [sys.executable, "-P", "-m", "docshell"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=90):
    """The first true value of `condition`, which may raise a connection error until then."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if value := condition():
                return value
        except httpx.TransportError:
            pass
        time.sleep(0.05)
    raise AssertionError("The condition never held")


def write_pages(folder, pages):
    for name, text in pages.items():
        file = folder / name.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")


def cli(folder, *args, env=None, input=None, timeout=200):
    return subprocess.run(
        [*DOCSHELL, *map(str, args)],
        cwd=folder,
        env={**os.environ, **(env or {})},
        input=input,
        capture_output=True,
        text=True,
        timeout=timeout,
    )


@dataclass
class Served:
    folder: Path
    url: str
    client: httpx.Client
    process: subprocess.Popen
    env: dict
    embedder: object = None

    @property
    def docs(self):
        return self.folder / "docs"

    @property
    def log(self):
        return (self.folder / f"serve-{self.url.rpartition(':')[2]}.log").read_text()

    def cli(self, *args, **options):
        return cli(self.folder, *args, env=self.env, **options)

    def token(self, *groups, admin=False, user=None):
        from fsserver.http.tokens import Tokens

        secret = self.env.get("DOCSHELL_SECRET") or (self.folder / ".docshell/secret").read_text()
        return Tokens(secret).issue(user, groups, admin, seconds=3600)

    def headers(self, *groups, **options):
        return {"Authorization": f"Bearer {self.token(*groups, **options)}"}

    def sh(self, command, *groups):
        headers = self.headers(*groups) if groups else {}
        return self.client.post("/exec", json={"command": command}, headers=headers).json()


@contextmanager
def serving(folder, *args, env=None, until="semantic"):
    """`docshell serve ARGS` in a folder, once /health has a true `until`."""
    port, env = free_port(), env or {}
    url = f"http://127.0.0.1:{port}"
    with (
        (folder / f"serve-{port}.log").open("w") as log,
        httpx.Client(base_url=url, timeout=90) as client,
    ):
        command = [*DOCSHELL, "serve", "--port", str(port), *args]
        process = subprocess.Popen(
            command, cwd=folder, env={**os.environ, **env}, stdout=log, stderr=log
        )
        site = Served(folder, url, client, process, env)

        def ready():
            assert process.poll() is None, site.log
            return client.get("/health").json().get(until)

        try:
            eventually(ready)
            yield site
        finally:
            process.terminate()
            process.wait(30)


def configure(folder, pages, embedder, toml=""):
    write_pages(folder / "docs", pages)
    embedding = f'[embedding]\nmodel = "stand-in"\nbase_url = "{embedder.base_url}"\n'
    # Keys at the start of `toml`, such as site_url, belong to the source.
    (folder / "docshell.toml").write_text(f'{embedding}[[sources]]\nlocation = "docs"\n{toml}\n')


@contextmanager
def serve(folder, pages, toml="", env=None):
    with ExitStack() as stack:
        embedder = stack.enter_context(embedding_server())
        configure(folder, pages, embedder, toml)
        site = stack.enter_context(serving(folder, env=env))
        site.embedder = embedder
        yield site
