"""OpenID Connect's code flow with PKCE, as the provider's client."""

import logging
import os
import secrets
from dataclasses import dataclass, field

import httpx2
import jwt
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import OAuth2Client
from authlib.oidc.core import CodeIDToken
from joserfc.errors import JoseError

from fsserver.http.provider import HEADERS, LEEWAY, TIMEOUT, Claims, IdentityProvider, ProviderDown
from fsserver.http.tokens import BadToken
from store.errors import DocshellError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoginAttempt:
    """What the browser keeps while its user is at the provider."""

    redirect_uri: str
    state: str = field(default_factory=lambda: secrets.token_hex(16))
    nonce: str = field(default_factory=lambda: secrets.token_hex(16))
    verifier: str = field(default_factory=lambda: secrets.token_urlsafe(48))


class OpenIdClient:
    """Both steps block on the provider, and raise ProviderDown if it fails."""

    def __init__(self, provider: IdentityProvider, client_id: str) -> None:
        self._provider = provider
        self._client_id = client_id
        variable = provider.auth.client_secret_env
        self._secret = os.environ.get(variable) if variable else None
        if variable and not self._secret:
            raise DocshellError(f"{variable} is not set. Set it to the provider's client secret.")

    def authorization_url(self, attempt: LoginAttempt) -> str:
        with self._client(attempt) as client:
            url, _ = client.create_authorization_url(
                self._endpoint("authorization_endpoint"),
                attempt.state,
                attempt.verifier,
                nonce=attempt.nonce,
            )
        return url

    def claims(self, attempt: LoginAttempt, code: str) -> Claims:
        """What the provider says of the person whom it gave `code`. Raises BadToken."""
        try:
            with self._client(attempt) as client:
                reply = client.fetch_token(
                    self._endpoint("token_endpoint"),
                    grant_type="authorization_code",
                    code=code,
                    code_verifier=attempt.verifier,
                )
                claims = self._checked(reply, attempt)
                if self._provider.groups(claims):
                    return claims
                return self._user_info(client, claims["sub"]) | claims
        except (AuthlibBaseError, JoseError, jwt.PyJWTError, KeyError) as error:
            log.warning("A sign-in failed: %r. Check [auth] client_id and its secret.", error)
            raise BadToken("The provider did not confirm it. The server's log says why.") from None
        except (httpx2.HTTPError, ValueError) as error:
            log.warning("The identity provider failed during a sign-in: %r", error)
            raise ProviderDown from None

    def _user_info(self, client: OAuth2Client, subject: str) -> Claims:
        """Many providers put only the subject in an ID token, and tell the rest on request."""
        if not (url := self._provider.metadata.get("userinfo_endpoint")):
            return {}
        reply = client.get(url)
        if reply.is_client_error:
            log.warning("%s answered %d, so a user has no groups.", url, reply.status_code)
            return {}
        info = reply.raise_for_status().json()
        if info["sub"] != subject:
            raise jwt.InvalidTokenError("The user info is about someone else")
        return info

    def _checked(self, reply: Claims, attempt: LoginAttempt) -> Claims:
        claims = self._provider.claims(reply["id_token"], [self._client_id])
        expected = {
            "nonce": attempt.nonce,
            "client_id": self._client_id,
            "access_token": reply["access_token"],
        }
        header = jwt.get_unverified_header(reply["id_token"])
        CodeIDToken(claims, header, params=expected).validate(leeway=LEEWAY)
        return claims

    def _client(self, attempt: LoginAttempt) -> OAuth2Client:
        offered = self._provider.metadata.get("token_endpoint_auth_methods_supported")
        basic = not offered or "client_secret_basic" in offered
        method = "client_secret_basic" if basic else "client_secret_post"
        return OAuth2Client(
            self._client_id,
            self._secret,
            token_endpoint_auth_method=method if self._secret else "none",
            scope=" ".join(self._provider.scopes),
            redirect_uri=attempt.redirect_uri,
            code_challenge_method="S256",
            headers=HEADERS,
            timeout=TIMEOUT,
        )

    def _endpoint(self, name: str) -> str:
        if name not in self._provider.metadata:
            log.warning("The identity provider has no %s. Check [auth] issuer.", name)
            raise ProviderDown
        return self._provider.metadata[name]
