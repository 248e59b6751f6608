"""Logs an exception's type and traceback, but not its text, which can quote a message or a secret."""

import errno
import logging
import os
import secrets
import traceback

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

logger = logging.getLogger("chartside")


def is_disk_full(error: BaseException) -> bool:
    """A quota, or a limit on a file's size, counts too."""
    return isinstance(error, OSError) and error.errno in DISK_FULL


def _name(error: BaseException) -> str:
    """The exception's type, with the system's text for its errno, which holds no user data."""
    name = f"{type(error).__module__}.{type(error).__qualname__}"
    return f"{name} ({os.strerror(error.errno)})" if isinstance(error, OSError) and error.errno else name


def log_fault(error: BaseException, where: str) -> str:
    """Returns an id that a user may be shown, and an operator can find in the log."""
    fault_id = secrets.token_hex(6)
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = (
            link.exceptions[0] if isinstance(link, BaseExceptionGroup) else link.__cause__ or link.__context__
        )
    trace = "\ncaused by ".join(
        f"{_name(each)}\n{''.join(traceback.format_tb(each.__traceback__))}" for each in chain
    )
    logger.error("Internal fault %s in %s: %s", fault_id, where, trace)
    return fault_id
