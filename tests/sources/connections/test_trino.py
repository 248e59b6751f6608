"""Connections to a real Trino. `scripts/test-trino` runs these."""

import asyncio
import json
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from chartside.charts.profiles.columns import CONNECTION_BOUNDS, make_profile
from chartside.core.errors import ErrorCode, Failure
from chartside.sources.connections.address import RemoteAddress
from chartside.sources.connections.pool import RemoteDatabases
from support.chart_specs import chart, computed
from support.client import eventually
from support.databases import execute
from support.sources.remote_database import HOST
from support.sources.trino_kind import Trino
from support.sources.trino_server import PASSWORD, USER

SLOW = "SELECT count(DISTINCT comment) FROM tpch.sf1000.lineitem WHERE comment LIKE '%{}%'"


@pytest.fixture(scope="module")
def tables(shared_world, trino):
    return Trino(shared_world, trino)


@pytest.fixture(scope="module")
def address(trino):
    return RemoteAddress(HOST, trino.port, "memory", USER, "", "prefer", "TRINO")


@pytest.fixture
async def databases(cluster_url, request):
    seconds = getattr(request, "param", 15)
    made = RemoteDatabases(
        [HOST], lambda sql, values: execute(cluster_url, sql, *values), statement_seconds=seconds
    )
    yield made
    await made.close()


@pytest.fixture(scope="module")
def rows_of(reader):
    async def compute(source, spec, zone="UTC"):
        return (await computed(reader, source, spec, zone, datetime.now(UTC))).rows

    return compute


async def refusal(call):
    with pytest.raises(Failure) as raised:
        await call
    return raised.value


async def test_a_password_and_an_authority_of_its_own(databases, trino, address):
    secure = replace(
        address, port=trino.tls_port, database="TPCH.tiny", password=PASSWORD, ssl_mode="verify-full"
    )
    assert "not trusted" in (await refusal(databases.relations(secure))).message
    secure = replace(secure, certificate_authority=trino.authority)
    found = await databases.relations(secure)
    assert ({each.schema for each in found}, len(found)) == ({"tiny"}, 8)
    for changes, field in [
        ({"password": "wrong"}, "password"),
        ({"password": ""}, "password"),
        ({"database": "nowhere"}, "database"),
        ({"database": "tpch.nowhere"}, "database"),
        ({"port": trino.port}, "sslMode"),
    ]:
        failure = await refusal(databases.relations(replace(secure, **changes)))
        assert (failure.code, failure.field) == (ErrorCode.INVALID_INPUT, field)


async def test_nothing_is_written(databases, trino, address):
    schema = await trino.schema("CREATE TABLE {}.kept AS SELECT 1 AS n")
    for start in ("", "SELECT 1; ", "WITH a AS (SELECT 1) "):
        await refusal(databases.fetch(address, f"{start}INSERT INTO {schema}.kept VALUES (2)"))
    assert await databases.fetch(address, f"SELECT n FROM {schema}.kept") == [[1]]


@pytest.mark.parametrize("databases", [1], indirect=True)
async def test_trino_itself_stops_a_slow_query(databases, address):
    failure = await refusal(databases.fetch(address, SLOW.format("slow")))
    assert "may run for 1 seconds" in failure.message


async def test_cancelling_stops_the_query_in_trino(databases, trino, address):
    sql = SLOW.format(await trino.schema())

    async def has_state(*wanted):
        queries = await trino.execute("SELECT query, state, error_code FROM system.runtime.queries")
        return [sql, *wanted] in queries

    reading = asyncio.create_task(databases.fetch(address, sql))
    await eventually(lambda: has_state("RUNNING", None))
    reading.cancel()
    await eventually(lambda: has_state("FAILED", "USER_CANCELED"))


async def test_a_large_result_is_refused(databases, address):
    failure = await refusal(databases.fetch(address, "SELECT rpad(name, 20000, 'x') FROM tpch.tiny.customer"))
    assert "larger than 16 MB" in failure.message


async def test_odd_types_are_text(reader, tables, rows_of):
    source = await tables.selecting(
        """SELECT JSON '{"a": 1}' AS doc, ARRAY[1, NULL] AS list, CAST('ab' AS char(4)) AS code, X'00ff' AS bytes,
        IPADDRESS '192.0.2.1' AS ip, TIME '01:02:03' AS clock, INTERVAL '2' DAY AS span, ROW(1, 'a') AS pair,
        approx_set(1) AS sketch, MAP(ARRAY[DATE '2026-01-02'], ARRAY[ARRAY[X'01']]) AS by_day,
        CAST(ARRAY[ROW(1.5, ROW(TIMESTAMP '2026-01-02 03:04:05 UTC')), NULL]
            AS array(row("net (it's ""eur"")" decimal(3, 1), date row(at timestamp(0) with time zone)))) AS lines"""
    )
    table = await reader.preview(tables.dataset, 5)
    row = dict(zip((column.name for column in table.columns), table.rows[0], strict=True))
    assert [column.name for column in table.columns if column.type != "TEXT"] == ["span (seconds)"]
    assert json.loads(row.pop("lines")) == [
        {'net (it\'s "eur")': 1.5, "date": {"at": "2026-01-02 03:04:05 UTC"}},
        None,
    ]
    assert row == {
        "doc": '{"a":1}',
        "list": "[1,null]",
        "code": "ab",
        "bytes": "00FF",
        "ip": "192.0.2.1",
        "clock": "01:02:03",
        "span": "2 00:00:00.000",
        "span (seconds)": 172_800,
        "pair": '{"field1":1,"field2":"a"}',
        "by_day": '{"2026-01-02":["01"]}',
    }
    spec = chart("TABLE", "list", "COUNT_DISTINCT lines", series="pair", where=[("code", "IN", "ab")])
    assert await rows_of(source, spec) == [["[1,null]", '{"field1":1,"field2":"a"}', 1]]
    spec = chart("KPI", None, "SUM span (seconds)", where=[("span (seconds)", "GT", "0.5")])
    assert await rows_of(source, spec) == [[172_800]]
    assert (await make_profile(source, CONNECTION_BOUNDS)).look_up(["AB"]) == [("code", "ab")]


