"""Values written on a chart. Each is written only where it has room; a tooltip gives the others."""

from collections.abc import Sequence

from .frame import CHARACTER_WIDTH
from .language import local_number
from .plot import Json, Plot

Point = tuple[Json, float, float]

MAX_LABELS = 300
LABEL_HEIGHT = 11
TEXT_WIDTH = f"(length(datum.shown) * {CHARACTER_WIDTH})"
_LEAST_HEIGHT = 110  # of a plot, in pixels


def shows_values(plot: Plot) -> bool:
    if plot.spec.show_values and sum(record["value"] is not None for record in plot.records) > MAX_LABELS:
        plot.note("too_many_labels", "There are too many values to label.")
        return False
    return plot.spec.show_values


def label_mark(fits: str, text: str = "datum.shown", **settings: object) -> Json:
    shown = {"expr": f"isValid(datum.value) && ({fits}) ? {text} : ''"}
    return {"type": "text", "fontSize": 10, "aria": False, "text": shown, **settings}


def widest(records: Sequence[Json]) -> int:
    lengths = (len(record["text"]) + 1 for record in records if record["value"] is not None)
    return round(max(lengths, default=0) * CHARACTER_WIDTH)


def contrasting_color(fill: str) -> Json:
    """For text that lies on a mark, where the theme's text colour may not be legible."""
    return {"expr": f"luminance(scale('color', {fill})) > 0.18 ? 'black' : 'white'"}


def inside_bars(plot: Plot, thickness: str, span: float, as_shares: bool) -> Json:
    horizontal = plot.traits.horizontal
    text = local_number("datum.shareText || ''") if as_shares else "datum.shown"
    width = f"length({text}) * {CHARACTER_WIDTH}"
    length = f"abs(datum.end - datum.start) / {span} * {plot.width if horizontal else plot.height}"
    across, down = (length, thickness) if horizontal else (thickness, length)
    fits = f"{across} >= {width} && {down} >= {LABEL_HEIGHT}"
    return label_mark(fits, text, color=contrasting_color("datum.series"))


def beyond_bars(plot: Plot, thickness: str, width: int) -> Json:
    """Above bars that are too thin for level text, it is turned upright."""
    fits = f"{thickness} >= {LABEL_HEIGHT - 1}"
    side, away = "(datum.value < 0 ? 'right' : 'left')", "(datum.value < 0 ? -4 : 4)"
    if plot.traits.horizontal:
        return label_mark(fits, align={"expr": side}, dx={"expr": away})
    level = f"{thickness} >= {width}"
    return label_mark(
        fits,
        angle={"expr": f"{level} ? 0 : 270"},
        align={"expr": f"{level} ? 'center' : {side}"},
        baseline={"expr": f"{level} ? (datum.value < 0 ? 'top' : 'bottom') : 'middle'"},
        dx={"expr": f"{level} ? 0 : {away}"},
        dy={"expr": f"{level} ? -{away} : 0"},
    )


def above_points(plot: Plot, name: str, text: str = "datum.shown") -> Json:
    """A layer for records that `space_out` has seen. Its name lets a client's CSS outline the text."""
    align = {"expr": "datum.lean == 0 ? 'left' : datum.lean == 1 ? 'right' : 'center'"}
    mark = label_mark(f"datum.leastWidth <= {plot.width}", text, baseline="bottom", dy=-6, align=align)
    return {"name": f"outlined_{name}", "mark": mark}


def space_out(points: Sequence[Point], fixed: Sequence[Point] = (), field: str = "text") -> None:
    """Gives each record the plot's width from which its label is clear of all that come before it.

    Positions are fractions of the plot. Every eighth comes before every fourth, and so on, so they thin evenly.
    """
    ordered = sorted(enumerate(points), key=lambda each: -(each[0] & -each[0] or len(points)))
    placed = list(fixed)
    for _, (record, x, y) in ordered:
        # How much of the label lies left of its point: at the plot's edges it leans inward.
        record["lean"] = 0 if x < 0.15 else 1 if x > 0.85 else 0.5
        least = 0.0
        for other, other_x, other_y in placed:
            if abs(y - other_y) * _LEAST_HEIGHT < LABEL_HEIGHT:
                left, right = (record, other) if x < other_x else (other, record)
                reach = len(left[field]) * (1 - left.get("lean", 0.5)) + len(right[field]) * right.get(
                    "lean", 0.5
                )
                apart = (reach + 2) * CHARACTER_WIDTH
                least = max(least, apart / max(abs(x - other_x), 1e-6))
        record["leastWidth"] = round(least * 1.1)
        if least < 10_000:  # else it is never shown, and is in nobody's way
            placed.append((record, x, y))


def fractions(values: Sequence[float], *included: float) -> list[float]:
    low, high = min([*values, *included], default=0), max([*values, *included], default=0)
    return [(value - low) / (high - low or 1) for value in values]
