"""The same rows and seeded random specs give one table from every kind of source: that of a plain computation."""

import random
from datetime import UTC, date, datetime
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest

from chartside.charts.results.chart_table import MAX_ROWS
from support.chart_reference import reference
from support.chart_specs import chart
from support.random_charts import TEXTS, ZONES, some_instant, some_row, some_spec

SPECS = 120


@pytest.fixture(scope="module")
async def everything(source_kind):
    rng = random.Random(0)
    rows = [some_row(rng) for _ in range(200)]
    return await source_kind.holding(rows), rows


def agrees(cell, expected, is_average):
    if isinstance(expected, date):
        return cell == expected.isoformat()
    if not isinstance(expected, Fraction):
        return type(cell) is type(expected) and cell == expected
    allowed = abs(expected) / 10**19 if is_average else 0
    return type(cell) in (int, Decimal) and abs(Fraction(cell) - expected) <= allowed


def assert_same(table, expected, spec, in_file_order):
    assert (len(table.rows), table.truncated) == (len(expected[:MAX_ROWS]), len(expected) > MAX_ROWS), spec
    assert len({column.name for column in table.columns}) == len(table.columns)
    averages = [measure.aggregate == "AVERAGE" for measure in spec.measures]
    averages = [False] * (len(table.columns) - len(averages)) + averages
    if spec.measures[0].aggregate is None and not in_file_order:
        # A database's rows have no order, so those that tie may come in any. Only the keys can be compared.
        averages = averages[: -len(spec.measures)]
    for row, wanted in zip(table.rows, expected, strict=False):
        assert all(map(agrees, row, wanted, averages)), f"{spec}: {row}, not {wanted}"


@pytest.mark.parametrize("zone", ZONES)
async def test_random_charts_agree_with_python(reader, everything, zone):
    source, rows = everything
    rng = random.Random(zone)
    filled = 0
    for _ in range(SPECS):
        spec, now = some_spec(rng), some_instant(rng).astimezone(UTC)
        expected = reference(spec, rows, ZoneInfo(zone), now, TEXTS)
        assert_same(await reader.compute(source, spec, zone, now), expected, spec, source.relation.order_key)
        filled += bool(expected)
    assert filled > SPECS * 0.7


@pytest.mark.parametrize("measure", ["SUM int", "AVERAGE int", "MEDIAN int", "COUNT_DISTINCT int", "RAW int"])
async def test_the_top_of_more_groups_than_a_table_holds(reader, many_groups, measure):
    source, rows = many_groups
    now = datetime.now(UTC)
    for settings in (
        {"limit": 7},
        {"limit": 150, "sort": "VALUE_ASCENDING"},
        {"series": "big", "limit": 7},
        {"series": "big", "sort": "VALUE_DESCENDING"},
    ):
        spec = chart("BAR", "varchar", measure, **settings)
        expected = reference(spec, rows, UTC, now, TEXTS)
        assert_same(await reader.compute(source, spec, "UTC", now), expected, spec, source.relation.order_key)


@pytest.fixture(scope="module")
async def many_groups(source_kind):
    rng = random.Random(1)
    rows = [
        {"varchar": f"n{rng.randrange(400)}", "big": rng.choice([None, *range(70)]), "int": rng.randrange(30)}
        for _ in range(14_000)
    ]
    return await source_kind.holding(rows), rows
