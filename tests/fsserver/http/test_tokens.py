import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from fastapi.testclient import TestClient
from jwt.utils import base64url_encode

from docshell.config.loading import load_config
from docshell.server.docs_app import gated_app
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
            # As Cloudflare does in front of a provider.
            self.send_response(403 if "urllib" in self.headers["User-Agent"] else 200)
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
    return jwt.encode(claims, jwt.Key.load(key, "ES256"), "ES256", {"kid": kid})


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


def test_a_token_made_for_a_visitor_does_not_sign_them_in():
    tokens = Tokens("secret")
    visitor, _ = tokens.new_visitor()
    assert tokens.verify(tokens.issue(visitor.id, visitor.groups)) == visitor


def test_a_session_is_no_token_and_a_token_is_no_session():
    tokens, caller = Tokens("secret"), Caller("provider:u1", frozenset({"staff"}), name="U")
    assert tokens.session(tokens.new_session(caller, 60)) == caller
    with pytest.raises(BadToken):
        tokens.verify(tokens.new_session(caller, 60))
    with pytest.raises(BadToken):
        tokens.session(tokens.issue("u1"))


def test_a_gateways_service_tokens_are_not_all_one_caller(jwks_url):
    assert trusting(jwks_url).verify(provided(sub="", common_name="bot")).id == "provider:bot"
    with pytest.raises(BadToken):
        trusting(jwks_url).verify(provided(sub=""))


def test_a_gateways_header_signs_in_only_with_its_signature_and_only_on_this_site(
    jwks_url, tmp_path
):
    header, other = "Cf-Access-Jwt-Assertion", "https://www.example.com"
    (tmp_path / "docshell.toml").write_text(
        f'[auth]\njwks_url = "{jwks_url}"\nissuer = "id"\naudience = "docs"\nheader = "{header}"\n'
        f'[server]\norigins = ["{other}"]'
    )
    app = gated_app(load_config(tmp_path / "docshell.toml"), None)
    token = provided(aud=["docs"], email="u@example.com", groups=["staff"])
    with TestClient(app, "http://localhost") as client:
        me = client.get("/me", headers={header: token}).json()
        assert (me["name"], me["groups"], me["via"]) == ("u@example.com", ["staff"], "gateway")
        assert client.get("/me", headers={header: token, "Origin": other}).json()["anonymous"]
        for wrong in (provided(aud="other"), provided(ec.generate_private_key(ec.SECP256R1()))):
            assert client.get("/me", headers={header: wrong}).status_code == 401


@pytest.mark.parametrize(
    ("auth", "fix"),
    [
        ({"client_id": "docs"}, "issuer must be"),
        ({"issuer": "id.example.com", "client_id": "docs"}, "issuer must be"),
        ({"issuer": "https://id.example.com", "header": "X-Jwt"}, "needs issuer and audience"),
        ({"client_secret_env": "OIDC_SECRET"}, "needs client_id"),
        ({"client_secret_env": "the-secret-itself"}, "name of the variable"),
    ],
)
def test_half_a_setup_names_what_is_missing(auth, fix):
    with pytest.raises(ValueError, match=fix):
        AuthSettings(**auth)


def test_a_token_that_is_garbage_does_not_make_the_provider_count_as_down(jwks_url):
    tokens, (header, _, signature) = trusting(jwks_url), provided().split(".")
    for payload in ("", "_w", "W10", "é", base64url_encode(b"[" * 5000).decode()):
        with pytest.raises(BadToken):
            tokens.verify(f"{header}.{payload}.{signature}")
    assert tokens.verify(provided()).id == "provider:u1"
