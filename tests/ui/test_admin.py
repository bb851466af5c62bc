import csv
import json
import os
import time

import psutil
from playwright.sync_api import expect

from docshell.config.loading import load_config
from store.store import open_store
from store.writer import Writer
from tests.ui.browser import ask, assert_accessible, button
from tests.ui.pages import markup


def test_the_team_sees_gaps_comments_broken_links_and_duplicates(page, site, models):
    button(ask(page, "Is the daemon port configurable?"), "Not helpful").click()
    page.get_by_label("What was wrong or missing?").fill("<b>No</b> word on changing it")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your comment was saved")).to_be_visible()
    models.script = lambda request: "The docs do not say."
    for question in ["Do retries get billed extra?"] * 2 + ["are retries billed extra"] * 4:
        site.client.cookies.clear()
        site.client.post("/query", json={"message": question}).raise_for_status()

    page.goto(f"{site.url}/admin#token={site.token(admin=True)}")
    first = page.locator(".gap").first
    expect(first.get_by_role("heading")).to_have_text("are retries billed extra")
    expect(first.locator(".times")).to_have_text("6")
    expect(first.get_by_role("link").first).to_have_text("Configuring retries")
    voted = page.locator(".gap").filter(has_text="Is the daemon port configurable?")
    voted.locator("summary").click()
    expect(voted.locator("blockquote")).to_have_text("<b>No</b> word on changing it")
    expect(page.get_by_role("region", name="Broken links")).to_contain_text("lost.md")
    expect(page.get_by_role("region", name="Near-duplicate")).to_contain_text(
        "/reference/quotas.md"
    )
    expect(page.get_by_role("region", name="History")).to_contain_text("7 added")
    expect(page.locator(".facts")).to_contain_text("Synced")
    with page.expect_response("**/admin/sync") as response:
        button(page, "Sync now").click()
    assert response.value.status == 202
    assert "token" not in page.url
    assert_accessible(page)

    report = json.loads(site.cli("gaps", "--json").stdout)
    assert (report["gaps"][0]["count"], report["gaps"][0]["thumbs_down"]) == (6, 0)
    printed = site.cli("gaps").stdout
    assert "    6  are retries billed extra\n       also: Do retries get billed" in printed
    assert "comment: <b>No</b> word on changing it" in printed
    assert "/guide/install.md -> " in printed
    assert "/reference/limits.md\n        /reference/quotas.md" in printed


def test_the_admin_page_is_locked_without_an_admin_token(tab, site):
    tab.goto(f"{site.url}/admin#token={site.token('staff')}")
    expect(tab.locator("main")).to_contain_text("not an admin token")
    tab.get_by_label("Token").fill(site.token(admin=True))
    button(tab.locator("main"), "Sign in").click()
    expect(tab.locator(".facts")).to_contain_text("Last success")
    assert site.client.get("/admin/gaps", headers=site.headers("staff")).status_code == 403


def test_the_admin_page_shows_each_finding_with_its_fix_as_it_appears(page, site):
    page.goto(f"{site.url}/admin#token={site.token(admin=True)}")
    check = page.get_by_role("region", name="Check")
    expect(check).to_contain_text("Broken links (")
    (old := site.docs / "<b>plan.doc").write_bytes(b"")
    try:
        button(page, "Sync now").click()
        skipped = check.locator("details").filter(has_text="Skipped: old office format (1)")
        skipped.locator("summary").click()
        expect(skipped.get_by_text("/<b>plan.doc")).to_be_visible()
        expect(skipped.get_by_text("Save them as .docx")).to_be_visible()
        assert_accessible(page)
    finally:
        old.unlink()


def open_admin(tab, site, *groups, fragment=""):
    tab.goto(f"{site.url}/admin#token={site.token(*groups, admin=True)}{fragment}")
    return tab.get_by_role("region", name="Conversations")


def come_back(tab):
    """Returning to the tab asks the server at once, which spares the test a poll's pause."""
    tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def query(site, message, *groups, vote=0, comment=None):
    headers = site.headers(*groups, user="ann")
    reply = site.client.post("/query", json={"message": message}, headers=headers).json()
    body = {"answer_id": reply["answer_id"], "vote": vote, "comment": comment}
    site.client.post("/feedback", json=body, headers=headers).raise_for_status()
    return reply


def downloaded(tab, name):
    with tab.expect_download() as download:
        button(tab, name).click()
    return download.value.path()


