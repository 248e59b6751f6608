"""Checks and re-encrypts the stored passwords of connections."""

from contextlib import suppress

from chartside.core.ciphers import KEY_FILE, SecretBox
from chartside.core.errors import Failure
from chartside.db.database import Connection
from chartside.db.programs import SetupError
from chartside.resolvers.settings import Settings


def present_key(settings: Settings) -> str | None:
    """The secret key, if there is one. Never creates it."""
    if settings.secret_key:
        return settings.secret_key.get_secret_value()
    path = settings.home / KEY_FILE
    return path.read_text().strip() if path.exists() else None


async def stored_passwords(
    connection: Connection, settings: Settings, key: str | None
) -> dict[str, str | None]:
    """By connection id; None where the key does not open it."""
    if not await connection.fetchval("select to_regclass('connection')::text"):
        return {}
    box = SecretBox(settings.home, key) if key else None
    passwords: dict[str, str | None] = {}
    for connection_id, sealed in await connection.fetch("select id, encrypted_password from connection"):
        passwords[connection_id] = None
        with suppress(Failure):
            passwords[connection_id] = box.open(sealed) if box else None
    return passwords


async def count_unreadable(connection: Connection, settings: Settings) -> int:
    return list((await stored_passwords(connection, settings, present_key(settings))).values()).count(None)


def writable_box(settings: Settings) -> SecretBox:
    """Makes the key now if there is none, so that a failure comes before any change."""
    box = SecretBox(settings.home, present_key(settings))
    try:
        box.seal("")
    except OSError as error:
        raise SetupError(
            f"No key can be kept in {settings.home}: {error.strerror}. Set CHARTSIDE_SECRET_KEY."
        ) from None
    return box


async def seal_again(connection: Connection, box: SecretBox, passwords: dict[str, str | None]) -> None:
    await connection.executemany(
        "update connection set encrypted_password = $2 where id = $1",
        [(each, box.seal(password)) for each, password in passwords.items() if password is not None],
    )
