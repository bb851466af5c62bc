from tests.agent.harness import GREEN
from tests.support.models import Reply


def share(site, reply, headers):
    made = site.client.put(f"/conversations/{reply['session_id']}/share", headers=headers)
    return f"/shared/{made.json()['id']}"


def test_a_link_shows_each_reader_what_they_may_see_until_it_is_taken_back(start, model, chat):
    site = start(chat)
    ann, bob = site.headers("staff"), site.headers("staff", user="bob")
    first = site.ask("bonus", headers=ann)
    model.script = lambda _: GREEN
    site.ask("Is a widget green, like doubloons?", after=first, headers=ann)
    last = site.ask("Is a widget green?", after=first, headers=ann)
    link = share(site, first, ann)
    site.ask("Later: is a widget green?", after=first, headers=ann)

    public, staff = site.client.get(link).json(), site.client.get(link, headers=bob).json()
    assert [turn["withheld"] for turn in staff["turns"]] == [False] * 3
    assert public["turns"][:2] == [{"withheld": True}] * 2
    assert public["turns"][2]["answer"] == last["answer"]
    assert first["session_id"] not in str(staff) and first["answer_id"] not in str(staff)
    assert share(site, first, ann) == link and len(site.client.get(link).json()["turns"]) == 4

    route = f"/conversations/{first['session_id']}"
    for method in "PUT", "DELETE":
        assert site.client.request(method, f"{route}/share", headers=bob).status_code == 404
    site.client.delete(f"{route}/share", headers=ann).raise_for_status()
    assert site.client.get(link, headers=bob).status_code == 404
    again = share(site, first, ann)
    site.client.delete(route, headers=ann).raise_for_status()
    assert again != link and site.client.get(again).status_code == 404


def test_a_link_does_not_tell_why_the_models_failed(site):
    site.model.script = lambda _: Reply("No such model", status=404)
    admin = site.headers(admin=True)
    reply = site.ask(headers=admin)
    [turn] = site.client.get(share(site, reply, admin)).json()["turns"]
    assert "scripted" in reply["notice"] and "scripted" not in str(turn) and GREEN in turn["answer"]
