"""Seeded random specs give the same table from PostgreSQL as from a plain computation."""

import random
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest

from chartside.charts.query import chart_data
from chartside.charts.spec import Aggregate, ChartSort, ChartType, FilterOperator, Stacking, TimeGrain
from chartside.sources.connections.catalog import read_relations
from support.chart_reference import reference
from support.chart_specs import chart

TEXTS = {"te\"x't $1 %s": 'text COLLATE "C"', "varchar": "varchar(20)", "enum": "mood", "uuid": "uuid"}
NUMBERS = {
    "m0": "numeric",
    "int": "int4",
    "big": "int8",
    "double": "float8",
    "real": "float4",
    "cash": "money",
}
DATES = {"day": "date", "wall": "timestamp", "instant": "timestamptz"}
COLUMNS = {**TEXTS, **NUMBERS, **DATES, "flag": "bool"}
WORDS = ["North", "north", "50%", "a_b", "a\\b", "it's", "Žďár", ""]
ZONES = [
    "UTC",
    "Europe/Prague",
    "America/New_York",
    "America/Santiago",
    "Australia/Lord_Howe",
    "Asia/Kathmandu",
    "CET",
]
# Changes of the clocks in those zones, and the ends of months and years.
EDGES = [
    datetime.fromisoformat(f"{text}:00Z")
    for text in (
        *(
            "2026-03-29T01",
            "2026-10-25T01",
            "2026-03-08T07",
            "2026-11-01T06",
            "2026-09-06T04",
            "2026-04-05T03",
        ),
        *(
            "2026-04-04T15",
            "2026-10-03T15",
            "2026-01-01T00",
            "2027-01-01T00",
            "2024-02-29T23",
            "2026-07-01T00",
        ),
    )
]


def some_instant(rng):
    return rng.choice(EDGES) + timedelta(minutes=rng.choice([15, 60, 600]) * rng.randint(-8, 8))


def some_row(rng):
    odd = ["NaN", "Infinity", "-Infinity"]
    row = [
        *(rng.choice(WORDS), rng.choice(WORDS), rng.choice(["sad", "fine"]), str(UUID(int=rng.randrange(4)))),
        Decimal(
            rng.choice([*odd, "12345678901234.01", *(f"{rng.randint(-999, 999)}e-2" for _ in range(20))])
        ),
        rng.choice([2**31 - 1, *range(-3, 9)]),
        rng.choice([2**63 - 1, *range(5)]),
        float(rng.choice([*odd, 0.1, 0.2, 0.3, 1e-7, 2.5, -4])),
        float(rng.choice([*odd, 0.1, 12345.67, 2.5, -4])),
        Decimal(rng.randint(-500, 500)) / 100,
        *(some_instant(rng).date(), some_instant(rng).replace(tzinfo=None), some_instant(rng)),
        rng.random() < 0.5,
    ]
    return {name: None if rng.random() < 0.12 else value for name, value in zip(COLUMNS, row, strict=True)}


def some_filter(rng):
    column = rng.choice([*COLUMNS, *DATES, *DATES])
    operators = ["IN", "NOT_IN"]
    if column in TEXTS:
        operators.append("CONTAINS")
        values = rng.sample([*WORDS, "%", "_", "ŽĎ", "sad", str(UUID(int=1)), "no uuid"], 3)
    elif column == "flag":
        values = [rng.choice(["true", "false"])]
    elif column in NUMBERS:
        operators += ["GT", "GTE", "LT", "LTE", "BETWEEN"]
        values = sorted(rng.sample(["-4", "0", "0.1", "2", "2.5", "3.0", "12345.67", "1e30"], 2), key=float)
    else:
        operators = [each for each in FilterOperator if each != "CONTAINS"]
        forms = ["%Y", "%Y-%m", "%Y-%m-%d", "%Y-%m-%d", *["%Y-%m-%dT%H:%M:%SZ"] * (column != "day")]
        form = rng.choice(forms + ["%Y-%m-%d %H:%M"] * (column == "wall"))
        values = sorted(some_instant(rng).strftime(form) for _ in range(2))
    operator = rng.choice(operators)
    if operator in ("LAST", "PREVIOUS", "CURRENT"):
        unit = rng.choice(["DAY", "WEEK", "MONTH", "QUARTER", "YEAR"])
        values = [unit] if operator == "CURRENT" else [str(rng.randint(1, 4)), unit]
    return column, operator, *(values[:1] if operator in ("GT", "GTE", "LT", "LTE") else values)


