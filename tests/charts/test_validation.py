import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from chartside.charts.spec import ChartType, FilterOperator
from chartside.charts.validation import validate
from chartside.core.errors import ErrorCode, Failure
from chartside.sources.source import Column, ColumnType
from support.chart_specs import chart

COLUMNS = [
    Column(name, kind)
    for name, kind in zip(["region", "amount", "paid", "day", "at"], ColumnType, strict=True)
]


def filtered(*rule):
    return chart("KPI", where=[rule])


@pytest.mark.parametrize(
    ("spec", "field", "cause"),
    [
        (chart("BAR", "Region"), "x", 'no column "Region". The columns are "region", "amount"'),
        (chart("BAR", "day", series="nope"), "series", 'no column "nope"'),
        (chart("BAR", "day", series="day"), "series", "already x"),
        (chart("PIE"), "x", "pie chart needs an x column"),
        (chart("TABLE", series="region"), "x", "needs an x column"),
        (chart("BAR", "region", time_grain="MONTH"), "timeGrain", '"region" holds text'),
        (chart("BAR", "day", time_grain="HOUR"), "timeGrain", "no hours"),
        (chart("KPI", None, "SUM region"), "measures", 'SUM needs numbers, but "region" holds text'),
        (chart("KPI", None, "MEDIAN day"), "measures", "MEDIAN needs numbers"),
        (chart("KPI", None, "SUM"), "measures", "needs a column"),
        (chart("KPI", None, "RAW amount"), "measures", "needs an aggregate"),
        (chart("LINE", "region", "MAX day"), "measures", "draws numbers"),
        (chart("BAR", "day", "RAW amount", "COUNT"), "measures", "every measure"),
        (chart("KPI").model_copy(update={"measures": ()}), "measures", "at least one"),
        (chart("KPI", None, *["COUNT"] * 21), "measures", "at most 20"),
        (chart("KPI", where=[("paid", "IN", "true")] * 51), "filters", "at most 50"),
        (filtered("region", "IN", *["a"] * 1001), "filters", "at most 1,000"),
        (filtered("region", "IN", "a" * 1001), "filters", "1,000 characters"),
        (filtered("region", "IN"), "filters", "at least one value"),
        (filtered("region", "GT", "5"), "filters", "does not fit text"),
        (filtered("amount", "GT", "1", "2"), "filters", "exactly one"),
        (filtered("amount", "BETWEEN", "1"), "filters", "exactly two"),
        (filtered("amount", "BETWEEN", "10", "9"), "filters", "lower value first"),
        (filtered("day", "BETWEEN", "2026-02-01", "2026-01-31"), "filters", "lower value first"),
        *(
            (filtered("amount", "IN", text), "filters", "needs a number")
            for text in ("1,5", "NaN", "1e99999")
        ),
        *(
            (filtered("day", "IN", text), "filters", "ISO 8601")
            for text in ("03/04/2026", "2026-02-30", "0000")
        ),
        (filtered("paid", "IN", "maybe"), "filters", 'true or false, not "maybe"'),
        (filtered("day", "LAST", "0", "DAY"), "filters", "a count from 1"),
        (filtered("day", "CURRENT", "DECADE"), "filters", "one unit"),
        (filtered("day", "LAST", "2", "HOUR"), "filters", "no hours"),
        (filtered("region", "IN", "a\x00"), "filters", "NUL"),
        (chart("BAR", "\ud800"), "x", "surrogate"),
        (chart("BAR", "day", y_label="\x00"), "yLabel", "NUL"),
        *((chart("BAR", "day", limit=limit), "limit", "from 1 to 10,000") for limit in (0, -1, 10_001)),
        *(
            (chart("BAR", "day", colors=[color]), "colors", "#rrggbb")
            for color in ("red", "#fff", "#ffffff\n")
        ),
    ],
)
def test_a_refusal_names_the_field_and_the_cause(spec, field, cause):
    with pytest.raises(Failure) as refusal:
        validate(spec, COLUMNS)
    assert (refusal.value.code, refusal.value.field) == (ErrorCode.INVALID_INPUT, f"spec.{field}")
    assert cause in refusal.value.message


@pytest.mark.parametrize("kind", ChartType)
def test_switching_only_the_type_stays_valid(kind):
    settings = {
        "series": "region",
        "time_grain": "WEEK",
        "stacking": "PERCENT",
        "sort": "X_DESCENDING",
        "limit": 3,
    }
    x = "amount" if kind == "HISTOGRAM" else "day"
    assert validate(chart(kind, x, "SUM amount", "COUNT", **settings), COLUMNS).spec.type == kind


@given(
    st.sampled_from([column.name for column in COLUMNS]),
    st.sampled_from(FilterOperator),
    st.lists(st.text() | st.text("0129-:.TZ+e ") | st.datetimes().map(str), max_size=2),
)
@example("at", "BETWEEN", ["2026-01-01T00:00Z", "2026-01-02"])
@example("at", "BETWEEN", ["9999-12-31T23:59:59.999999", "9999-12-31"])
def test_any_filter_is_accepted_or_refused_in_storable_words(column, operator, values):
    try:
        validate(filtered(column, operator, *values), COLUMNS)
    except Failure as failure:
        assert failure.field == "spec.filters"
        assert b"\x00" not in failure.message.encode()
