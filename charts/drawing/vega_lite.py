"""Draws a chart's table as a Vega-Lite 6 spec. Text and background colours are left to the client."""

from collections.abc import Callable
from itertools import cycle, islice

from chartside.charts.shape import stacking
from chartside.charts.spec import ChartSpec, Stacking
from chartside.charts.traits import TRAITS, Mark
from chartside.sources.source import Table

from .encodings import category_axis, colors, dense, position, series_color, value_axis
from .labels import cut_short, value_label
from .plot import Json, Plot

SCHEMA = "https://vega.github.io/schema/vega-lite/v6.json"
MAX_MARKS = 20_000

_DETAILS: Json = {"tooltip": {"field": "tooltip"}, "description": {"field": "description"}}
_DESCRIPTION: Json = {
    "calculate": "datum.label + ', ' + datum.series + ': ' + datum.text",
    "as": "description",
}
_TEXT: Json = {"text": {"field": "text"}}
_LABEL: Json = {"type": "text", "fontSize": 10, "aria": False}
_MAX_LABELS = 300
_SMALLEST_LABELLED_SHARE = 0.03


def vega_lite(spec: ChartSpec, table: Table, name: str) -> Json | None:
    mark = TRAITS[spec.type].mark
    if mark is None:
        return None
    if len(table.rows) > (most_rows := MAX_MARKS // len(spec.measures)):
        table = Table(table.columns, table.rows[:most_rows], truncated=True, notes=table.notes)
    notes = [cut_short(table)] if table.truncated else []
    notes += [note.message for note in table.notes]
    if not table.rows:
        notes.append("No rows match.")
    if mark is Mark.NUMBER:
        body = _kpi(spec, table)
    else:
        plot = Plot(spec, table)
        body = _DRAW[mark](plot, notes)
        body["data"] = {"values": plot.records}
        body["transform"] = [_DESCRIPTION, *body.get("transform", [])]
    return {
        "$schema": SCHEMA,
        "title": {"text": name, "anchor": "start", "offset": 14, **({"subtitle": notes} if notes else {})},
        "width": "container",
        "height": "container",
        "autosize": {"type": "fit", "contains": "padding"},
        "config": {"view": {"stroke": None}},
        **body,
    }


def _bars(plot: Plot, notes: list[str]) -> Json:
    horizontal = plot.traits.horizontal
    along, across = ("y", "x") if horizontal else ("x", "y")
    stack = stacking(plot.spec, plot.measures)
    shared: Json = {along: category_axis(plot, horizontal), across: value_axis(plot, stack)}
    if stack is Stacking.NONE:
        # Rows that share an x and a series would otherwise hide each other.
        shared[across]["stack"] = "zero" if plot.spec.measures[0].aggregate is None else None
        if plot.is_split:
            shared[f"{along}Offset"] = {"field": "order", "type": "ordinal"}
    shared["order"] = {"field": "order", "type": "quantitative"}
    layers = [{"mark": {"type": "bar"}, "encoding": {"color": series_color(plot), **_DETAILS}}]
    if _shows_values(plot, notes):
        layers.append(
            _bar_labels(shared[across], across, inside=stack is not Stacking.NONE and plot.is_split)
        )
    return {"encoding": shared, "layer": layers}


def _bar_labels(value: Json, channel: str, inside: bool) -> Json:
    mark = dict(_LABEL)
    if inside:
        mark["color"] = _contrasting_color("datum.series")
        return {"mark": mark, "encoding": {**_TEXT, channel: {**value, "bandPosition": 0.5}}}
    if channel == "x":
        mark |= {"align": _by_sign("'left'", "'right'"), "dx": _by_sign("4", "-4")}
    else:
        mark |= {"baseline": _by_sign("'bottom'", "'top'"), "dy": _by_sign("-3", "3")}
    return {"mark": mark, "encoding": _TEXT}


def _contrasting_color(fill: str) -> Json:
    """For text that lies on a mark, where the theme's text colour may not be legible."""
    return {"expr": f"luminance(scale('color', {fill})) > 0.25 ? 'black' : 'white'"}


def _by_sign(positive: str, negative: str) -> Json:
    return {"expr": f"datum.value < 0 ? {negative} : {positive}"}


def _lines(plot: Plot, notes: list[str]) -> Json:
    stack = stacking(plot.spec, plot.measures)
    # A stacked area has a point for every series at every x, with or without a row.
    if stack is not Stacking.NONE and len(plot.places()) * len(plot.series_names) > 5 * MAX_MARKS:
        notes.append("There are too many series to stack.")
        stack = Stacking.NONE
    shared = {"x": position(plot, notes), "y": value_axis(plot, stack)}
    color = {"color": series_color(plot)}
    layers: list[Json] = []
    if plot.traits.mark is Mark.AREA:
        opacity = 0.25 if stack is Stacking.NONE else 0.8
        layers.append({"mark": {"type": "area", "opacity": opacity}, "encoding": color})
    if stack is Stacking.NONE:
        layers.append({"mark": {"type": "line", "strokeWidth": 2, "strokeJoin": "round"}, "encoding": color})
    else:
        shared["order"] = {"field": "order", "type": "quantitative"}
    # Points that would crowd the line are made invisible, but still show the tooltip.
    point = {"type": "circle", "size": 36, "opacity": 0 if dense(plot) else 1}
    layers.append({"mark": point, "encoding": {**color, **_DETAILS}})
    return {"encoding": shared, "layer": layers + _point_labels(plot, notes)}


def _scatter(plot: Plot, notes: list[str]) -> Json:
    y = value_axis(plot, Stacking.NONE) | {"scale": {"zero": False, "padding": 10}}
    mark = {"type": "circle", "size": 20 if len(plot.records) > 1000 else 60, "opacity": 0.7}
    points = {"mark": mark, "encoding": {"color": series_color(plot), **_DETAILS}}
    return {"encoding": {"x": position(plot, notes), "y": y}, "layer": [points, *_point_labels(plot, notes)]}


def _point_labels(plot: Plot, notes: list[str]) -> list[Json]:
    if not _shows_values(plot, notes):
        return []
    return [{"mark": {**_LABEL, "baseline": "bottom", "dy": -6}, "encoding": _TEXT}]


def _pie(plot: Plot, notes: list[str]) -> Json:
    if negative := sum((record["value"] or 0) < 0 for record in plot.records):
        notes.append(f"Negative values cannot be slices: {negative:,} left out.")
    plot.records = [record for record in plot.records if (record["value"] or 0) > 0]
    labels = list(dict.fromkeys(record["label"] for record in plot.records))
    orders = {label: order for order, label in enumerate(labels)}
    total = sum(record["value"] for record in plot.records)
    for record in plot.records:
        share = record["value"] / total
        record |= {"order": orders[record["label"]], "share": float(share)}
        record["tooltip"]["Share"] = f"{share:.1%}"
    shared = {
        "theta": {"field": "value", "type": "quantitative", "stack": True},
        "order": {"field": "order", "type": "quantitative"},
    }
    color = {
        "field": "label",
        "type": "nominal",
        "scale": {"domain": labels, "range": colors(plot.spec, len(labels))},
        "legend": {"title": plot.x_title},
    }
    labelled = _shows_values(plot, notes)
    radius = f"max(10, min(width, height) / 2 - {30 if labelled else 4})"
    arc: Json = {"type": "arc", "outerRadius": {"expr": radius}, "padAngle": 0.008}
    if plot.traits.hole:
        arc["innerRadius"] = {"expr": f"{plot.traits.hole} * {radius}"}
    layers: list[Json] = [{"mark": arc, "encoding": {"color": color, **_DETAILS}}]
    if labelled:
        middle = "(scale('theta', datum.value_start) + scale('theta', datum.value_end)) / 2"
        text = {
            **_LABEL,
            "radius": {"expr": f"{radius} + 10"},
            "align": {"expr": f"{middle} < PI ? 'left' : 'right'"},
            "opacity": {"expr": f"datum.share < {_SMALLEST_LABELLED_SHARE} ? 0 : 1"},
        }
        layers.append({"mark": text, "encoding": _TEXT})
    return {"encoding": shared, "layer": layers}


def _heatmap(plot: Plot, notes: list[str]) -> Json:
    x = category_axis(plot, horizontal=False)
    x["scale"]["paddingInner"] = 0.04
    y = {
        "field": "series",
        "type": "nominal",
        "scale": {"domain": plot.series_names, "paddingInner": 0.04},
        "axis": {"title": plot.series and plot.series.name, "labelOverlap": True, "ticks": False},
    }
    [deepest] = colors(plot.spec, 1)
    shades = list(plot.spec.colors) if len(plot.spec.colors) > 1 else [_tint(deepest), deepest]
    color = {
        "field": "value",
        "type": "quantitative",
        "scale": {"range": shades, "interpolate": "lab"},
        "legend": {"title": plot.value_title},
    }
    layers: list[Json] = [{"mark": {"type": "rect"}, "encoding": {"color": color, **_DETAILS}}]
    if _shows_values(plot, notes):
        layers.append({"mark": {**_LABEL, "color": _contrasting_color("datum.value")}, "encoding": _TEXT})
    return {"transform": [{"filter": "isValid(datum.value)"}], "encoding": {"x": x, "y": y}, "layer": layers}


def _tint(color: str) -> str:
    return "#" + bytes(255 - (255 - part) // 8 for part in bytes.fromhex(color[1:])).hex()


def _kpi(spec: ChartSpec, table: Table) -> Json:
    alone = len(table.columns) == 1
    records: list[Json] = [
        {
            "label": spec.y_label if alone and spec.y_label is not None else column.name,
            "value": cell,
            "text": "–" if cell is None else value_label(cell, column),
            "order": order,
        }
        for row in table.rows
        for order, (column, cell) in enumerate(zip(table.columns, row, strict=True))
    ]
    room = f"width / {len(table.columns)}"
    longest = max((len(record["text"]) for record in records), default=1)
    size = {"expr": f"clamp(min(1.4 * {room} / {longest}, height / 2), 10, 64)"}
    number: Json = {
        "mark": {"type": "text", "fontSize": size, "fontWeight": 600, "baseline": "alphabetic", "dy": 8},
        "encoding": dict(_TEXT),
    }
    if spec.colors:
        scale = {"range": list(islice(cycle(spec.colors), len(table.columns)))}
        number["encoding"]["color"] = {"field": "order", "type": "nominal", "scale": scale, "legend": None}
    caption = {
        "mark": {"type": "text", "fontSize": 14, "baseline": "top", "dy": 22, "limit": {"expr": room}},
        "encoding": {"text": {"field": "label"}},
    }
    return {
        "data": {"values": records},
        "encoding": {"x": {"field": "order", "type": "ordinal", "axis": None}},
        "layer": [number, caption],
    }


def _shows_values(plot: Plot, notes: list[str]) -> bool:
    if plot.spec.show_values and len(plot.records) > _MAX_LABELS:
        notes.append("There are too many values to label.")
        return False
    return plot.spec.show_values


_DRAW: dict[Mark, Callable[[Plot, list[str]], Json]] = {
    Mark.BAR: _bars,
    Mark.LINE: _lines,
    Mark.AREA: _lines,
    Mark.POINT: _scatter,
    Mark.SLICE: _pie,
    Mark.CELL: _heatmap,
}
