"""Reads a database URL as hosting companies write it, for asyncpg and for PostgreSQL's own programs."""

import os
import ssl
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from .programs import SetupError

CONNECT_SECONDS = 10

# What asyncpg and libpq both understand.
_SHARED = {
    *("host", "port", "dbname", "user", "password", "passfile", "service", "options", "application_name"),
    *("sslmode", "sslcert", "sslkey", "sslpassword", "sslrootcert", "sslcrl", "krbsrvname", "gsslib"),
    *("ssl_min_protocol_version", "ssl_max_protocol_version", "target_session_attrs"),
}
# Labels, and tuning for other drivers. None affects security, so they are safe to ignore.
_IGNORED = {
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout"),
    *("connection_limit", "pool_timeout", "socket_timeout", "statement_cache_size", "pool_mode"),
    *("max_connection_lifetime", "max_idle_connection_lifetime", "load_balance_hosts", "client_encoding"),
    *("fallback_application_name", "sslcompression", "sslsni", "uselibpqcompat", "supa", "workaround"),
}
# What asyncpg cannot do, each with the values that turn the feature off.
_UNSUPPORTED = {
    "gssencmode": ("disable", "prefer"),
    "sslcertmode": ("allow",),
    "schema": ("public",),
    **dict.fromkeys(("require_auth", "requirepeer", "sslcrldir", "sslidentity", "hostaddr"), ()),
}
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
# Each way to ask for TLS, as the sslmode that it means.
_SSL_SPELLINGS: dict[str, dict[str, str | None]] = {
    "sslmode": {**{mode: mode for mode in _SSL_MODES}, "no-verify": "require"},
    "ssl": {
        **{mode: mode for mode in _SSL_MODES},
        "true": "require",
        "1": "require",
        "false": None,
        "0": None,
    },
    "requiressl": {"1": "require", "0": None},
    "sslaccept": {"strict": "verify-full", "accept_invalid_certs": None},
    # asyncpg has no channel binding. A verified certificate is the other defence against an impostor.
    "channel_binding": {"require": "verify-full", "prefer": None, "disable": None},
}
_KEEPALIVES = {"keepalives_idle": "10", "keepalives_interval": "5", "keepalives_count": "3"}

CHANNEL_BINDING_NOTICE = (
    "Chartside's driver has no channel binding, so channel_binding=require verifies the server's certificate "
    "and name instead (sslmode=verify-full). Name a private certificate authority in sslrootcert."
)


@dataclass(frozen=True, repr=False)
class DatabaseUrl:
    base: str  # up to the question mark
    parameters: dict[str, str]
    connect_seconds: int
    pooled: bool
    requires_channel_binding: bool

    def for_asyncpg(self) -> str:
        """The URL for asyncpg, which passes unknown parameters to PostgreSQL as settings."""
        return _joined(self.base, self.parameters)

    def for_libpq(self) -> tuple[str, str | None]:
        """The URL without its password, and the password."""
        parameters = dict(self.parameters)
        parameters.pop("sslnegotiation", None)  # only a shortcut, and unknown before version 17
        for name in sorted(parameters.keys() - _SHARED):
            value = parameters.pop(name).replace("\\", "\\\\").replace(" ", "\\ ")
            parameters["options"] = f"{parameters.get('options', '')} -c {name}={value}".strip()
        parameters |= {"connect_timeout": str(self.connect_seconds), **_KEEPALIVES}
        if self.requires_channel_binding:
            parameters["channel_binding"] = "require"
        parts, password = urlsplit(self.base), parameters.pop("password", None)
        place = (f"{parts.username}@" if parts.username else "") + parts.netloc.rpartition("@")[2]
        url = _joined(f"postgresql://{place}{parts.path}", parameters)
        return url, unquote(parts.password) if parts.password else password


def parse_url(url: str) -> DatabaseUrl:
    """Raises SetupError for a parameter that cannot be honoured, and ValueError for what is not a URL."""
    base, _, query = url.partition("?")
    pairs = parse_qsl(query.strip("&"), strict_parsing=True)
    given = {name: value for name, value in pairs if name not in _IGNORED}
    for name, harmless in _UNSUPPORTED.items():
        if name in given and given.pop(name) not in harmless:
            allowed = f" other than {' or '.join(harmless)}" if harmless else ""
            raise SetupError(f"The database URL sets {name}{allowed}, which Chartside cannot honour.")
    if "database" in given:
        given.setdefault("dbname", given.pop("database"))
    seconds = given.pop("connect_timeout", "0")
    if not seconds.isdecimal():
        raise SetupError("In the database URL, connect_timeout must be a whole number of seconds.")
    pooled = given.pop("pgbouncer", "").lower() in ("true", "1")
    binding = given.setdefault("channel_binding", os.environ.get("PGCHANNELBINDING") or "prefer")
    _normalize_tls(given)
    return DatabaseUrl(base, given, int(seconds) or CONNECT_SECONDS, pooled, binding == "require")


def _normalize_tls(given: dict[str, str]) -> None:
    """Rewrites the TLS parameters in libpq's terms. If several are given, the strictest wins."""
    if "sslaccept" in given and "sslcert" in given and "sslkey" not in given:
        given.setdefault("sslrootcert", given.pop("sslcert"))  # Prisma's name for the authority
    authority = given.get("sslrootcert") or os.environ.get("PGSSLROOTCERT")
    if "sslmode" not in given and (inherited := os.environ.get("PGSSLMODE")):
        given["sslmode"] = inherited
    modes = ["verify-full"] if authority == "system" else []
    for name, meanings in _SSL_SPELLINGS.items():
        if name in given:
            if (value := given.pop(name).lower()) not in meanings:
                raise SetupError(f"In the database URL, {name} must be one of {', '.join(meanings)}.")
            if mode := meanings[value]:
                modes.append(mode)
    if modes:
        given["sslmode"] = max(modes, key=_SSL_MODES.index)
    has_own = authority or os.path.exists(os.path.expanduser("~/.postgresql/root.crt"))
    if authority == "system" or (given.get("sslmode") == "verify-full" and not has_own):
        paths = ssl.get_default_verify_paths()
        given["sslrootcert"] = paths.cafile or paths.openssl_cafile
    for name in ("sslrootcert", "sslcert", "sslkey", "sslcrl"):
        if name in given and given.get("sslmode") != "disable" and not os.access(given[name], os.R_OK):
            raise SetupError(f"The database's {name}, {given[name]}, cannot be read.")


def _joined(base: str, parameters: dict[str, str]) -> str:
    return f"{base}?{urlencode(parameters, safe='/', quote_via=quote)}" if parameters else base
