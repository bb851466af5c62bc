from playwright.sync_api import expect

from tests.docshell.insights.gaps.owner import git
from tests.support.site import serve
from tests.ui.browser import assert_accessible, button

GUIDE = "# Guide\r\n\r\n## Retries\r\n\r\nThey back off.\r\n{}\r\n## Plans\r\n\r\nSee [it]({})."
PAGES = {"guide.md": GUIDE.format("", "limts.md"), "limits.md": "# Limits\n\nForty a minute.\n"}


def test_an_owner_answers_a_gap_takes_the_patch_and_sees_it_closed(tab, tmp_path, models):
    models.script = lambda request: "The docs do not say."
    git(tmp_path, "init", "-q")
    with serve(tmp_path, PAGES, models.toml) as site:
        site.client.post("/query", json={"message": "<b>Do</b> limits cost money?"})
        tab.goto(f"{site.url}/admin#token={site.token(admin=True)}")
        gap = tab.get_by_role("region", name="Gaps", exact=True).locator(".gap")
        expect(gap.get_by_role("heading")).to_have_text("<b>Do</b> limits cost money?")
        button(gap, "Answer").click()
        gap.get_by_label("The answer").fill("Raising the limits is free for <b>all</b> teams.")
        gap.get_by_label("Page").fill("/nowhere.md")
        button(gap, "Propose a change").click()
        expect(gap.get_by_role("alert")).to_contain_text("No page at")
        gap.get_by_label("Page").fill("")
        button(gap, "Propose a change").click()
        expect(gap.locator(".change")).to_contain_text("docs/limits.md")
        button(gap, "Edit").click()
        gap.get_by_label("Page").fill("/guide.md")
        button(gap, "Propose a change").click()
        gap.get_by_label("Place").select_option(label="Guide > Retries (/guide.md)")
        expect(gap.locator(".diff")).to_contain_text("They back off.")
        assert_accessible(tab)
        button(gap, "Approve").click()

        link = tab.locator(".broken-link")
        button(link, "Propose a fix").click()
        button(link, "Reject").click()
        button(link, "Undo").click()
        button(link, "Approve").click()
        approved = tab.get_by_role("region", name="Approved changes")
        expect(approved.get_by_role("listitem")).to_have_count(2)
        with tab.expect_download() as download:
            button(approved, "Download the patch").click()
        git(tmp_path, "apply", download.value.path())
        added = "\r\nRaising the limits is free for &lt;b>all&lt;/b> teams.\r\n"
        assert (site.docs / "guide.md").read_bytes().decode() == GUIDE.format(added, "limits.md")

        button(tab, "Sync now").click()
        closed = tab.get_by_role("region", name="Closed gaps")
        expect(closed).to_contain_text("Your answer is in the docs: /guide.md")
        expect(link).to_have_count(0)
        expect(approved).to_contain_text("No approved change is waiting.")
