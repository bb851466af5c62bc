"""Chromium, and what the tests do with a page again and again."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.models import call

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PATIENCE_MS = 30_000


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        give_up = pytest.fail if os.environ.get("DOCSHELL_TEST_BROWSER") else pytest.skip
        give_up(f"The browser tests need {names[0]} on PATH.")
    return found


@contextmanager
def chromium():
    path = program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=FLAGS) as browser,
    ):
        yield browser


def send(page, question):
    """Asks, and returns the new turn without waiting for its answer."""
    number = page.locator(".turn").count()
    page.get_by_label("Your question").fill(question)
    page.get_by_label("Your question").press("Enter")
    return page.locator(".turn").nth(number)


def ask(page, question):
    turn = send(page, question)
    expect(turn).to_have_attribute("aria-busy", "false")
    return turn


def cite(page, models, file, *ranges):
    links = " ".join(f"[source]({file}#L{first}-L{last})" for first, last in ranges)

    def script(request):
        """Says the words of the last cited line, so that the answer rests on it."""
        if not request.results:
            return call("docs_bash", command=f"cat {file}")
        lines = request.results[0].split("\n")[ranges[-1][0] - 1 : ranges[-1][1]]
        return " ".join([*re.findall("[A-Za-z]+", max(lines, key=len)), links])

    models.script = script
    return ask(page, "What does it say?").locator(".citation")


def look_again(page):
    """The page asks for the revision when its tab is shown, as it does every few seconds."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def assert_accessible(page):
    found = Axe().run(page).response["violations"]
    serious = [one for one in found if one["impact"] in ("serious", "critical")]
    assert [(one["id"], [node["html"] for node in one["nodes"]]) for one in serious] == []
