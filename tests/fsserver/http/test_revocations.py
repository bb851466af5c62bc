import asyncio
import hmac
import threading
import time
from contextlib import ExitStack

import jwt
import pytest

from fsserver.http import revocations
from fsserver.http.revocations import FolderRevocations, Revocations, entry_for
from fsserver.http.tokens import Tokens
from store.errors import DocshellError, StoreError
from tests.support.chroma import chroma_server
from tests.support.site import serve, serving

SECRET = "a secret that the servers share, and long enough"
ENV = {"DOCSHELL_SECRET": SECRET}
PAGES = {"index.md": "# Home\n\nWelcome.\n"}


def status(site, token):
    return site.client.get("/me", headers={"X-Api-Key": token}).status_code


def test_one_token_is_revoked_alone_and_for_good(tmp_path):
    # Tokens of the first release have no id.
    claims = {"sub": "bot", "groups": [], "admin": False, "exp": int(time.time()) + 600}
    key = jwt.Key.from_secret(hmac.digest(SECRET.encode(), b"token", "sha256"), "HS256")
    old = jwt.encode(claims, key, "HS256")
    with serve(tmp_path, PAGES, env=ENV) as site:
        one, twin = site.token(user="bot"), site.token(user="bot")
        assert [status(site, token) for token in (old, one, twin)] == [200] * 3
        for token in (old, one):
            assert site.cli("token", "--revoke", token).returncode == 0
        assert [status(site, token) for token in (old, one, f"{one}=")] == [401] * 3
        mistyped = site.cli("token", "--revoke", twin[:-3])
        assert mistyped.returncode == 1 and "Nothing was revoked" in mistyped.stderr
    with serving(tmp_path, "--no-sync", env=ENV) as site:
        assert [status(site, token) for token in (old, one, twin)] == [401, 401, 200]


def test_every_server_refuses_it_also_while_the_store_is_down(tmp_path):
    with ExitStack() as stack:
        chroma = stack.enter_context(chroma_server(tmp_path / "chroma"))
        store = f'[store]\nurl = "{chroma.url}"\n'
        servers = [stack.enter_context(serve(tmp_path / "one", PAGES, store, ENV))]
        for name, toml in {
            "two": store,
            "apart": f'[server]\ndocs_url = "{servers[0].url}"',
        }.items():
            (tmp_path / name).mkdir()
            (tmp_path / name / "docshell.toml").write_text(toml)
            servers.append(stack.enter_context(serving(tmp_path / name, env=ENV)))
        for place in (servers[0], servers[2]):
            token = place.token()
            assert [status(server, token) for server in servers] == [200] * 3
            assert place.cli("token", "--revoke", token).returncode == 0
            assert [status(server, token) for server in servers] == [401] * 3
        chroma.kill()
        time.sleep(revocations.MAX_AGE)
        assert [status(server, token) for server in servers] == [401] * 3
        assert [status(server, server.token()) for server in servers] == [200] * 3


def test_no_token_passes_before_the_list_is_read_and_a_list_that_hangs_stops_none(monkeypatch):
    monkeypatch.setattr(revocations, "MAX_AGE", 0)
    monkeypatch.setattr(revocations, "PATIENCE", 0.01)
    token, released = Tokens(SECRET).issue("bot"), threading.Event()

    class Unreliable:
        calls = 0

        def read(self):
            self.calls += 1
            if self.calls == 1:
                raise StoreError("The store is down.")
            if self.calls == 3:
                released.wait()
            return {entry_for(token)}

    async def use():
        copy = Revocations(Unreliable())
        with pytest.raises(DocshellError, match="store is down"):
            await copy.has(token)
        answers = [await copy.has(token) for _ in range(3)]
        released.set()
        return answers, copy.kept.calls

    assert asyncio.run(use()) == ([True] * 3, 3)


def test_the_entry_of_a_token_that_has_long_expired_is_dropped(tmp_path):
    kept = FolderRevocations(tmp_path / "revoked")
    entries = [entry_for(Tokens(SECRET).issue("bot", seconds=left)) for left in (-9000, -5, 600)]
    for entry in entries:
        kept.add(entry)
    assert kept.read() == set(entries[1:])
