"""Who is calling: our own signed tokens, an identity provider's, or an anonymous visitor's id."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import jwt

from fsserver.settings import AuthSettings
from store.errors import DocshellError

DAY = 86_400
PROVIDER_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "ES256", "ES384", "ES512", "EdDSA"]


class BadToken(DocshellError):
    """The token is malformed, expired, or signed by someone else."""


@dataclass(frozen=True)
class Caller:
    id: str
    groups: frozenset[str] = frozenset()
    admin: bool = False
    anonymous: bool = False


class Tokens:
    def __init__(self, secret: str, auth: AuthSettings | None = None) -> None:
        self._key = hmac.digest(secret.encode(), b"token", "sha256")
        self._visitor_key = hmac.digest(secret.encode(), b"visitor", "sha256")
        self._auth = auth = auth or AuthSettings()
        self.provider = jwt.PyJWKClient(auth.jwks_url, timeout=5) if auth.jwks_url else None
        # Browsers share cookies between ports, so two sites on one host need two names.
        self.cookie = "docshell_" + hashlib.sha256(self._visitor_key).hexdigest()[:8]

    def issue(
        self,
        user: str | None,
        groups: Iterable[str] = (),
        admin: bool = False,
        seconds: float = 600,
    ) -> str:
        claims = {
            "sub": user or secrets.token_hex(12),
            "groups": sorted(groups),
            "admin": admin,
            "exp": int(time.time() + seconds),
        }
        return jwt.encode(claims, self._key, "HS256")

    def verify(self, token: str) -> Caller:
        """Blocks while it fetches a provider's keys.

        Raises:
            BadToken: the token proves nothing.
            DocshellError: the provider cannot be reached.
        """
        try:
            if self.provider and jwt.get_unverified_header(token).get("alg") != "HS256":
                return self._verify_with(self.provider, token)
            claims = jwt.decode(token, self._key, ["HS256"], {"require": ["exp", "sub"]})
        except jwt.ExpiredSignatureError:
            raise BadToken("The token has expired. Get a new one.") from None
        except jwt.PyJWKClientConnectionError:
            raise DocshellError("The identity provider cannot be reached. Try again.") from None
        except jwt.PyJWTError:
            raise BadToken("The token is not valid for this site. Get a new one.") from None
        return Caller(claims["sub"], frozenset(claims["groups"]), claims["admin"])

    def _verify_with(self, provider: jwt.PyJWKClient, token: str) -> Caller:
        claims = jwt.decode(
            token,
            provider.get_signing_key_from_jwt(token),
            PROVIDER_ALGORITHMS,
            {"require": ["exp", "sub"]},
            issuer=self._auth.issuer,
            audience=self._auth.audience,
            leeway=30,
        )
        groups = _groups(claims, self._auth.groups_claim)
        return Caller(f"provider:{claims['sub']}", groups, self._auth.admin_group in groups)

    def new_visitor(self) -> tuple[Caller, str]:
        """A new anonymous caller, and the signed id that proves them later."""
        name = secrets.token_hex(16)
        return Caller(f"visitor:{name}", anonymous=True), self._signed(name)

    def visitor(self, signed: str) -> Caller | None:
        name = signed.partition(".")[0]
        if not hmac.compare_digest(signed.encode(), self._signed(name).encode()):
            return None
        return Caller(f"visitor:{name}", anonymous=True)

    def _signed(self, name: str) -> str:
        return f"{name}.{hmac.digest(self._visitor_key, name.encode(), 'sha256').hex()[:32]}"


def _groups(claims: dict[str, Any], name: str) -> frozenset[str]:
    """The claim of that name (Auth0's are URLs), else the one at that dotted path (Keycloak)."""
    value: Any = claims
    for key in [name] if name in claims else name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    values = value if isinstance(value, list) else [value]
    return frozenset(group for group in values if isinstance(group, str))
