"""A grid of cells, coloured by their values."""

from chartside.charts.spec import NumberFormat

from .encodings import DETAILS, category_axis, colors, make_room
from .language import tick_format
from .plot import Json, Plot
from .value_labels import LABEL_HEIGHT, TEXT_WIDTH, contrasting_color, label_mark, shows_values


def heatmap(plot: Plot) -> Json:
    x = category_axis(plot, horizontal=False)
    x["scale"]["paddingInner"] = 0.04
    make_room(plot, len(plot.series_names), down=True)
    if "minHeight" in plot.needs:
        plot.needs["minHeight"] += 110  # for the labels and the legend below
    y = {
        "field": "series",
        "type": "nominal",
        "scale": {"domain": plot.series_names, "paddingInner": 0.04},
        "axis": {
            "title": plot.series and plot.series.name,
            "labelOverlap": True,
            "labelExpr": plot.local_series("datum.label"),
            "labelLimit": {"expr": "min(frameWidth * 0.3, 240)"},
            "ticks": False,
        },
    }
    [deepest] = colors(plot.spec, 1)
    shades = list(plot.spec.colors) if len(plot.spec.colors) > 1 else [_tint(deepest), deepest]
    alone = len(plot.measures) == 1
    title = plot.measures[0].name if alone else None
    largest = max((abs(record["value"] or 0) for record in plot.records), default=0)
    color = {
        "field": "value",
        "type": "quantitative",
        "scale": {"range": shades, "interpolate": "lab"},
        "legend": {
            "title": title if plot.spec.y_label is None else plot.spec.y_label,
            **tick_format(plot.formats[0] if alone else NumberFormat(), float(largest)),
        },
    }
    cell: Json = {"type": "rect"}
    if plot.table.partial_periods:
        cell |= {"stroke": {"expr": "datum.partial ? 'gray' : null"}, "strokeDash": [3, 2]}
    layers: list[Json] = [{"mark": cell, "encoding": {"color": color, **DETAILS}}]
    if shows_values(plot):
        fits = f"bandwidth('x') >= {TEXT_WIDTH} && bandwidth('y') >= {LABEL_HEIGHT}"
        layers.append({"mark": label_mark(fits, color=contrasting_color("datum.value"))})
    return {"transform": [{"filter": "isValid(datum.value)"}], "encoding": {"x": x, "y": y}, "layer": layers}


def _tint(color: str) -> str:
    return "#" + bytes(255 - (255 - part) // 8 for part in bytes.fromhex(color[1:])).hex()
