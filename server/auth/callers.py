"""Finds a request's credentials, and guards against cross-site request forgery."""

from collections.abc import Collection

from starlette.requests import cookie_parser
from starlette.types import Scope

from chartside.core.errors import RequestRefused
from chartside.resolvers.accounts.sign_in import SESSION_LIFETIME
from chartside.resolvers.context import Caller

COOKIE = "chartside_session"

Headers = dict[bytes, bytes]


def bearer_token(authorization: str) -> str:
    scheme, _, token = authorization.strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else authorization


def is_cross_site(headers: Headers, allowed_origins: Collection[str]) -> bool:
    """Browsers send Origin with every POST and WebSocket, and a page cannot forge either header."""
    origin = headers.get(b"origin", b"").decode("latin-1")
    if origin in allowed_origins:
        return False
    if site := headers.get(b"sec-fetch-site"):
        return site not in (b"same-origin", b"none")
    return bool(origin) and origin.partition("://")[2] != headers.get(b"host", b"").decode("latin-1")


def address_of(scope: Scope) -> str:
    client = scope.get("client")
    return str(client[0]) if client else ""


def caller_of(scope: Scope, headers: Headers, allowed_origins: Collection[str]) -> Caller:
    authorization = headers.get(b"authorization")
    # Ignore Basic credentials: they are for a proxy, and a browser adds them to cross-site requests too.
    if authorization and not authorization.lower().startswith(b"basic "):
        return Caller(bearer_token(authorization.decode("latin-1")), address_of(scope))
    if is_cross_site(headers, allowed_origins):
        raise RequestRefused(
            "CROSS_SITE_REQUEST",
            "Requests from this origin are not allowed. See CHARTSIDE_CORS_ORIGINS.",
            403,
        )
    return Caller(cookie_parser(headers.get(b"cookie", b"").decode("latin-1")).get(COOKIE), address_of(scope))


def set_cookie(scope: Scope, secret: str) -> tuple[bytes, bytes]:
    """An empty secret clears the cookie."""
    seconds = int(SESSION_LIFETIME.total_seconds()) if secret else 0
    # Behind a proxy that terminates TLS, the Origin header may be the only sign of HTTPS.
    origin = dict(scope["headers"]).get(b"origin", b"")
    secure = "; Secure" if scope.get("scheme") == "https" or origin.startswith(b"https://") else ""
    return (
        b"set-cookie",
        f"{COOKIE}={secret}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}".encode(),
    )
