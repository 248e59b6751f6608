"""Hashes and verifies passwords with Argon2, off the event loop."""

import asyncio
import secrets
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

_hasher = PasswordHasher()
_threads = ThreadPoolExecutor(2)  # each hash takes 64 MB


@cache
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_hex())


def _normal(password: str) -> str:
    """Keyboards differ in how they spell an accented letter."""
    return unicodedata.normalize("NFC", password)


def _matches(stored_hash: str | None, password: str) -> bool:
    try:
        # An unknown user costs the same time as a known one.
        return _hasher.verify(stored_hash or _decoy_hash(), _normal(password))
    except VerificationError:
        return False


async def make_hash(password: str) -> str:
    return await asyncio.get_running_loop().run_in_executor(_threads, _hasher.hash, _normal(password))


async def matches_hash(stored_hash: str | None, password: str) -> bool:
    return await asyncio.get_running_loop().run_in_executor(_threads, _matches, stored_hash, password)
