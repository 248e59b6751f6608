"""Pies, doughnuts and funnels, which draw their first measure as parts of something."""

from math import tau

from .encodings import DETAILS, category_axis, colors, legend
from .frame import CHARACTER_WIDTH
from .language import local_number
from .numbers import PERCENT, number_label
from .plot import Json, Plot
from .stacks import share_out, stack, totals_are_wholes
from .value_labels import LABEL_HEIGHT, TEXT_WIDTH, label_mark, shows_values, widest

_REST_COLOR = "#b9bfca"
_MAX_SPACED_SLICES = 40


def pie(plot: Plot) -> Json:
    totals = plot.table.totals if totals_are_wholes(plot) else None
    hidden = share_out(plot.records, totals.overall[0] if totals and totals.overall else None)
    plot.drop_negatives()
    plot.records = [record for record in plot.records if record["value"]]
    labels = list(dict.fromkeys(record["label"] for record in plot.records))
    shades = colors(plot.spec, len(labels))[: len(labels)]
    share = 1 - sum(record["share"] for record in plot.records)
    if hidden and plot.records and share > 1e-9:
        rest = "Other"
        while rest in labels:
            rest += "*"
        texts = {"text": number_label(hidden, plot.formats[0]), "shareText": number_label(share, PERCENT)}
        series = {"series": plot.series_names[0], "measure": 0}
        plot.records.append({"label": rest, "value": hidden, "share": share, **series, **texts})
        labels, shades = [*labels, rest], [*shades, _REST_COLOR]
    orders = {label: order for order, label in enumerate(labels)}
    for record in plot.records:
        record["order"] = orders[record["label"]]
    stack(plot.records)
    color = {
        "field": "label",
        "type": "nominal",
        "scale": {"domain": labels, "range": shades},
        "legend": legend(plot, plot.x_title, len(labels), plot.local_label("datum.label")),
    }
    labelled = shows_values(plot)
    margins = (widest(plot.records) + 10, 20) if labelled else (4, 4)
    radius = f"max(10, min(width / 2 - {margins[0]}, height / 2 - {margins[1]}))"
    arc: Json = {"type": "arc", "outerRadius": {"expr": radius}}
    if len(labels) <= _MAX_SPACED_SLICES:
        arc["padAngle"] = 0.008
    if plot.traits.hole:
        arc["innerRadius"] = {"expr": f"{plot.traits.hole} * {radius}"}
    angle = {"field": "start", "type": "quantitative", "stack": None, "scale": {"domain": [0, 1]}}
    slices = {"theta": angle, "theta2": {"field": "end"}, "color": color, **DETAILS}
    layers: list[Json] = [{"mark": arc, "encoding": slices}]
    if labelled:
        # A label fits if its slice is as tall as a line of text, which near the top and bottom few are.
        drop = f"abs(cos(datum.start * {tau}) - cos(datum.middle * {tau}))"
        rise = f"abs(cos(datum.end * {tau}) - cos(datum.middle * {tau}))"
        is_tall = f"min({drop}, {rise}) * ({radius} + 8) >= {LABEL_HEIGHT / 2}"
        is_wide = f"datum.share * PI * {radius} >= {TEXT_WIDTH}"
        text = label_mark(
            f"{is_tall} || {is_wide}",
            radius={"expr": f"{radius} + 8"},
            align={"expr": "datum.middle < 0.5 ? 'left' : 'right'"},
        )
        middle = {"calculate": "(datum.start + datum.end) / 2", "as": "middle"}
        layers.append(
            {"transform": [middle], "mark": text, "encoding": {"theta": angle | {"field": "middle"}}}
        )
    return {"layer": layers}


def funnel(plot: Plot) -> Json:
    """Each step is centred, and labelled with its value and its share of the first step."""
    plot.drop_negatives()
    plot.records = [record for record in plot.records if record["value"] is not None]
    first = float(plot.records[0]["value"]) if plot.records else 0
    for record in plot.records:
        value = float(record["value"])
        record |= {"start": -value / 2, "end": value / 2}
        if first:
            record["shareText"] = number_label(value / first, PERCENT)
    plot.needs["bars"] = "y"
    room = widest(plot.records) + round(len(" · 100.0 %") * CHARACTER_WIDTH)
    scale = {"nice": False, "range": [0, {"expr": f"max(20, width - {room})"}]}
    steps = category_axis(plot, horizontal=True)
    steps["axis"]["domain"] = False
    where = {
        "y": steps,
        "x": {"field": "end", "type": "quantitative", "stack": None, "axis": None, "scale": scale},
    }
    bars = {**where, "x2": {"field": "start"}, "color": {"value": colors(plot.spec, 1)[0]}, **DETAILS}
    text = f"datum.shown + (datum.shareText ? ' · ' + {local_number('datum.shareText')} : '')"
    label = label_mark(f"height / {len(plot.labels) or 1} >= {LABEL_HEIGHT}", text, align="left", dx=5)
    return {"layer": [{"mark": {"type": "bar"}, "encoding": bars}, {"mark": label, "encoding": where}]}
