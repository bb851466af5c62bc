import ssl
import subprocess

import pytest

from agent.models.errors import ReportedError
from agent.models.failures import diagnose, is_too_long, own_words, refuses_tools
from agent.models.settings import ModelSettings
from agent.models.wire import certificates
from tests.agent.models.calling import KINDS, ask, settings_for
from tests.support.providers.protocols import event, typed
from tests.support.providers.server import Raw, provider_server
from tests.support.site import free_port

EACH = [kind for kind in KINDS if " " not in kind]


def failure_of(settings):
    with pytest.raises(Exception) as raised:
        ask(settings)
    return diagnose(raised.value, settings), own_words(raised.value, settings)


def refusal(status, message, *headers):
    body = {"error": {"code": status, "message": message}, "message": message}
    return lambda request: Raw(body, status, headers)


@pytest.mark.parametrize("kind", EACH)
@pytest.mark.parametrize(
    ("status", "words"), [(401, "to a valid key"), (429, "rate limited"), (503, "unavailable")]
)
def test_a_status_keeps_its_meaning_and_no_sdk_retries(kind, status, words, server):
    server.instead = refusal(status, "Not for own-key today", ("Retry-After", "7"))
    failure, said = failure_of(settings_for(kind, server))
    assert words in failure.text and len(server.requests) == 1
    assert "today" in said and ("own-key" not in said or kind == "bedrock")
    # Ollama's client keeps no headers.
    assert failure.wait == (0 if status == 401 or kind == "ollama" else 7)


CHOICE = {"index": 0, "delta": {"content": ""}, "finish_reason": "error"}
CHUNK = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "m"}
BESIDE_A_CHOICE = event(CHUNK | {"error": {"code": 429, "message": "Later"}, "choices": [CHOICE]})
IN_STREAM = {
    "plain": BESIDE_A_CHOICE,
    "openrouter": BESIDE_A_CHOICE,
    "azure": event({"error": {"code": "429", "message": "Later"}}),
    "openai": typed("error", code="rate_limit_exceeded", message="Later"),
    "anthropic": typed("error", error={"type": "rate_limit_error", "message": "Later"}),
    "google": event({"error": {"code": 429, "message": "Later", "status": "RESOURCE_EXHAUSTED"}}),
}


@pytest.mark.parametrize("kind", IN_STREAM)
def test_a_429_inside_a_stream_is_a_429(kind, server):
    server.spoil = lambda events: [events[0], IN_STREAM[kind]]
    failure, said = failure_of(settings_for(kind, server))
    assert "HTTP 429" in failure.text and failure.transient and "Later" in said


@pytest.mark.parametrize(
    ("kind", "whole", "filtered"),
    [
        ("plain", b'"stop"', b'"content_filter"'),
        ("anthropic", b"end_turn", b"refusal"),
        ("google", b"STOP", b"SAFETY"),
    ],
)
def test_a_filtered_reply_rests_no_model(kind, whole, filtered, server):
    server.spoil = lambda events: [one.replace(whole, filtered) for one in events]
    assert failure_of(settings_for(kind, server))[0].our_request


@pytest.mark.parametrize(
    ("status", "said", "wait", "words", "rests"),
    [
        (403, "Input was flagged: my api key has no credit", "", "for its content", False),
        (403, "<html>Blocked by a firewall</html>", "", "rejected the request", False),
        (403, "Key limit exceeded", "", "no credit or budget", True),
        (403, "Invalid API key", "", "key is missing", True),
        (402, "Too much in flight", "2", "rate limited", True),
        (429, "insufficient_quota", "", "no credit", True),
        (400, "Bad input: insufficient_quota API_KEY_INVALID", "", "rejected the request", False),
    ],
)
def test_only_a_fault_of_the_account_or_the_server_rests_a_model(status, said, wait, words, rests):
    failure = diagnose(ReportedError(said, status, wait), ModelSettings(name="m"))
    assert words in failure.text and failure.our_request != rests


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (403, "Flagged: the tool is not supported, and too long"),
        (400, "content_filter: the tool is not supported, and too long"),
        (429, "Too many tokens for models that support tools"),
        (400, "messages.2: tool_call_id is missing"),
    ],
)
def test_a_mere_mention_switches_nothing_off(status, said):
    error = ReportedError(said, status)
    assert not refuses_tools(error) and not is_too_long(error)


@pytest.mark.parametrize("kind", EACH)
def test_too_long_is_known_through_each_sdk(kind, server):
    server.instead = refusal(400, "prompt is too long")
    with pytest.raises(ReportedError) as raised:
        ask(settings_for(kind, server))
    assert is_too_long(raised.value)


@pytest.mark.parametrize("kind", EACH)
def test_a_closed_port_is_unreachable(kind, server):
    settings = settings_for(kind, server, base_url=f"http://127.0.0.1:{free_port()}")
    assert "cannot be reached" in failure_of(settings)[0].text


@pytest.fixture(scope="module")
def untrusted(tmp_path_factory):
    pem = tmp_path_factory.mktemp("tls") / "self-signed.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
    make += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with provider_server(tls) as server:
        yield server.url.replace("http", "https"), pem


@pytest.fixture
def restart_with(monkeypatch):
    """A process reads its certificates once."""

    def restart(variable, value):
        monkeypatch.setenv(variable, value)
        certificates.cache_clear()

    yield restart
    certificates.cache_clear()


@pytest.mark.parametrize("kind", EACH)
def test_an_untrusted_certificate_says_so_and_the_fix_works(kind, server, untrusted, restart_with):
    url, pem = untrusted
    settings = settings_for(kind, server, base_url=url)
    text = failure_of(settings)[0].text
    assert "certificate" in text
    restart_with(text.split()[-1].rstrip("."), str(pem))
    assert ask(settings).text


def test_a_missing_package_names_its_install_command(server, monkeypatch):
    monkeypatch.setattr("agent.models.settings.find_spec", lambda name: None)
    assert "pip install 'docshell[bedrock]'" in failure_of(settings_for("bedrock", server))[0].text


def test_a_wrong_option_is_named(server):
    settings = settings_for("anthropic", server, options={"top_k": "many"})
    assert "top_k" in failure_of(settings)[0].text
