"""Fails when an upgrade of asyncpg or SQLAlchemy changes something that db/ relies on."""

import inspect

import asyncpg
from asyncpg.protocol import Protocol
from sqlalchemy import literal, select

from chartside.db.connection import _WAITING_METHODS
from chartside.db.statements import Trusted


def test_the_watchdog_wraps_every_method_that_waits_for_the_server():
    waiting = {name for name, _ in inspect.getmembers(Protocol, inspect.iscoroutinefunction)}
    assert {name for name in waiting if not name.startswith("_")} == set(_WAITING_METHODS)


def test_a_connection_is_given_its_protocol_and_transport_first():
    assert list(inspect.signature(asyncpg.Connection).parameters)[:2] == ["protocol", "transport"]


def test_a_backslash_in_a_constant_is_not_doubled():
    sql, _ = Trusted(select(literal("a\\b"))).compiled
    assert "'a\\b'" in sql
