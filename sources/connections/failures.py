"""Says what went wrong with a team's database, in the same words for every kind, and without the password."""

import socket
import ssl

from chartside.core.errors import Failure, data_unavailable, invalid
from chartside.core.text import storable

from .address import RemoteAddress
from .link import Driver, NoTls


def quoted(said: object, address: RemoteAddress) -> str:
    """The start of a server's own message."""
    text = str(said).replace(address.password, "…") if address.password else str(said)
    return storable(text.partition("\n")[0][:500])


def wrong_password(address: RemoteAddress) -> Failure:
    return invalid("password", f'The database refused the password of user "{address.user}".')


def user_refused(address: RemoteAddress, said: object) -> Failure:
    message = f'The database did not let user "{address.user}" in. {quoted(said, address)}'
    return invalid("user", message.strip())


def no_database(address: RemoteAddress) -> Failure:
    return invalid("database", f'There is no database "{address.database}" at {address.place}.')


def too_old(title: str, version: object, minimum: object) -> Failure:
    return invalid("host", f"That is {title} {version}; a connection needs {minimum} or later.")


def too_slow(seconds: float) -> Failure:
    return data_unavailable(
        f"The query was stopped; it may run for {seconds:g} seconds. Filter it to fewer rows."
    )


def would_write(address: RemoteAddress, said: object) -> Failure:
    return data_unavailable(f"Connections are read-only, and this query would write. {quoted(said, address)}")


def query_refused(address: RemoteAddress, code: str, said: object) -> Failure:
    return data_unavailable(f"The database refused the query ({code}). {quoted(said, address)}".strip())


def lost(address: RemoteAddress) -> Failure:
    return data_unavailable(f"The connection to {address.place} was lost.")


def explain(error: Exception, driver: Driver, address: RemoteAddress, seconds: float) -> Failure:
    if failure := driver.explain(error, address, seconds):
        return failure
    place = address.place
    # A client library often wraps the network's error in one of its own.
    match error.__cause__ if isinstance(error.__cause__, OSError) and not isinstance(error, NoTls) else error:
        case ssl.SSLCertVerificationError() as refusal:
            return invalid("sslMode", f"The certificate of {place} is not trusted: {refusal.verify_message}.")
        case NoTls():
            return invalid("sslMode", f"The database at {place} does not offer TLS.")
        case TimeoutError():
            message = f"The database at {place} did not answer in time."
        case socket.gaierror() | UnicodeError():
            message = f"The host {address.host} was not found."
        case ConnectionRefusedError():
            message = f"Nothing accepts connections at {place}."
        case OSError():
            message = f"No {driver.title} database could be reached at {place}."
        case OverflowError() | ValueError():
            message = "The result holds a value that cannot be shown, such as a date outside years 1 to 9999."
        case _:
            message = f"What answers at {place} does not behave like {driver.title}."
    return data_unavailable(message)
