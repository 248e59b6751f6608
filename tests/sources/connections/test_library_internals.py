"""Fails when an upgrade of aiomysql changes a private name that sources/connections/mysql/link.py uses."""

import inspect

import aiomysql
import pytest
from aiomysql.connection import _StreamReader


@pytest.mark.parametrize("name", ["_reader", "_writer", "_result", "_ssl_context"])
async def test_a_connection_has_the_attribute(name):
    assert name in vars(aiomysql.Connection())


def test_connecting_calls_the_method_in_which_we_insist_on_tls():
    assert "await self._request_authentication()" in inspect.getsource(aiomysql.Connection._connect)


async def test_the_reader_tells_when_the_server_has_hung_up():
    reader = _StreamReader()
    assert not reader.eof_received
    reader.feed_eof()
    assert reader.eof_received
