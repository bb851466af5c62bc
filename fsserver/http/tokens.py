"""Who is calling: our own signed tokens, an identity provider's, or an anonymous visitor's id."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import jwt

from fsserver.http.provider import Claims, IdentityProvider
from fsserver.settings import AuthSettings
from store.errors import DocshellError

DAY = 86_400
ANONYMOUS = "visitor:"

Purpose = Literal["token", "session", "login"]
"""Each has a key of its own, so that what was signed for one is worth nothing for another."""


class BadToken(DocshellError):
    """The token is malformed, expired, revoked, or signed by someone else."""


@dataclass(frozen=True)
class Caller:
    id: str
    groups: frozenset[str] = frozenset()
    admin: bool = False
    anonymous: bool = False
    name: str | None = None
    """What the identity provider calls them. It is only shown, and proves nothing."""


class Tokens:
    def __init__(self, secret: str, auth: AuthSettings | None = None) -> None:
        self._secret = secret.encode()
        self._visitor_key = self._key("visitor")
        self.auth = auth = auth or AuthSettings()
        self.provider = IdentityProvider(auth) if auth.issuer else None
        # Browsers share cookies between ports, so two sites on one host need two names.
        self.cookie = "docshell_" + hashlib.sha256(self._visitor_key).hexdigest()[:8]
        self.session_cookie = f"{self.cookie}_session"

    def issue(
        self,
        user: str | None,
        groups: Iterable[str] = (),
        admin: bool = False,
        seconds: float = 600,
    ) -> str:
        claims = {"sub": user or secrets.token_hex(12), "groups": sorted(groups), "admin": admin}
        return self.sign("token", claims, seconds)

    def verify(self, token: str, resources: Sequence[str] = ()) -> Caller:
        """`resources` are this site's addresses, which a provider's token may name as audience.

        Raises:
            BadToken: the token proves nothing. Whether it was revoked is not checked here.
            ProviderDown: a token that `is_providers` could not be checked.
        """
        if not (self.provider and self.is_providers(token)):
            return _caller(self.read("token", token))
        audiences = list(filter(None, [self.auth.audience, self.auth.client_id, *resources]))
        with _as_bad_token():
            return self.caller_from(self.provider, self.provider.claims(token, audiences))

    def is_providers(self, token: str) -> bool:
        """Whether `verify` needs the provider's keys, and so may block."""
        with _as_bad_token():
            return bool(self.provider) and jwt.get_unverified_header(token).get("alg") != "HS256"

    def caller_from(self, provider: IdentityProvider, claims: Claims) -> Caller:
        # Cloudflare Access gives every service token an empty subject, and a name of its own.
        subject = claims["sub"] or claims.get("common_name")
        if not subject:
            raise BadToken("The token names nobody. Get a new one.")
        names = (claims.get(key) for key in ("email", "preferred_username", "name"))
        name = next((name[:100] for name in names if name and isinstance(name, str)), None)
        groups = provider.groups(claims)
        return Caller(f"provider:{subject}", groups, self.auth.admin_group in groups, name=name)

    def new_session(self, caller: Caller, seconds: float) -> str:
        claims = {"sub": caller.id, "name": caller.name, "groups": sorted(caller.groups)}
        return self.sign("session", {**claims, "admin": caller.admin}, seconds)

    def session(self, signed: str) -> Caller:
        """Raises BadToken."""
        return _caller(self.read("session", signed))

    def sign(self, purpose: Purpose, claims: Claims, seconds: float) -> str:
        # The random id lets one of two tokens with the same claims be revoked alone.
        added = {"exp": int(time.time() + seconds), "jti": secrets.token_hex(8)}
        return jwt.encode(claims | added, self._signing_key(purpose), "HS256")

    def read(self, purpose: Purpose, signed: str) -> Claims:
        """Raises BadToken."""
        with _as_bad_token():
            return jwt.decode(signed, self._signing_key(purpose), ["HS256"], {"require": ["exp"]})

    def new_visitor(self) -> tuple[Caller, str]:
        """A new anonymous caller, and the signed id that proves them later."""
        name = secrets.token_hex(16)
        return Caller(ANONYMOUS + name, anonymous=True), self._signed(name)

    def visitor(self, signed: str) -> Caller | None:
        name = signed.partition(".")[0]
        if not hmac.compare_digest(signed.encode(), self._signed(name).encode()):
            return None
        return Caller(ANONYMOUS + name, anonymous=True)

    def visitor_at(self, address: str) -> str:
        """One id for all visitors at an address. It may be stored, as it does not show which."""
        return ANONYMOUS + hmac.digest(self._key("address"), address.encode(), "sha256").hex()[:32]

    def _signed(self, name: str) -> str:
        return f"{name}.{hmac.digest(self._visitor_key, name.encode(), 'sha256').hex()[:32]}"

    def _signing_key(self, purpose: Purpose) -> jwt.Key:
        return jwt.Key.from_secret(self._key(purpose), "HS256")

    def _key(self, purpose: str) -> bytes:
        return hmac.digest(self._secret, purpose.encode(), "sha256")


def _caller(claims: Claims) -> Caller:
    # The agent reads with a token made for the asker, which must not sign a visitor in.
    anonymous = claims["sub"].startswith(ANONYMOUS)
    groups = frozenset(claims["groups"])
    return Caller(claims["sub"], groups, claims["admin"], anonymous, claims.get("name"))


@contextmanager
def _as_bad_token() -> Iterator[None]:
    try:
        yield
    except jwt.ExpiredSignatureError:
        raise BadToken("The token has expired. Get a new one.") from None
    except jwt.InvalidAudienceError:
        fix = "Check [auth] audience and [server] public_url."
        raise BadToken(f"The token was issued for something else. {fix}") from None
    except jwt.PyJWTError:
        raise BadToken("The token is not valid for this site. Get a new one.") from None
