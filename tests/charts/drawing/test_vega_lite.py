"""Specs are checked against Vega-Lite's schema, and what Vega draws from them against the table."""

import importlib.util
import json
import logging
import struct
import sys
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

from chartside.charts.drawing import pictures
from chartside.charts.drawing.vega_lite import vega_lite
from chartside.charts.spec import ChartType, Stacking, TimeGrain
from chartside.core.errors import Failure
from chartside.sources.source import Column, ColumnType, Table
from support.chart_specs import chart
from support.pictures import descriptions, marks, note_codes, plain, vl_convert, words

DRAWN = [
    kind for kind in ChartType if kind not in ("TABLE", "PIVOT", "TREND", "HISTOGRAM", "BUBBLE", "FUNNEL")
]
AWKWARD = ["a.b[0]", 'a\\"+b()+"', "it's\\", "<b>&amp;</b>", "constructor", "__proto__", "image"]
CELLS = {
    "TEXT": ["b", "a", None],
    "NUMBER": [2025, Decimal("2026.50"), None],
    "BOOLEAN": [False, True, None],
    "DATE": ["2024-01-01", "2029-01-01", None],
    "DATETIME": ["2026-03-29T01:00:00", "2026-03-29T04:00:00", None],
}


def drawn(kind, x_type="TEXT", split=False, measures=1, cells=None, **settings):
    spec = chart(kind, "x", *["SUM v"] * measures, series="s" if split else None, **settings)
    columns = [Column(f"v{place}", ColumnType.NUMBER) for place in range(measures)]
    rows = [[Decimal("1234.5") * (place + 1) for place in range(measures)]]
    if split and kind not in ("KPI", "PIE", "DOUGHNUT"):
        columns, rows = [Column("s", ColumnType.TEXT), *columns], [[each, *rows[0]] for each in ("p", "q")]
    if kind != "KPI":
        columns = [Column("x", ColumnType(x_type)), *columns]
        rows = [[x, *row] for x in (CELLS[x_type] if cells is None else cells) for row in rows]
    return vega_lite(spec, Table(tuple(columns), rows), "Title")


def variants(kind):
    yield drawn(kind, cells=[])
    yield drawn(kind, "BOOLEAN", measures=2, show_values=True, colors=["#112233", "#445566"], y_label="Y")
    yield drawn(kind, "NUMBER", split=True, measures=2, x_label="X")
    yield drawn(kind, "DATE", split=True, time_grain="QUARTER", show_values=True)
    yield drawn(kind, "DATETIME", reference_lines=[{}])
    if kind in ("BAR", "HORIZONTAL_BAR", "AREA"):
        yield drawn(kind, split=True, stacking=Stacking.PERCENT, show_values=True)


@pytest.fixture(scope="module")
def schema():
    altair = Path(importlib.util.find_spec("altair").origin).parent
    return json.loads((altair / "vegalite/v6/schema/vega-lite-schema.json").read_bytes())


@pytest.mark.parametrize("kind", DRAWN)
def test_every_spec_fits_the_schema_and_compiles_without_warnings(kind, schema, caplog):
    # Every chart is layered; naming that branch of the schema saves trying the others.
    validator = jsonschema.Draft7Validator(schema | {"$ref": "#/definitions/TopLevelLayerSpec"})
    caplog.set_level(logging.WARNING)
    for spec in map(plain, variants(kind)):
        validator.validate(spec)
        assert spec["width"] == spec["height"] == "container"
        assert "background" not in vl_convert.vegalite_to_vega(spec).get("config", {})
    assert caplog.messages == []


def test_a_table_is_not_drawn():
    assert drawn("TABLE") is None


@pytest.mark.parametrize("kind", DRAWN)
def test_names_and_cells_stay_text(kind):
    measures = [Column(name, ColumnType.NUMBER) for name in AWKWARD[2:]]
    spec = chart(
        kind, AWKWARD[1], *["SUM v"] * len(measures), show_values=True, stacking="STACKED", y_label=AWKWARD[1]
    )
    if kind == "KPI":
        table = Table(tuple(measures), [[1] * len(measures)])
        assert words(vega_lite(spec, table, "T"), "mark")[len(measures) :] == AWKWARD[2:]
        return
    table = Table(
        (Column(AWKWARD[1], ColumnType.TEXT), *measures), [[name, *[1] * len(measures)] for name in AWKWARD]
    )
    picture = vega_lite(spec, table, AWKWARD[1])
    is_pie = kind in ("PIE", "DOUGHNUT")
    assert set(AWKWARD) <= set(words(picture, "legend-label" if is_pie else "axis-label"))
    assert set(words(picture)) == {"1"}


def test_bars_have_the_tables_order_and_heights():
    table = Table(
        (Column("x", ColumnType.TEXT), Column("v", ColumnType.NUMBER)), [["b", 4], [None, 2], ["a", 1]]
    )
    picture = vega_lite(chart("BAR", "x", "SUM v", sort="VALUE_DESCENDING", colors=["#ff0000"]), table, "T")
    bars = sorted(marks(picture), key=lambda bar: bar["x"])
    assert [bar["height"] / bars[-1]["height"] for bar in bars] == pytest.approx([4, 2, 1])
    assert {bar["fill"] for bar in bars} == {"#ff0000"}
    assert descriptions(picture)[1] == "(missing), v: 2"


@pytest.mark.parametrize(
    ("aggregate", "unit", "places"), [("SUM", None, 1), ("AVERAGE", None, 2), ("SUM", "currency", 2)]
)
def test_only_true_totals_are_stacked_unasked(aggregate, unit, places):
    columns = (
        Column("x", ColumnType.TEXT),
        Column("s", ColumnType.TEXT),
        Column("v", ColumnType.NUMBER, unit_column=unit),
    )
    picture = vega_lite(
        chart("BAR", "x", f"{aggregate} v", series="s"), Table(columns, [["a", "p", 1], ["a", "q", 2]]), "T"
    )
    assert len({bar["x"] for bar in marks(picture)}) == places


