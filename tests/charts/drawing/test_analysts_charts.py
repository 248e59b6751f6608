"""Formats, mixed marks, reference lines, panels and the types that analysts use."""

import io
from decimal import Decimal

import openpyxl
import pytest

from chartside.charts.drawing.numbers import number_label
from chartside.charts.drawing.vega_lite import vega_lite
from chartside.charts.export import to_csv, to_xlsx
from chartside.charts.grid import grid_of
from chartside.charts.spec import NumberFormat
from chartside.sources.source import Totals
from support.chart_specs import chart, measure
from support.pictures import descriptions, marks, note_codes, table, words


def drawn(kind, data, *measures, **settings):
    return vega_lite(chart(kind, "x", *(measures or ["SUM v"]), **settings), data, "T")


@pytest.mark.parametrize(
    ("value", "shown", "label"),
    [
        ("2297200.8603", {}, "2,297,200.86"),
        ("123456789012345678901234567890.125", {}, "123,456,789,012,345,678,901,234,567,890.13"),
        ("2297200.8603", {"style": "CURRENCY", "currency": "USD", "compact": True}, "$2.3M"),
        ("999960", {"compact": True}, "1M"),
        ("-12.5", {"style": "CURRENCY", "currency": "CZK"}, "-CZK\u00a012.50"),
        ("0.12467", {"style": "PERCENT"}, "12.5%"),
        ("-0.004", {"decimals": 1}, "0.0"),
    ],
)
def test_formats(value, shown, label):
    assert number_label(Decimal(value), NumberFormat(**shown)) == label


def test_a_share_is_drawn_as_a_percentage():
    share = measure("SUM v", calculation={"kind": "SHARE_OF_TOTAL"})
    picture = drawn("BAR", table("x:TEXT v", [["a", Decimal("0.25")]]), share, show_values=True)
    assert (words(picture), "20%" in words(picture, "axis-label")) == (["25%"], True)


@pytest.mark.parametrize("kind", ["BAR", "HORIZONTAL_BAR"])
def test_a_line_over_bars_has_its_own_axis(kind):
    margin = measure("SUM m", mark="LINE", second_axis=True, format={"style": "PERCENT"})
    data = table("x:TEXT v m", [["a", 1000, 0.1], ["b", 500, 0.2]])
    picture = drawn(kind, data, "SUM v", margin)
    assert (len(marks(picture, kind="rect")), len(marks(picture, kind="line"))) == (2, 2)
    assert {"1,000", "20%"} <= set(words(picture, "axis-label"))


def test_reference_lines_lie_at_their_values_and_are_named():
    lines = [{"value": 40, "label": "Goal"}, {}]
    picture = drawn("BAR", table("x:TEXT v", [["a", 10], ["b", 30]]), reference_lines=lines)
    low, high = marks(picture, kind="rect")
    goal, average = marks(picture, kind="rule")
    assert (goal["y"], average["y"]) == (0, pytest.approx((low["y"] + high["y"]) / 2))
    assert words(picture, "legend-label") == ["Goal: 40", "Average: 20"]


def test_panels_share_one_scale():
    data = table("x:TEXT s:TEXT v", [["a", 'p"', 10], ["a", "q", 5]])
    picture = drawn("BAR", data, series="s", panels=True)
    assert [bar["height"] for bar in marks(picture)] == [130, 65]
    assert {'p"', "q"} <= set(words(picture, "title-text"))


def test_a_trend_compares_its_last_two_periods():
    data = table("x:DATE v", [["2026-01-01", 800], ["2026-02-01", 1000]], partial_periods=("2026-02-01",))
    assert words(drawn("TREND", data, time_grain="MONTH")) == [
        "1,000",
        "v",
        "Feb 2026 (partial)",
        "▲ 25% vs Jan 2026",
    ]


def test_a_histograms_bins_lie_on_a_true_scale():
    data = table("x v", [[0, 2], [10, 1], [40, 3]], bin_width=Decimal(10))
    picture = drawn("HISTOGRAM", data, "COUNT")
    first, second, last = marks(picture)
    assert last["x"] - second["x"] == pytest.approx(3 * (second["x"] - first["x"]))
    assert descriptions(picture)[-1] == "40 – 50, v: 3"


def test_a_funnel_names_each_steps_share_of_the_first():
    picture = drawn("FUNNEL", table("x:TEXT v", [["seen", 200], ["bought", 50]]))
    assert words(picture) == ["200 · 100%", "50 · 25%"]
    seen, bought = marks(picture, kind="rect")
    assert seen["width"] == pytest.approx(4 * bought["width"])


def test_bubbles_are_placed_sized_and_coloured():
    data = table("x:TEXT s:TEXT a b c", [["m", "p", 1, 9, 100], ["n", "q", 5, 2, 1], ["o", "q", None, 2, 1]])
    picture = drawn("BUBBLE", data, "SUM a", "SUM b", "SUM c", series="s")
    m, n = marks(picture)
    assert (m["x"] < n["x"], m["y"] < n["y"], m["size"] > n["size"], m["fill"] != n["fill"]) == (True,) * 4
    assert note_codes(picture) == ["unplaced_points"]


def test_a_cohort_pivot_is_exported_with_its_totals_and_formats():
    rows = [["2026-01-01", 2, 5], ["2026-01-01", 10, 1], ["2026-02-01", 0, 7], ["2026-02-01", 2, 3]]
    totals = Totals([["2026-01-01", 6], ["2026-02-01", 10]], [[0, 7], [2, 8], [10, 1]], [16])
    money = measure("SUM v", format={"style": "CURRENCY", "currency": "EUR", "decimals": 2})
    spec = chart("PIVOT", "x", money, series="s", time_grain="MONTH")
    grid = grid_of(spec, table("x:DATE s v", rows, totals=totals))
    assert to_csv(grid.table).decode("utf-8-sig").splitlines() == [
        "x,0,2,10,Total",
        "Jan 2026,,5,1,6",
        "Feb 2026,7,3,,10",
        "Total,7,8,1,16",
    ]
    cell = openpyxl.load_workbook(io.BytesIO(to_xlsx(grid.table, grid.formats))).active["E4"]
    assert (cell.value, cell.number_format) == (16, '"€"#,##0.00')


@pytest.mark.parametrize("rows", [[], [[None, None, None]], [[None, 1, 0], [5, -1, None], [6, 0, 2]]])
@pytest.mark.parametrize("kind", ["TREND", "HISTOGRAM", "FUNNEL", "BUBBLE", "PIE"])
def test_missing_and_negative_values_still_give_a_picture(kind, rows):
    if kind == "TREND":
        dated = [[x and f"2026-0{x}-01", *values] for x, *values in rows]
        data, grain = table("x:DATE a b", dated), "MONTH"
    else:
        data, grain = table("x a b", rows, bin_width=Decimal(1) if kind == "HISTOGRAM" else None), None
    picture = drawn(kind, data, "SUM a", "SUM b", time_grain=grain, show_values=True, reference_lines=[{}])
    assert words(picture, "title-text") == ["T"]
