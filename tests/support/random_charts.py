"""Seeded random rows, and chart specs over them."""

from datetime import datetime, timedelta
from decimal import Decimal

from chartside.charts.spec import Aggregate, ChartSort, ChartType, FilterOperator, Stacking, TimeGrain
from support.chart_specs import chart

# Each kind of source stores a column in the type that its name suggests, where it has one.
TEXTS = ["te\"x't $1 %s `?`", "varchar", "enum", "uuid"]
NUMBERS = ["v0", "wide", "int", "big", "double", "real", "cash"]
DATES = ["day", "wall", "instant"]
COLUMNS = [*TEXTS, *NUMBERS, *DATES, "flag"]
WORDS = ["North", "north", "50%", "a_b", "a\\b", "end\\", "it's", "Žďár", "Zdar", "Week 2", "Week 10"]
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
    row = [
        *(rng.choice(WORDS), rng.choice(WORDS), rng.choice(["sad", "fine"]), some_uuid(rng.randrange(4))),
        Decimal(rng.choice(["12345678901234.01", *(f"{rng.randint(-999, 999)}e-2" for _ in range(20))])),
        Decimal(rng.choice(["1234567890123456789012.5", "0.000000000001", "-3", "2.5"])),
        rng.choice([2**31 - 1, *range(-3, 9)]),
        rng.choice([2**63 - 1, *range(5)]),
        rng.choice([0.1, 0.2, 0.3, 1e-7, 2.5, -4.0]),
        rng.choice([0.1, 12345.67, 2.5, -4.0]),
        Decimal(rng.randint(-500, 500)) / 100,
        *(some_instant(rng).date(), some_instant(rng).replace(tzinfo=None), some_instant(rng)),
        rng.random() < 0.5,
    ]
    return {name: None if rng.random() < 0.12 else value for name, value in zip(COLUMNS, row, strict=True)}


def some_uuid(number):
    return f"aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaa{number}"


def some_filter(rng):
    column = rng.choice([*COLUMNS, *DATES, *DATES])
    operators = ["IN", "NOT_IN"]
    if column in TEXTS:
        operators.append("CONTAINS")
        values = rng.sample([*WORDS, "%", "_", "ŽĎ", "sad", some_uuid(1), "no uuid"], 3)
    elif column == "flag":
        values = [rng.choice(["true", "false"])]
    elif column in NUMBERS:
        operators += ["GT", "GTE", "LT", "LTE", "BETWEEN"]
        values = sorted(
            rng.sample(
                ["-4", "0", "0.1", "2", "2.5", "3.0", "12345.67", "1e30", "-1e40", "0.1234567890123456789"], 2
            ),
            key=float,
        )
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
