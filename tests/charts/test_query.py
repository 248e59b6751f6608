from dataclasses import replace
from datetime import datetime
from decimal import Decimal

import pytest

from chartside.charts.query import chart_data, find_values, preview_rows, sample_values
from chartside.core.errors import ErrorCode, Failure
from support.chart_specs import chart, source_of


async def rows_of(fetch, source, spec, zone="UTC", **options):
    return (await chart_data(fetch, source, spec, zone, **options)).rows


@pytest.fixture(scope="module")
async def invoices(fetch):
    source = await source_of(
        fetch,
        """SELECT * FROM (VALUES
            (3, 'a', 'Acme', 'Q1', 'EUR', 0.10, 0.01), (2, 'a', 'Acme', 'Q2', 'EUR', 0.20, 0.02),
            (1, 'a', 'Žula', 'Q1', 'CZK', 500, 50), (4, 'a', 'Žula', 'Q2', 'EUR', NULL, NULL),
            (0, 'b', 'Secret', 'Q1', 'USD', 7, 1)
        ) AS v (line, owner, supplier, quarter, currency, gross, vat)""",
    )
    texts, amounts = (
        source.columns[2:5],
        [replace(each, sql_type="numeric", unit_column="currency") for each in source.columns[5:]],
    )
    return replace(source, columns=(*texts, *amounts), order_key="line", scope=("owner", "a"))


@pytest.mark.parametrize(
    ("spec", "subject"),
    [
        (chart("KPI", None, "SUM gross"), '"Sum of gross"'),
        (chart("BAR", "quarter", "COUNT", "MAX gross"), '"Maximum gross"'),
        (chart("BAR", "quarter", "SUM gross", sort="VALUE_ASCENDING", limit=1), '"Sum of gross"'),
        (chart("BAR", "quarter", "RAW gross"), "A bar"),
        (chart("BAR", "quarter", "SUM gross", series="currency", stacking="STACKED"), "A stack"),
        (chart("AREA", "quarter", "SUM gross", series="supplier", stacking="PERCENT"), "A stack"),
        (chart("PIE", "currency", "SUM gross"), "The pie's total"),
        (chart("BAR", "quarter", "SUM gross", series="currency", limit=1), "Ranking"),
        (
            chart("LINE", "quarter", "MEDIAN gross", series="currency", sort="VALUE_ASCENDING", limit=1),
            "Ranking",
        ),
    ],
)
async def test_currencies_are_never_combined(fetch, invoices, spec, subject):
    with pytest.raises(Failure, match='filter by "currency"') as refusal:
        await chart_data(fetch, invoices, spec, "UTC")
    assert refusal.value.code is ErrorCode.DATA_UNAVAILABLE
    assert refusal.value.message.startswith(subject)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (chart("KPI", None, "SUM gross", where=[("currency", "IN", "EUR")]), [[Decimal("0.30")]]),
        (chart("KPI", None, "COUNT gross"), [[3]]),
        (chart("BAR", "supplier", "SUM gross"), [["Acme", Decimal("0.3")], ["Žula", 500]]),
        (
            chart("BAR", "currency", "MEDIAN gross", "SUM vat", stacking="STACKED"),
            [["CZK", 500, 50], ["EUR", Decimal("0.15"), Decimal("0.03")]],
        ),
        (
            chart("BAR", "quarter", "SUM gross", series="currency"),
            [["Q1", "CZK", 500], ["Q1", "EUR", Decimal("0.1")], ["Q2", "EUR", Decimal("0.2")]],
        ),
        (chart("PIE", "quarter", "SUM gross", where=[("currency", "IN", "GBP")]), []),
    ],
)
async def test_amounts_in_one_currency_are_exact(fetch, invoices, spec, expected):
    assert await rows_of(fetch, invoices, spec) == expected


async def test_result_columns_have_distinct_names(fetch):
    source = await source_of(fetch, """SELECT now() AS "Count", 1 AS n""")
    spec = chart("LINE", "Count", "COUNT", "AVERAGE n", "COUNT", time_grain="MONTH")
    columns = (await chart_data(fetch, source, spec, "UTC")).columns
    assert [(each.name, each.type) for each in columns] == [
        ("Count", "DATE"),
        ("Count (2)", "NUMBER"),
        ("Average n", "NUMBER"),
        ("Count (3)", "NUMBER"),
    ]


