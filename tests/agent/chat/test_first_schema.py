"""Conversations in their first schema. The archive also has what the routes then gave for them."""

import json
import zipfile
from pathlib import Path

import pytest

from tests.agent.harness import running
from tests.support.models import model_server


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    with zipfile.ZipFile(Path(__file__).with_name("first-schema.zip")) as archive:
        archive.extract("conversations.sqlite", folder / ".docshell/site")
        served = json.loads(archive.read("served.json"))
    toml = '[[sources]]\nlocation = "."\n[chat]\nretention_days = 36500\n'
    with model_server() as model, running(folder, model.toml + toml) as site:
        site.model, site.served, site.ann = model, served, site.headers("staff")
        yield site


def turns(site, title, headers=None):
    route = f"/conversations/{site.served[title]['id']}"
    return site.client.get(route, headers=headers or site.ann).json()["turns"]


def has_all(new, old):
    """Whether `new` has every value of `old`. It may have further keys."""
    if isinstance(old, dict):
        return all(has_all(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return all(has_all(*pair) for pair in zip(new, old, strict=True))
    return new == old


def test_every_turn_is_served_with_all_that_it_had(site):
    listed = site.client.get("/conversations", headers=site.ann).json()
    assert [entry["title"] for entry in listed] == list(site.served)
    for title, old in site.served.items():
        assert has_all(turns(site, title), old["turns"])
        assert has_all(site.receipt(old["turns"][0], site.ann), old["turns"][0])
    assert [(turn["status"], turn["vote"]) for turn in turns(site, "green colours")] == [
        ("answered", 1),
        ("answered", -1),
        ("refused", 0),
    ]
    assert turns(site, "installer")[0]["status"] == "passages"
    assert "Which crate?" in site.client.get("/admin/gaps", headers=site.headers(admin=True)).text


def test_the_admin_sees_and_counts_every_turn(site):
    admin, served = site.headers("staff", admin=True), list(site.served.values())
    for old in served:
        route = f"/admin/conversations?conversation={old['id']}"
        [listed] = site.client.get(route, headers=admin).json()["conversations"]
        for turn, was in zip(listed["turns"], old["turns"], strict=False):
            assert has_all(turn, {key: was[key] for key in ("question", "answer", "steps", "vote")})
    oldest = site.client.get("/admin/usage", headers=admin).json()["days"][-1]
    assert oldest["questions"] == sum(len(old["turns"]) for old in served)
    assert oldest["tokens"] > 0 and oldest["median_seconds"] is None


def test_a_page_that_its_owner_no_longer_sees_is_withheld(site):
    [turn] = turns(site, "bonus doubloons", site.headers())
    assert turn["withheld"] and "nine" not in str(turn)


@pytest.mark.parametrize(
    ("title", "recalled", "left_out"),
    [
        ("green colours", "forty sprockets", "poem"),
        ("brass 0", "They talked about the docs.", "brass 0"),
        ("installer", "showed some passages", "No model wrote"),
    ],
)
def test_a_follow_up_goes_on_from_it(site, title, recalled, left_out):
    before = site.served[title]["turns"]
    assert site.ask(after=before[-1], headers=site.ann)["status"] == "answered"
    history = str(site.model.seen()[-1].messages[1:-1])
    assert recalled in history and left_out not in history
    assert len(turns(site, title)) == len(before) + 1
