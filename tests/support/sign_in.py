"""A real OpenID provider and a real nginx, both on loopback."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.support.site import eventually, free_port

NODE_PROJECT = Path(__file__).parents[1] / "typescript"
PEOPLE = {
    "staffer": ["staff"],
    "operator": ["ops"],
    "joiner": [f"a-group-with-a-long-name-{n}" for n in range(200)],
}
ENV = {"OIDC_SECRET": "a secret with / and + and %41"}
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
  access_log off;
  client_body_temp_path tmp; proxy_temp_path tmp;
  fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  server {{ listen 127.0.0.1:{port}; {locations} }}
}}
"""


@contextmanager
def running(command, url):
    with subprocess.Popen(command) as process:
        try:
            eventually(lambda: process.poll() is not None or httpx.get(url))
            assert process.poll() is None
            yield url
        finally:
            process.terminate()


@contextmanager
def identity_provider(site, port=None):
    """Its issuer. It knows the client "docshell", which runs at `site`."""
    if not (shutil.which("node") and (NODE_PROJECT / "node_modules/oidc-provider").is_dir()):
        pytest.skip("needs Node, and `npm install --prefix tests/typescript`")
    client = {
        "client_id": "docshell",
        "client_secret": ENV["OIDC_SECRET"],
        "redirect_uris": [f"{site}/login/callback"],
    }
    port = port or free_port()
    setup = json.dumps({"port": port, "clients": [client], "people": PEOPLE})
    with running(["node", NODE_PROJECT / "provider.mjs", setup], f"http://localhost:{port}") as url:
        yield url


def auth_table(issuer):
    return (
        f'[auth]\nissuer = "{issuer}/"\nclient_id = "docshell"\n'
        'client_secret_env = "OIDC_SECRET"\nadmin_group = "ops"\n'
    )


@contextmanager
def nginx(folder, port, locations):
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("needs nginx")
    (folder / "nginx.conf").write_text(NGINX.format(port=port, locations=locations))
    command = [program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with running(command, f"http://127.0.0.1:{port}") as url:
        yield url


def at_the_provider(browser, url, name):
    """Signs in there, and returns the address that the provider sends the browser back to."""
    form = browser.get(url, follow_redirects=True)
    assert "/interaction/" in form.url.path, form.text
    resumed = browser.get(form.url, params={"name": name}).headers["location"]
    return browser.get(resumed).headers["location"]


def sign_in(browser, site, name, **params):
    """The site's reply to the browser's return."""
    login = httpx.URL(f"{site}/login", params=params)
    return browser.get(at_the_provider(browser, login, name))