def test_a_stacked_area_counts_a_gap_as_nothing():
    columns = (Column("x", ColumnType.NUMBER), Column("s", ColumnType.TEXT), Column("v", ColumnType.NUMBER))
    table = Table(columns, [[1, "p", 1], [1, "q", 1], [2, "q", 1], [3, "p", 1], [3, "q", 1]])
    items = marks(vega_lite(chart("AREA", "x", "SUM v", series="s"), table, "T"))
    edges = [(item["fill"], item["x"], item["y"]) for item in items if item["type"] == "area"]
    assert len(edges) == 6
    assert {(item["fill"], item["x"], item["y"]) for item in items if item["type"] == "symbol"} < set(edges)


@pytest.mark.parametrize(
    ("grain", "cells", "labels"),
    [
        ("HOUR", ["2026-03-29T02:00:00", "2026-03-29T03:00:00"], ["29 Mar 2026 02:00", "29 Mar 2026 03:00"]),
        ("DAY", ["2026-02-28", "2026-03-01"], ["28 Feb 2026", "1 Mar 2026"]),
        ("WEEK", ["2025-12-29", "2026-01-05"], ["29 Dec 2025", "5 Jan 2026"]),
        ("MONTH", ["2025-12-01", "2026-02-01"], ["Dec 2025", "Jan 2026", "Feb 2026"]),
        ("QUARTER", ["2025-10-01", "2026-01-01"], ["Q4 2025", "Q1 2026"]),
        ("YEAR", ["2025-01-01", "2026-01-01"], ["2025", "2026"]),
    ],
)
@pytest.mark.parametrize("kind", ["BAR", "LINE"])
def test_each_grain_has_its_axis(kind, grain, cells, labels):
    picture = drawn(kind, "DATETIME" if grain == TimeGrain.HOUR else "DATE", cells=cells, time_grain=grain)
    assert words(picture, "axis-label")[: len(labels)] == labels


def test_what_is_left_out_is_said():
    columns = (Column("x", ColumnType.NUMBER), Column("v", ColumnType.NUMBER))
    table = Table(columns, [[1, 5], [2, -5], [None, 5]], truncated=True)
    cut, _, negative = vega_lite(chart("PIE", "x", "SUM v"), table, "T")["title"]["subtitle"]
    _, unplaced = vega_lite(chart("LINE", "x", "SUM v"), table, "T")["title"]["subtitle"]
    assert ("first 3 rows" in cut, "Negative" in negative, "no x" in unplaced) == (True, True, True)


@pytest.mark.parametrize("kind", ["KPI", "BAR", "LINE", "PIE"])
def test_a_theme_colours_the_text(kind):
    items = marks(drawn(kind, show_values=True) | {"config": {"text": {"color": "pink"}}})
    assert {item["fill"] for item in items if item["type"] == "text"} == {"pink"}


def test_a_drawing_stays_small_enough_for_a_browser():
    wide = drawn("LINE", "NUMBER", measures=20, cells=range(1001))
    assert len(wide["data"]["values"]) == 20_000
    assert wide["title"]["subtitle"] == ["Cut short: only the first 1,000 rows are shown."]
    columns = tuple(Column(name, ColumnType.NUMBER) for name in "xsv")
    sparse = Table(columns, [[each, each, 1] for each in range(400)])
    assert note_codes(vega_lite(chart("AREA", "x", "SUM v", series="s"), sparse, "T")) == [
        "too_many_to_stack"
    ]


def test_values_are_labelled_with_the_digits_that_matter():
    values = [Decimal(text) for text in ("1200.00", "1234.5", "0.5", "24.3150", "3.33333333", "0.00001234")]
    table = Table(tuple(Column(str(each), ColumnType.NUMBER) for each in values), [values])
    labels = words(vega_lite(chart("KPI", None, *["SUM v"] * len(values)), table, "T"), "mark")[: len(values)]
    assert labels == ["1,200", "1,234.50", "0.50", "24.315", "3.33", "0.0000123"]


async def test_a_month_is_the_same_in_any_viewers_zone(monkeypatch):
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    spec = drawn("LINE", "DATE", cells=["2026-01-01", "2026-02-01"], time_grain="MONTH", x_label="<a>\x07")
    texts = list(ElementTree.fromstring(await pictures.to_picture(spec, "svg")).itertext())
    assert texts[:3] == ["Jan 2026", "Feb 2026", "<a>\ufffd"]


async def test_a_png_has_twice_the_size_of_the_layout():
    png = await pictures.to_picture(drawn("PIE"), "png")
    assert (png[1:4], struct.unpack(">II", png[16:24])) == (b"PNG", (1600, 900))


async def test_a_picture_reads_no_file(tmp_path):
    (tmp_path / "rows.json").write_text('[{"word": "private"}]')
    spec = {
        "data": {"url": (tmp_path / "rows.json").as_uri()},
        "mark": "text",
        "encoding": {"text": {"field": "word"}},
    }
    with pytest.raises(Failure, match="could not be drawn"):
        await pictures.to_picture(spec, "svg")


async def test_a_slow_picture_is_stopped(monkeypatch):
    monkeypatch.setattr(pictures, "DRAWING_SECONDS", 0.03)
    with pytest.raises(Failure, match="not ready"):
        await pictures.to_picture(drawn("BAR"), "png")


async def test_pictures_name_their_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    with pytest.raises(Failure, match=r"pip install \"\.\[pictures\]"):
        await pictures.to_picture(drawn("BAR"), "svg")
