import pytest

from agent.chat.admission import RateLimit, TooManyQuestions
from agent.redact import redact
from tests.agent.harness import running

BODY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.mark.parametrize(
    "template",
    [
        *(
            "sk-{}",
            "キーはsk-ant-api03-{}です",
            "ghp_{}",
            "lsv2_pt_{}",
            "hf_{}",
            "xoxb-{}",
            "AIza{}",
        ),
        *("eyJhbGciOiJIUzI1NiJ9.{0}.{0}", "Authorization: Bearer {}", "my token is {}"),
        *('"api_key": "{}"', "AWS_SECRET_ACCESS_KEY={}", "postgres://me:{}@db/x", "?sig={}"),
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_secret_is_redacted(template):
    text = redact(f"Why {template.format(BODY)} here?")
    assert BODY[:12] not in text and "[REDACTED]" in text and text.endswith(" here?")


@pytest.mark.parametrize(
    "text",
    [
        "api_key=YOUR_OPENAI_API_KEY_HERE and token = get_access_token_from_cache()",
        "task-scheduling-for-ray-2-clusters at commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "hf_hub_download on http://localhost:8000/a@b with Bearer authentication",
    ],
)
def test_ordinary_text_is_kept(text):
    assert redact(text) == text


def test_the_servers_own_keys_are_redacted_whatever_their_shape(monkeypatch):
    monkeypatch.setenv("LOCAL_API_KEY", "correct horse battery")
    assert redact("is correct horse battery right?") == "is [REDACTED] right?"


def test_limit_slides_with_the_clock():
    now = 0
    limit = RateLimit(2, lambda: now)
    limit.count("ann")
    now = 45
    limit.count("ann")
    limit.count("bob")
    with pytest.raises(TooManyQuestions, match="in 15 s"):
        limit.count("ann")
    now = 60
    limit.count("ann")
    with pytest.raises(TooManyQuestions, match="in 45 s"):
        limit.count("ann")


def test_visitors_are_limited_by_address_and_users_by_name(start):
    site = start("[chat]\nquestions_per_minute = 1\n")

    def ask(headers=None):
        site.client.cookies.clear()
        return site.client.post("/query", json={"message": "green"}, headers=headers)

    assert ask().status_code == 200
    assert 0 < int(ask().headers["Retry-After"]) <= 60
    users = [ask(site.headers(user=user)).status_code for user in ("ann", "bob", "ann")]
    assert users == [200, 200, 429]


def test_password_is_redacted_though_short():
    assert redact('password="hunter2!x" or password=${PASS_2024}') == (
        'password="[REDACTED]" or password=${PASS_2024}'
    )


def test_body_needs_no_json_content_type(site):
    def post(route, body):
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        return site.client.post(route, content=body, headers=form)

    answer = post("/query", '{"message": "green"}').json()["answer_id"]
    assert post("/feedback", f'{{"answer_id": "{answer}", "vote": 1}}').status_code == 200
    refused = post("/query", f"message=sk-{BODY}")
    assert refused.status_code == 422 and BODY not in refused.text


def test_new_visitor_ids_lift_no_rate_when_the_agent_runs_apart(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCSHELL_SECRET", "shared by both, and long enough")
    (tmp_path / "front").mkdir()
    with running(tmp_path, "[rate]\nper_minute = 1\n") as docs:
        toml = f'[server]\ndocs_url = "{docs.client.base_url}"\n'
        with running(tmp_path / "front", toml) as front:

            def search(headers=None):
                front.client.cookies.clear()
                return front.client.post("/search", json={"query": "green"}, headers=headers)

            search()
            assert "Over the limit" in search().text
            user = front.client.post("/exec", json={"command": "ls"}, headers=front.headers())
            assert user.status_code == 200