def some_spec(rng):
    kind = rng.choice(list(ChartType))
    x, series = rng.sample(list(COLUMNS), 2)
    if rng.random() < 0.4 and series not in DATES:
        x = rng.choice(list(DATES))
    grains = [each for each in TimeGrain if x in DATES and (x, each) != ("day", "HOUR")]
    measures = [f"{how} {name}" for how in Aggregate for name in NUMBERS]
    measures += ["COUNT", *(f"COUNT_DISTINCT {name}" for name in [*TEXTS, "day", "flag"])]
    if kind in ("KPI", "TABLE"):
        measures += [f"{how} {name}" for how in ("MIN", "MAX") for name in ("day", "wall")] * 3
    if kind != "KPI" and rng.random() < 0.15:
        measures = [f"RAW {name}" for name in NUMBERS]
    bare = kind == "TABLE" and rng.random() < 0.2
    return chart(
        kind,
        None if bare else x,
        *rng.choices(measures, k=rng.randint(1, 3)),
        where=[some_filter(rng) for _ in range(rng.choice([0, 1, 1, 2]))],
        series=None if bare else rng.choice([None, series]),
        time_grain=rng.choice([None, *grains]),
        sort=rng.choice([None, *ChartSort]),
        limit=rng.choice([None, 1, 3, 7]),
        stacking=rng.choice([None, *Stacking]),
    )


@pytest.fixture(scope="module")
async def everything(chart_database, fetch):
    rng = random.Random(0)
    rows = [some_row(rng) for _ in range(200)]
    columns = ", ".join('"{}" {}'.format(name.replace('"', '""'), kind) for name, kind in COLUMNS.items())
    await chart_database.execute(
        f"""CREATE TYPE mood AS ENUM ('sad', 'fine');
        CREATE TABLE "every.thing" ({columns}, line int, owner text)"""
    )
    slots = [f"${place}{'::numeric' * (name == 'cash')}" for place, name in enumerate([*COLUMNS, 0, 0], 1)]
    stored = [[*row.values(), line, owner] for line, row in enumerate(rows) for owner in ("mine", "theirs")]
    rng.shuffle(stored)
    await chart_database.executemany(f'INSERT INTO "every.thing" VALUES ({", ".join(slots)})', stored)
    [source] = await read_relations(fetch, ("public", "every.thing"))
    return replace(source, columns=source.columns[:-2], order_key="line", scope=("owner", "mine")), rows


def agrees(cell, expected, is_average):
    if isinstance(expected, date):
        return cell == expected.isoformat()
    if not isinstance(expected, Fraction):
        return type(cell) is type(expected) and cell == expected
    allowed = max(abs(expected), 1) / 10**15 if is_average else 0
    return type(cell) in (int, Decimal) and abs(Fraction(cell) - expected) <= allowed


@pytest.mark.parametrize("zone", ZONES)
async def test_sql_agrees_with_python(fetch, everything, zone):
    source, rows = everything
    rng = random.Random(zone)
    filled = 0
    for _ in range(SPECS := 150):
        spec, now, most = some_spec(rng), some_instant(rng).astimezone(UTC), rng.choice([5, 10_000, 10_000])
        table = await chart_data(fetch, source, spec, zone, max_rows=most, now=now)
        expected = reference(spec, rows, ZoneInfo(zone), now, TEXTS)
        assert (len(table.rows), table.truncated) == (len(expected[:most]), len(expected) > most), spec
        assert len({column.name for column in table.columns}) == len(table.columns)
        averages = [measure.aggregate == "AVERAGE" for measure in spec.measures]
        averages = [False] * (len(table.columns) - len(averages)) + averages
        for row, wanted in zip(table.rows, expected, strict=False):
            assert all(agrees(*each) for each in zip(row, wanted, averages, strict=True)), (
                f"{spec} {now}: {row}, not {wanted}"
            )
        filled += bool(expected)
    assert filled > SPECS * 0.7
