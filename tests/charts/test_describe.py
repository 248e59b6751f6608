import pytest

from chartside.charts.describe import SpecChange, changes, describe
from chartside.charts.spec import ChartSpec
from support.chart_specs import chart, measure

PLAIN = chart("BAR", "region", "SUM revenue")
FULL = chart(
    "HORIZONTAL_BAR",
    "date",
    "AVERAGE price",
    "COUNT",
    where=[("city", "NOT_IN", "Brno", "Linz"), ("date", "PREVIOUS", "3", "MONTH")],
    time_grain="MONTH",
    series="product",
    sort="VALUE_DESCENDING",
    limit=5,
    stacking="PERCENT",
    show_values=True,
    x_label="When",
    y_label="How much",
    colors=["#ff0000"],
)
ANALYSIS = chart(
    "BAR",
    "date",
    measure("= sum(net) / sum(gross)", name="Margin"),
    fields={"net": "gross - tax"},
    having=[("Margin", "GT", "0")],
    reference_lines=[{"value": 0.2}],
    x_part="MONTH",
    series="date",
    series_part="YEAR",
    series_limit=2,
    group_rest=True,
    sort_by="Margin",
    bin_width=5,
    panels=True,
)


@pytest.mark.parametrize(
    ("spec", "sentence"),
    [
        (PLAIN, "Bar chart of sum of revenue by region."),
        (
            FULL,
            "Horizontal bar chart of average price and count of rows by month of date, split by product, "
            "stacked to 100%, where city is not Brno or Linz and date is in the previous 3 months, top 5.",
        ),
        (
            ANALYSIS,
            "Bar chart of Margin by month of date, split by year of date, top 2 series, keeping Margin > 0, "
            "ranked by Margin, with the rest as Other. net is gross - tax. Margin is sum(net) / sum(gross).",
        ),
        (
            chart("KPI", "region", "MAX Price", limit=3, where=[("n", "BETWEEN", "1", "5")]),
            "KPI of maximum Price, where n is from 1 to 5.",
        ),
    ],
)
def test_a_spec_reads_as_one_sentence(spec, sentence):
    assert describe(spec) == sentence


@pytest.mark.parametrize("name", ChartSpec.model_fields)
def test_no_change_goes_unreported(name):
    other = FULL if getattr(FULL, name) != getattr(PLAIN, name) else ANALYSIS
    found = changes(PLAIN, PLAIN.model_copy(update={name: getattr(other, name)}))
    assert found
    assert all(change.before != change.after for change in found)


def test_filters_are_compared_column_by_column():
    before = chart("KPI", where=[("a", "GT", "1"), ("b", "IN", "x"), ("c", "CURRENT", "YEAR")])
    after = chart("PIE", where=[("b", "IN", "x"), ("a", "GTE", "2")])
    assert changes(before, after) == [
        SpecChange("Type", "KPI", "pie chart"),
        SpecChange("Filter", "a > 1", "a ≥ 2"),
        SpecChange("Filter", "c is in the current year", None),
    ]
    assert changes(FULL, FULL) == []
