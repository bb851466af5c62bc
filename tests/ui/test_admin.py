import json

from playwright.sync_api import expect

from tests.support.site import eventually
from tests.ui.browser import ask, assert_accessible, button


def test_the_team_sees_gaps_comments_broken_links_and_duplicates(page, site, models):
    button(ask(page, "Is the daemon port configurable?"), "Not helpful").click()
    page.get_by_label("What was wrong or missing?").fill("<b>No</b> word on changing it")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your comment was saved")).to_be_visible()
    models.script = lambda request: "The docs do not say."
    for question in ["Are retries billed extra?"] * 2 + ["are failed retries billed extra"] * 4:
        site.client.post("/query", json={"message": question}).raise_for_status()

    page.goto(f"{site.url}/admin#token={site.token(admin=True)}")
    first = page.locator(".gap").first
    expect(first.get_by_role("heading")).to_have_text("are failed retries billed extra")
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
    assert "    6  are failed retries billed extra\n       also: Are retries billed" in printed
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


def test_the_admin_page_shows_each_finding_with_its_fix(page, site):
    old, admin = site.docs / "<b>plan.doc", site.headers(admin=True)

    def has_finding():
        site.client.post("/admin/sync", headers=admin)
        return "plan.doc" in site.client.get("/admin/status", headers=admin).text

    old.write_bytes(b"")
    try:
        eventually(has_finding)
        page.goto(f"{site.url}/admin#token={site.token(admin=True)}")
        check = page.get_by_role("region", name="Check")
        expect(check).to_contain_text("Broken links (")
        skipped = check.locator("details").filter(has_text="Skipped: old office format (1)")
        skipped.locator("summary").click()
        expect(skipped.get_by_text("/<b>plan.doc")).to_be_visible()
        expect(skipped.get_by_text("Save them as .docx")).to_be_visible()
        assert_accessible(page)
    finally:
        old.unlink()
