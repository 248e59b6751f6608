"""Seeded random rows, and chart specs over them."""

from datetime import date, datetime, timedelta
from decimal import Decimal

from chartside.charts.spec import Aggregate, ChartSort, FilterOperator, Stacking, TimeGrain
from support.chart_specs import chart, measure
from support.sources.chart_reference import FORMULAS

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
        operators = [each for each in FilterOperator if each != "CONTAINS" and not each.startswith("IS_")]
        forms = ["%Y", "%Y-%m", "%Y-%m-%d", "%Y-%m-%d", *["%Y-%m-%dT%H:%M:%SZ"] * (column != "day")]
        form = rng.choice(forms + ["%Y-%m-%d %H:%M"] * (column == "wall"))
        values = sorted(some_instant(rng).strftime(form) for _ in range(2))
    if rng.random() < 0.08:
        return column, rng.choice(["IS_MISSING", "IS_PRESENT"])
    operator = rng.choice(operators)
    if operator in ("LAST", "PREVIOUS", "CURRENT"):
        unit = rng.choice(["DAY", "WEEK", "MONTH", "QUARTER", "YEAR"])
        values = [unit] if operator == "CURRENT" else [str(rng.randint(1, 4)), unit]
    return column, operator, *(values[:1] if operator in ("GT", "GTE", "LT", "LTE") else values)


def some_spec(rng):
    kind = rng.choice(["BAR", "HORIZONTAL_BAR", "LINE", "AREA", "PIE", "SCATTER", "HEATMAP", "KPI", "TABLE"])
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
    grain, rules = rng.choice([None, *grains]), [some_filter(rng) for _ in range(rng.choice([0, 1, 1, 2]))]
    bare = kind == "TABLE" and rng.random() < 0.2
    return chart(
        kind,
        None if bare else x,
        *rng.choices(measures, k=rng.randint(1, 3)),
        # The reference tells a period's days apart, but not its minutes.
        where=[
            rule
            for rule in rules
            if not (grain and rule[0] == x and any(":" in str(each) for each in rule[2:]))
        ],
        series=None if bare else rng.choice([None, series]),
        time_grain=grain,
        sort=rng.choice([None, *(each for each in ChartSort if each != "FILE_ORDER")]),
        limit=rng.choice([None, 1, 3, 7]),
        stacking=rng.choice([None, *Stacking]),
    )


def some_sale(rng):
    """For calculations: three years with gaps, few values, and so many ties."""
    day = date(2024, 2, 10) + timedelta(days=rng.choice([*range(200), *range(330, 1000)]))
    row = {
        "day": day,
        "varchar": rng.choice(WORDS[:2] * 4 + WORDS[7:]),
        "enum": rng.choice(["sad", "fine"]),
        "int": rng.randrange(-2, 6),
        "cash": Decimal(rng.randrange(-8, 40)) / 4,
        "flag": rng.random() < 0.4,
    }
    return {name: None if rng.random() < 0.07 else value for name, value in row.items()}


def some_calculation(rng, short, has_periods):
    is_whole = short.split()[0] in ("SUM", "COUNT", "COUNT_DISTINCT") or "filter" in short
    choices = [None, {"kind": "SHARE_OF_TOTAL"}] if is_whole else [None]
    if has_periods:
        choices.append({"kind": "RUNNING_TOTAL", "restart_every": rng.choice([None, "YEAR", "QUARTER"])})
        for kind in ("MOVING_AVERAGE", "DIFFERENCE", "PERCENT_CHANGE"):
            choices.append(
                {"kind": kind} | rng.choice([{"periods": rng.randint(1, 4)}, {"periods": 1, "unit": "YEAR"}])
            )
    return rng.choice(choices)


def some_analysis(rng, has_file_order):
    settings = {}
    shape = rng.choice(["periods", "periods", "part", "text"])
    if shape == "periods":
        settings["time_grain"] = rng.choice(["WEEK", "MONTH", "MONTH", "QUARTER", "YEAR"])
    elif shape == "part":
        settings["x_part"] = rng.choice(["QUARTER", "MONTH", "WEEK", "DAY", "WEEKDAY"])
    series = rng.choice([None, "enum", "int", *["day"] * (shape != "periods")])
    settings |= {"series": series, "series_part": "YEAR" if series == "day" else None}
    settings |= {"series_limit": rng.choice([None, 1, 2]), "limit": rng.choice([None, None, 2, 5])}
    settings["group_rest"] = shape == "text" and rng.random() < 0.6
    plain = ["SUM cash", "SUM int", "COUNT", "COUNT_DISTINCT int", "AVERAGE cash", "MEDIAN int", "MAX cash"]
    measures = []
    for name in ("a", "b")[: rng.randint(1, 2)]:
        short = rng.choice([*plain, *(f"= {formula}" for formula in FORMULAS)])
        # Sums of rounded quotients would break the ties that sorting relies on.
        exact = "AVERAGE" not in short and "/ sum" not in short
        calculation = (
            None if settings["group_rest"] else some_calculation(rng, short, shape == "periods" and exact)
        )
        measures.append(measure(short, name=name, calculation=calculation))
    sorts = [each for each in ChartSort if has_file_order or each != "FILE_ORDER"]
    settings |= {"sort": rng.choice([None, *sorts]), "sort_by": rng.choice([None, None, measures[-1].name])}
    rules = [
        ("day", "GTE", rng.choice(["2025-01", "2025-03-15", "2024-09", "2026"])),
        ("day", "LT", rng.choice(["2026-05-10", "2026-07"])),
        ("flag", "NOT_IN", "true"),
    ]
    on_results = [("a", "GT", "0.25"), ("a", "BETWEEN", "0", "9"), ("a", "IS_PRESENT")]
    having = (
        [rng.choice(on_results)] if rng.random() < 0.25 and not (settings["group_rest"] and series) else []
    )
    x = "varchar" if shape == "text" else "day"
    return chart(
        "BAR", x, *measures, where=rng.sample(rules, rng.choice([0, 1, 1, 2])), having=having, **settings
    )
