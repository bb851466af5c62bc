import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from fsserver.http.tokens import BadToken, Caller, Tokens
from fsserver.settings import AuthSettings
from store.errors import DocshellError
from tests.support.site import free_port

KEY = ec.generate_private_key(ec.SECP256R1())


@pytest.fixture(scope="module")
def jwks_url():
    public = jwt.algorithms.ECAlgorithm.to_jwk(KEY.public_key(), as_dict=True)

    class Keys(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"keys": [{**public, "kid": "one"}]}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Keys) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def trusting(url, **more):
    return Tokens("secret", AuthSettings(jwks_url=url, issuer="id", audience="docs", **more))


def provided(key=KEY, kid="one", **claims):
    claims = {"sub": "u1", "iss": "id", "aud": "docs", "exp": time.time() + 600, **claims}
    return jwt.encode(claims, key, "ES256", {"kid": kid})


def test_a_token_carries_its_user_and_groups():
    tokens = Tokens("secret")
    assert tokens.verify(tokens.issue("u1", ["staff"], True)) == Caller("u1", {"staff"}, True)


def test_two_tokens_without_a_user_are_two_callers():
    tokens = Tokens("secret")
    assert tokens.verify(tokens.issue(None)).id != tokens.verify(tokens.issue(None)).id


@pytest.mark.parametrize(
    "token",
    [
        "",
        "é.é.é",
        Tokens("other").issue("u1"),
        Tokens("secret").issue("u1", seconds=-5),
        Tokens("secret").new_visitor()[1],
        jwt.encode({"sub": "u1", "exp": 2**40, "groups": [], "admin": True}, None, "none"),
    ],
    ids=["empty", "garbage", "foreign", "expired", "visitor", "unsigned"],
)
def test_a_bad_token_is_refused(token, jwks_url):
    for tokens in (Tokens("secret"), trusting(jwks_url)):
        with pytest.raises(BadToken):
            tokens.verify(token)


def test_a_visitor_id_holds_only_with_its_signature():
    caller, signed = Tokens("secret").new_visitor()
    assert Tokens("secret").visitor(signed) == caller
    assert Tokens("secret").visitor("x" + signed[1:]) is None
    assert Tokens("other").visitor(signed) is None


@pytest.mark.parametrize(
    ("name", "claims"),
    [
        ("groups", {"groups": ["staff"]}),
        ("groups", {"groups": "staff"}),
        ("realm_access.roles", {"realm_access": {"roles": ["staff"]}}),
        ("https://example.com/roles", {"https://example.com/roles": ["staff"]}),
    ],
)
def test_a_providers_groups_come_from_the_named_claim(jwks_url, name, claims):
    caller = trusting(jwks_url, groups_claim=name).verify(provided(admin=True, **claims))
    assert caller == Caller("provider:u1", {"staff"}, admin=False)


def test_a_providers_admin_is_a_member_of_the_admin_group(jwks_url):
    assert trusting(jwks_url, admin_group="ops").verify(provided(groups=["ops"])).admin


@pytest.mark.parametrize(
    "wrong",
    [
        {"aud": "other"},
        {"iss": "other"},
        {"exp": 1},
        {"kid": "two"},
        {"key": ec.generate_private_key(ec.SECP256R1())},
    ],
)
def test_a_providers_token_for_something_else_is_refused(jwks_url, wrong):
    with pytest.raises(BadToken):
        trusting(jwks_url).verify(provided(**wrong))


def test_a_provider_that_is_down_is_not_taken_for_a_bad_token():
    with pytest.raises(DocshellError, match="cannot be reached"):
        trusting(f"http://127.0.0.1:{free_port()}").verify(provided())
