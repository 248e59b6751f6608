"""A point for each x value: the first measure across, the second up, and a third as its size."""

from .encodings import DETAILS, number_axis, series_color
from .language import tick_format
from .plot import Json, Plot
from .references import reference_layers, reference_records
from .value_labels import above_points, fractions, shows_values, space_out

_FIELDS = ("value", "up", "size")


def bubbles(plot: Plot) -> Json:
    columns = plot.table.columns[plot.first_measure :]
    for record, row in zip(plot.records, plot.table.rows, strict=True):
        record |= dict(zip(_FIELDS, row[plot.first_measure :], strict=False))
    placed = [record for record in plot.records if record["value"] is not None and record["up"] is not None]
    if count := len(plot.records) - len(placed):
        plot.note(
            "unplaced_points", f"Points that lack a value have no place: {count:,} left out.", count=count
        )
    plot.records = placed
    where: Json = {}
    for place, (channel, title) in enumerate((("x", plot.spec.x_label), ("y", plot.spec.y_label))):
        values = [record[_FIELDS[place]] for record in placed]
        axis = number_axis(
            columns[place].name if title is None else title, plot.formats[place], values, channel
        )
        scale = {"zero": False, "padding": 20, "nice": False}
        where[channel] = {"field": _FIELDS[place], "type": "quantitative", "scale": scale, "axis": axis}
    encoding = {**where, "color": series_color(plot), **DETAILS}
    if len(columns) > 2:
        if count := sum((record["size"] or 0) < 0 for record in placed):
            plot.note("negative_sizes", f"Negative sizes are drawn as the smallest: {count:,}.", count=count)
        for record in placed:
            record["size"] = max(record["size"] or 0, 0)
        placed.sort(key=lambda record: -record["size"])  # small ones on top, where they can be tapped
        ticks = tick_format(plot.formats[2], float(placed[0]["size"]) if placed else 0)
        encoding["size"] = {
            "field": "size",
            "type": "quantitative",
            "scale": {"range": [16, 900]},
            "legend": {"title": columns[2].name, "tickCount": 3, "symbolFillColor": "gray", **ticks},
        }
    layers: list[Json] = [{"mark": {"type": "circle", "size": 80, "opacity": 0.7}, "encoding": encoding}]
    heights = [float(record["up"]) for record in placed]
    if shows_values(plot):
        across = fractions([float(record["value"]) for record in placed])
        space_out(list(zip(placed, across, fractions(heights), strict=True)), field="label")
        layers.append(above_points(plot, "names", "datum.place") | {"encoding": where})
    return {"layer": layers + reference_layers(reference_records(plot, heights, plot.formats[1]), "y")}
