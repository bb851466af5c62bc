import json

from tests.ui.firefox import ENTER, firefox
from tests.ui.test_markdown import DRAW


def test_asking_reading_and_searching_work_in_firefox(site, tmp_path):
    with firefox(tmp_path) as tab:
        tab.do("navigate", url=site.url, wait="complete")
        tab.find("#starters button")
        tab.click("#question")
        tab.type(f"Which port does the daemon listen on?{ENTER}")
        tab.click(".turn[aria-busy=false] .citation")
        tab.find("#reader .marked", "The daemon listens on port 7000.")

        tab.do("reload", wait="complete")
        tab.find(".turn .answer", "port 7000")
        tab.find("#reader .marked", "The daemon listens on port 7000.")

        tab.click("[data-action=search]")
        tab.type("installer")
        tab.click("[role=option]", "Python 3.11")
        tab.find("#reader .marked", "Python 3.11")
        assert tab.evaluate("document.title")["value"] == "Installation · Lantern <Docs>"
        tab.evaluate("history.back()")
        tab.find("#reader .marked", "The daemon listens on port 7000.")

        markdown = json.dumps("$x^2$")
        tab.evaluate(f"({DRAW})({markdown})")
        tab.find("#turns math msup")
        assert tab.faults == []
