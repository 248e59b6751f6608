"""The axes, scales and colours that the chart types share."""

from datetime import UTC, datetime
from itertools import cycle, islice
from typing import Any

from chartside.charts.spec import ChartSpec, Stacking, TimeGrain
from chartside.sources.source import ColumnType

from .labels import category_label
from .plot import Json, Plot

PALETTE = (
    *("#3b6fe0", "#f29d38", "#1fa98c", "#e5566d", "#8d62d9", "#45b4e6"),
    *("#a3b939", "#e57fc2", "#9b6f4f", "#8792a5", "#24479b", "#b8651b"),
    *("#14705e", "#a3293f", "#c2a6f2", "#e8cd4d"),
)

_STACKS = {Stacking.NONE: None, Stacking.STACKED: "zero", Stacking.PERCENT: "normalize"}
_TIME_FORMATS = {
    TimeGrain.HOUR: "%-d %b %Y %H:%M",
    TimeGrain.DAY: "%-d %b %Y",
    TimeGrain.WEEK: "%-d %b %Y",
    TimeGrain.MONTH: "%b %Y",
    TimeGrain.QUARTER: "Q%q %Y",
    TimeGrain.YEAR: "%Y",
}
_MAX_POINTS = 60
_LEVEL_CHARACTERS = 70  # about as many as fit side by side under a small chart


def colors(spec: ChartSpec, count: int) -> list[str]:
    chosen = [color.lower() for color in spec.colors]
    return list(islice(cycle([*chosen, *(each for each in PALETTE if each not in chosen)]), max(count, 1)))


def series_color(plot: Plot) -> Json:
    if not plot.is_split:
        return {"value": colors(plot.spec, 1)[0]}
    return {
        "field": "series",
        "type": "nominal",
        "scale": {"domain": plot.series_names, "range": colors(plot.spec, len(plot.series_names))},
        "legend": {"title": plot.series and plot.series.name, "symbolType": "circle", "symbolOpacity": 1},
    }


def value_axis(plot: Plot, stack: Stacking) -> Json:
    axis: Json = {
        "title": plot.value_title,
        "domain": False,
        "ticks": False,
        "labelPadding": 6,
        "tickCount": 6,
    }
    if stack is not Stacking.PERCENT and all(each["value"] == int(each["value"]) for each in _valued(plot)):
        axis["tickMinStep"] = 1
    return {"field": "value", "type": "quantitative", "stack": _STACKS[stack], "axis": axis}


def category_axis(plot: Plot, horizontal: bool) -> Json:
    labels = [category_label(cell, plot.x, plot.spec.time_grain) for cell in plot.places()]
    axis: Json = {"title": plot.x_title, "ticks": False, "labelPadding": 6, "labelLimit": 160}
    crowded = len(labels) * max(map(len, labels), default=0) > _LEVEL_CHARACTERS
    if plot.is_continuous or len(labels) > 40:
        axis |= {"labelOverlap": True, "labelSeparation": 2 if horizontal else 8}
    if not horizontal:
        # Any date or number can be told from its neighbours, so those are thinned rather than tilted.
        axis["labelAngle"] = -40 if crowded and not plot.is_continuous else 0
    return {"field": "label", "type": "ordinal", "scale": {"domain": labels}, "axis": axis}


def position(plot: Plot, notes: list[str]) -> Json:
    """X for lines and points: a true scale where x has one."""
    if not plot.is_continuous:
        return category_axis(plot, horizontal=False)
    if missing := sum(row[0] is None for row in plot.table.rows):
        notes.append(f"Values with no {plot.x.name} have no place on the axis: {missing:,} left out.")
        plot.records = [record for record in plot.records if record["x"] is not None]
    places: list[Any] = [cell for cell in plot.places() if cell is not None]
    axis: Json = {"title": plot.x_title, "grid": False, "labelOverlap": True, "labelSeparation": 8}
    if plot.x.type is ColumnType.NUMBER:
        if all(place == int(place) and abs(place) < 10_000 for place in places):
            axis |= {"format": "d", "tickMinStep": 1}  # years have no thousands separator
        scale = {"zero": False, "nice": False, "padding": 10}
        return {"field": "x", "type": "quantitative", "scale": scale, "axis": axis}
    grain = plot.spec.time_grain or (TimeGrain.DAY if plot.x.type is ColumnType.DATE else None)
    if grain is not None:
        axis["format"] = _TIME_FORMATS[grain]
        if len(places) <= _MAX_POINTS:
            axis["values"] = sorted(map(_milliseconds, places))
    return {"field": "x", "type": "temporal", "scale": {"type": "utc", "padding": 10}, "axis": axis}


def dense(plot: Plot) -> bool:
    return len({record["label"] for record in plot.records}) > _MAX_POINTS


def _valued(plot: Plot) -> list[Json]:
    return [record for record in plot.records if record["value"] is not None]


def _milliseconds(place: str) -> int:
    return round(datetime.fromisoformat(place).replace(tzinfo=UTC).timestamp() * 1000)