def test_conversations_are_found_read_exported_and_made_eval_questions(tab, site, host):
    for n in range(10):
        query(site, f"Which port has okapi daemon {n}?")
    query(site, f"=okapi wombats {markup(host.url)}", vote=-1, comment="<i>Wrong</i>")
    listing = open_admin(tab, site)
    listing.get_by_label("Search questions").fill("OKAPI")
    expect(listing).to_contain_text("1–10 of 11 conversations")
    button(listing, "Older").click()
    expect(listing.locator("summary")).to_contain_text(["okapi daemon 0?"])
    listing.get_by_label("Vote").select_option("Thumbs down")
    expect(listing.locator("summary")).to_contain_text(["=okapi wombats <img"])
    listing.locator("summary").click()
    expect(listing.get_by_role("list", name="Steps")).to_contain_text("search=okapi")
    expect(listing.locator(".prose")).to_contain_text("Wombats write")
    expect(listing.locator(".comment")).to_have_text("Comment: <i>Wrong</i>")
    assert tab.evaluate("window.ran") is None and listing.locator("img, script").count() == 0
    with downloaded(tab, "Export CSV").open(encoding="utf-8-sig", newline="") as file:
        assert [row["question"][:7] for row in csv.DictReader(file)] == ["'=okapi"]

    button(listing, "Add to evals").click()
    expect(button(listing, "In the evals")).to_be_focused()
    picked = tab.get_by_role("region", name="Eval questions")
    picked.get_by_text("Expects /guide/markup.md").click()
    picked.get_by_label("Pages that answer it").fill("")
    button(picked, "Save").click()
    expect(picked.get_by_role("alert")).to_contain_text('give "gold"')
    picked.get_by_role("textbox", name="Question").fill("Which port does the daemon listen on?")
    picked.get_by_label("Pages that answer it").fill("/reference/ports.md")
    for scheme in ("dark", "light"):
        tab.emulate_media(color_scheme=scheme)
        assert_accessible(tab)
    button(picked, "Save").click()
    expect(picked).to_contain_text("Expects /reference/ports.md")
    file = downloaded(tab, "Download the questions")
    run = site.cli("eval", "retrieval", file, "--system", "keyword", "--json")
    assert json.loads(run.stdout)["keyword"]["hit@1"] == 1

    listing.get_by_label("To (UTC)").fill("2020-01-01")
    expect(listing).to_contain_text("No conversation matches.")
    tab.route("**/admin/conversations?*", lambda route: route.abort())
    button(listing, "Clear the filters").click()
    expect(listing.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(listing).not_to_contain_text("No conversation matches.")


def test_the_lists_follow_the_server_and_keep_what_is_open(tab, site):
    reply = query(site, "Which port has the tapir daemon?")
    listing = open_admin(tab, site, fragment=f"&conversation={reply['session_id']}")
    expect(listing.locator(".prose")).to_contain_text("port 7000")
    button(listing, "Clear the filters").click()
    expect(listing).not_to_contain_text("Clear the filters")
    total = tab.get_by_role("figure", name="Questions").locator("strong")
    before = int(total.inner_text())
    query(site, "Is there a tapir mode?", vote=-1)
    expect(listing.locator("summary").first).to_contain_text("tapir mode")
    expect(total).to_have_text(str(before + 1))
    expect(tab.get_by_role("region", name="Gaps").first).to_contain_text("tapir mode")
    expect(listing.locator("details[open] summary")).to_contain_text(["tapir daemon"])
    today = tab.get_by_role("img", name="Questions by day").locator("g").last
    assert today.locator("rect.main").bounding_box()["height"] > 0

    tab.get_by_title("cite /reference/ports.md").first.click()
    expect(listing.get_by_label("Cited page")).to_have_value("/reference/ports.md")
    expect(listing).to_contain_text("Clear the filters")


def test_a_link_to_a_restricted_page_says_how_to_open_it(tab, site):
    reply = query(site, "When does the pager rota change?", "staff")
    listing = open_admin(tab, site, fragment=f"&conversation={reply['session_id']}")
    expect(listing).to_contain_text("The answer and its steps are not shown")
    assert "Tuesdays" not in tab.content()
    button(listing, "/internal/oncall.md").click()
    dialog = tab.get_by_role("dialog")
    expect(dialog).to_contain_text("docshell token --admin --group staff")
    dialog.get_by_label("Token").fill(site.token("staff", admin=True))
    button(dialog, "Sign in").click()
    expect(listing).to_contain_text("Tuesdays")
    listing.get_by_role("link", name="/internal/oncall.md").click()
    expect(tab.get_by_text("The pager rota changes on Tuesdays.")).to_be_visible()


def test_a_sync_that_is_stuck_is_not_shown_as_synced(tab, site):
    open_admin(tab, site)
    facts = tab.locator(".facts")
    expect(facts).to_contain_text("Synced")
    [worker] = [
        c for c in psutil.Process(site.process.pid).children() if "worker_main" in str(c.cmdline())
    ]
    worker.suspend()
    try:
        button(tab, "Sync now").click()
        expect(facts).to_contain_text("Syncing")
    finally:
        worker.resume()
    expect(facts).to_contain_text("Synced")

    config = load_config(site.folder / "docshell.toml")
    store = open_store(config.store, config.data)
    with Writer(store, keep=2).locked():
        os.utime(store.lock.with_suffix(".holder"), (time.time() - 3630,) * 2)
        come_back(tab)
        expect(facts).to_contain_text("Syncing for 60 min")
        expect(tab.get_by_text("This sync has run for 60 minutes")).to_be_visible()
    come_back(tab)
    expect(facts).to_contain_text("Synced")
