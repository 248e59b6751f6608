"""Numbers that stand alone: the KPI, and the trend tile with its change from the period before."""

from datetime import datetime
from decimal import Decimal
from itertools import cycle, islice

from chartside.charts.periods import shifted
from chartside.charts.spec import ChartSpec, NumberStyle
from chartside.sources.source import Table

from .encodings import DETAILS, colors
from .labels import value_label
from .language import local_number
from .numbers import PERCENT, format_of, number_label
from .plot import Json, Plot

_TILE_WIDTH, _TILE_HEIGHT = 150, 64


def kpi(spec: ChartSpec, table: Table) -> Json:
    count = len(table.columns)
    records: list[Json] = [
        {
            "label": spec.y_label if count == 1 and spec.y_label is not None else column.name,
            "value": cell,
            "text": "–" if cell is None else value_label(cell, column, format_of(measure)),
            "order": order,
        }
        for row in table.rows
        for order, (column, measure, cell) in enumerate(zip(table.columns, spec.measures, row, strict=True))
    ]
    columns = f"clamp(floor(width / {_TILE_WIDTH}), 1, {count})"
    room, row_height = f"(width / {columns})", f"(height / ceil({count} / {columns}))"
    where = {
        "x": {"expr": f"(datum.order % {columns} + 0.5) * {room}"},
        "y": {"expr": f"(floor(datum.order / {columns}) + 0.5) * {row_height}"},
    }
    longest = max((len(record["text"]) for record in records), default=1)
    text = {"expr": f"isNumber(datum.value) ? {local_number('datum.text')} : datum.text"}
    number: Json = {"mark": _big_number(text, longest, room, f"{row_height} / 2") | where | {"dy": 6}}
    if spec.colors:
        scale = {"range": list(islice(cycle(spec.colors), count))}
        number["encoding"] = {"color": {"field": "order", "type": "nominal", "scale": scale, "legend": None}}
    caption = {
        "mark": {
            "type": "text",
            "fontSize": 14,
            "baseline": "top",
            "dy": 16,
            "limit": {"expr": room},
            **where,
        },
        "encoding": {"text": {"field": "label"}, "tooltip": {"field": "label"}},
    }
    return {
        "data": {"values": records},
        "layer": [number, caption],
        "usermeta": {"minHeight": (count + 1) // 2 * _TILE_HEIGHT},
    }


def trend(plot: Plot) -> Json:
    plot.drop_unplaced()
    plot.records.sort(key=lambda record: record["x"])
    if not plot.records:
        return {"layer": [{"mark": {"type": "text"}}]}
    last = plot.records[-1]
    last |= {"last": True, "name": plot.spec.y_label or plot.measures[0].name, **_change(plot)}
    plot.needs["minHeight"] = 170

    def line(text: str, dy: int) -> Json:
        return {"type": "text", "text": {"expr": text}, "fontSize": 13, "dy": dy, "limit": {"expr": "width"}}

    change = (
        f"datum.change ? datum.arrow + ' ' + {local_number('datum.change')} + ' ' + words.versus + ' ' + "
        f"{plot.local_label('datum.before')} + (datum.partialBefore ? ' (' + words.partial + ')' : '') : ''"
    )
    value = {"expr": "isValid(datum.value) ? datum.shown : '–'"}
    marks = [
        _big_number(value, len(last["text"]), "width", "height / 4"),
        line("datum.name", 24),
        line("datum.place", 42),
        line(change, 60) | {"fontWeight": 600},
    ]
    middle = {"x": {"expr": "width / 2"}, "y": {"expr": "height * 0.3"}}
    texts = [{"transform": [{"filter": "datum.last"}], "mark": mark | middle} for mark in marks]
    below = {
        "zero": False,
        "range": [{"expr": "height - 4"}, {"expr": "max(height * 0.3 + 76, height * 0.7)"}],
    }
    history = {
        "x": {"field": "x", "type": "temporal", "scale": {"type": "utc", "padding": 6}, "axis": None},
        "y": {"field": "value", "type": "quantitative", "scale": below, "axis": None},
        "color": {"value": colors(plot.spec, 1)[0]},
    }
    point = {"type": "circle", "size": 40, "opacity": {"expr": "datum.last ? (datum.partial ? 0.4 : 1) : 0"}}
    return {
        "layer": [
            *texts,
            {"mark": {"type": "line", "strokeWidth": 2, "strokeJoin": "round"}, "encoding": history},
            {"mark": point, "encoding": history | DETAILS},
        ]
    }


def _change(plot: Plot) -> Json:
    """In percent where the period before gives a base for that, and else as a difference."""
    if len(plot.records) < 2 or plot.spec.time_grain is None:
        return {}
    before, last = plot.records[-2:]
    following = shifted(datetime.fromisoformat(before["x"]), 1, plot.spec.time_grain)
    if following != datetime.fromisoformat(last["x"]) or None in (before["value"], last["value"]):
        return {}
    base = Decimal(str(before["value"]))
    difference, shown = Decimal(str(last["value"])) - base, plot.formats[0]
    if shown.style is NumberStyle.PERCENT:
        change = number_label(abs(difference), shown).replace("%", " pp")
    else:
        change = (
            number_label(abs(difference / base), PERCENT) if base else number_label(abs(difference), shown)
        )
    arrow = "▲" if difference > 0 else "▼" if difference < 0 else "±"
    return {"change": change, "arrow": arrow, "before": before["label"], "partialBefore": "partial" in before}


def _big_number(text: Json, length: int, width: str, height: str) -> Json:
    size = {"expr": f"clamp(min(1.4 * {width} / {length + 1}, {height}), 10, 64)"}
    mark = {"type": "text", "fontWeight": 600, "baseline": "alphabetic", "limit": {"expr": width}}
    return mark | {"text": text, "fontSize": size}