@pytest.mark.parametrize(
    ("sql_type", "values", "total"),
    [
        ("decimal(38, 0)", ["9" * 38, "9" * 38, "-1"], "1" + "9" * 37 + "7"),
        ("decimal(38, 38)", ["0." + "9" * 38] * 2, "1." + "9" * 37 + "8"),
        ("bigint", [str(-(2**63))] * 2, str(-(2**64))),
        ("double", ["0.1", "0.20000000000000004", "NaN", "-Infinity"], "0.3"),
        ("double", ["1e27", "1.23456789012345e-14"], "1" + "0" * 27 + "." + "0" * 13 + "123456789012345"),
        ("double", ["1e300", "2e300"], "3e300"),
        ("double", ["1e-300", "2e-300"], "3e-300"),
        ("real", ["16777216", "0.1"], "16777216.1"),
    ],
)
async def test_sums_are_exact_and_do_not_overflow(tables, rows_of, sql_type, values, total):
    source = await tables.selecting(f"SELECT CAST(v AS {sql_type}) AS n FROM UNNEST(ARRAY{values}) AS u (v)")
    assert await rows_of(source, chart("KPI", None, "SUM n")) == [[Decimal(total)]]


@pytest.mark.parametrize("sql_type", ["double", "decimal(38, 20)"])
@pytest.mark.parametrize("measure", ["SUM n", "AVERAGE n"])
async def test_trino_finds_the_top_by_a_sum_made_in_parts(tables, rows_of, sql_type, measure):
    source = await tables.selecting(
        f"SELECT g, CAST(nullif(g, 300) * 0.01 AS {sql_type}) AS n FROM UNNEST(sequence(1, 300)) AS u (g)"
    )
    spec = chart("BAR", "g", measure, sort="VALUE_DESCENDING", limit=2)
    assert await rows_of(source, spec) == [[299, Decimal("2.99")], [298, Decimal("2.98")]]


async def test_a_filter_may_have_more_digits_than_a_float(tables, rows_of):
    source = await tables.selecting("SELECT 0.1e0 AS n")
    for operator, count in [("LT", 1), ("GTE", 0), ("IN", 0)]:
        spec = chart("KPI", where=[("n", operator, "0.10000000000000000001")])
        assert await rows_of(source, spec) == [[count]]


async def test_times_are_cut_to_microseconds_and_never_rounded_up(tables, rows_of):
    source = await tables.selecting(
        """SELECT TIMESTAMP '2026-12-31 23:59:59.999999999' AS wall, TIMESTAMP '2026-12-31 23:59:59.999999' AS micro,
        TIMESTAMP '2027-01-01 08:59:59.999999999 Asia/Tokyo' AS instant"""
    )
    for name in ("wall", "micro", "instant"):
        spec = chart("TABLE", name, f"MAX {name}", time_grain="YEAR", where=[(name, "IN", "2026")])
        assert await rows_of(source, spec) == [["2026-01-01", "2026-12-31T23:59:59.999999"]]


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Los_Angeles"])
async def test_the_ends_of_the_calendar(tables, rows_of, zone):
    source = await tables.selecting(
        """SELECT day, CAST(day AS timestamp(3)) AS wall, with_timezone(CAST(day AS timestamp(3)), 'UTC') AS instant
        FROM (VALUES DATE '0001-01-03', DATE '1582-10-10', DATE '9999-12-30') AS v (day)"""
    )
    for name in ("day", "wall", "instant"):
        everything = (name, "BETWEEN", "0001-01-01T00:00+14:00", "9999-12-31T23:59:59.999999-12:00")
        spec = chart("LINE", name, time_grain="WEEK", where=[everything])
        assert await rows_of(source, spec, zone) == [["0001-01-01", 1], ["1582-10-04", 1], ["9999-12-27", 1]]


async def test_a_view_is_read_in_the_teams_zone(tables, rows_of):
    source = await tables.selecting("SELECT current_timezone() AS zone", "VIEW")
    assert await rows_of(source, chart("TABLE", "zone"), "America/New_York") == [["America/New_York", 1]]


async def test_a_wide_table_is_profiled(tables):
    columns = ", ".join(f"v + {place}e0 AS c{place}" for place in range(120))
    source = await tables.selecting(f"SELECT {columns} FROM (VALUES 0.1e0, 0.2e0) AS u (v)")
    assert (await make_profile(source, CONNECTION_BOUNDS)).columns["c99"].maximum == Decimal("99.2")