async def test_a_column_that_went_missing_is_named(fetch, invoices):
    with pytest.raises(Failure, match='no column "net"') as refusal:
        await chart_data(fetch, invoices, chart("KPI", None, "SUM net"), "UTC")
    assert refusal.value.code is ErrorCode.DATA_UNAVAILABLE


@pytest.mark.parametrize(
    ("rule", "first", "last"),
    [
        (("CURRENT", "HOUR"), "01:00", "01:45"),
        (("PREVIOUS", "1", "HOUR"), "00:00", "00:45"),
        (("LAST", "1", "hours"), "00:45", "01:30"),
    ],
)
async def test_relative_hours_cross_the_change_of_the_clocks(fetch, rule, first, last):
    source = await source_of(
        fetch,
        """SELECT at, to_char(at AT TIME ZONE 'UTC', 'HH24:MI') AS utc
        FROM generate_series(timestamptz '2026-10-24 22:00Z', '2026-10-25 04:00Z', '15 minutes') AS at""",
    )
    spec = chart("TABLE", "utc", where=[("at", *rule)])
    rows = await rows_of(
        fetch, source, spec, "Europe/Prague", now=datetime.fromisoformat("2026-10-25T01:30Z")
    )
    assert (rows[0][0], rows[-1][0]) == (first, last)


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Los_Angeles"])
@pytest.mark.parametrize("column", ["day", "wall", "instant"])
async def test_filters_reach_the_ends_of_the_calendar(fetch, zone, column):
    source = await source_of(
        fetch,
        """SELECT at::date AS day, at::timestamp AS wall, at AS instant
        FROM (SELECT now() - interval '3 years') AS v (at)""",
    )
    for rule in [
        ("BETWEEN", "0001-01-01", "9999-12-31"),
        ("BETWEEN", "0001-01-01T00:00+14:00", "9999-12-31T23:59:59.999999-12:00"),
        ("LAST", "10000", "YEAR"),
        ("PREVIOUS", "10000", "QUARTER"),
    ]:
        assert await rows_of(fetch, source, chart("KPI", where=[(column, *rule)]), zone) == [[1]]


async def test_previews_show_every_type_and_nothing_infinite(fetch):
    source = await source_of(
        fetch,
        """SELECT '{"a": 1}'::json AS doc, ARRAY[1, 2] AS list, 'ab'::char(4) AS code, 1.5::money AS cash,
        'NaN'::float8 AS nan, 1e400 AS huge, date 'infinity' AS never,
        timestamptz '2026-06-30 22:30Z' AS at""",
    )
    assert (await preview_rows(fetch, source, 5, "Europe/Prague")).rows == [
        ['{"a": 1}', "{1,2}", "ab", Decimal("1.5"), None, None, None, "2026-07-01T00:30:00"]
    ]
    spec = chart("TABLE", "doc", "MAX at", "COUNT_DISTINCT doc", series="list")
    assert await rows_of(fetch, source, spec, "Asia/Tokyo") == [
        ['{"a": 1}', "{1,2}", "2026-07-01T07:30:00", 1]
    ]


async def test_a_table_lists_text_as_it_is(fetch, invoices):
    spec = chart("TABLE", "supplier", "RAW currency", series="quarter", sort="VALUE_ASCENDING", limit=1)
    assert await rows_of(fetch, invoices, spec) == [["Acme", "Q1", "EUR"], ["Acme", "Q2", "EUR"]]


async def test_previews_keep_the_order_and_the_scope(fetch, invoices):
    table = await preview_rows(fetch, invoices, 2, "UTC")
    assert [row[:2] for row in table.rows] == [["Žula", "Q1"], ["Acme", "Q2"]]
    assert table.truncated
    assert not (await preview_rows(fetch, invoices, 4, "UTC")).truncated


async def test_values_are_found_whatever_their_case(fetch, invoices):
    found = await find_values(fetch, invoices, ["žULA", "eur", "secret", "Acm", "%", "a\x00", "\ud800"])
    assert found == {"supplier": ["Žula"], "currency": ["EUR"]}
    assert await find_values(fetch, invoices, []) == {}


async def test_samples_are_the_commonest_values_in_scope(fetch, invoices):
    assert await sample_values(fetch, invoices, 1) == {
        "supplier": ["Acme"],
        "quarter": ["Q1"],
        "currency": ["EUR"],
    }
    assert (await sample_values(fetch, invoices))["supplier"] == ["Acme", "Žula"]
