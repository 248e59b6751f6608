"""Where each mark starts and ends along the value axis, and its share of a whole."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from chartside.charts.shape import adds_up_over_series
from chartside.charts.spec import CalculationKind

from .labels import x_label
from .numbers import PERCENT, number_label
from .plot import Json, Plot


def stack(records: Sequence[Json], *by: str) -> None:
    """Positive values go up from zero and negative ones down. A missing value has no height."""
    reached: dict[tuple[Any, ...], float] = {}
    for record in sorted(records, key=lambda each: each["order"]):
        size = float(record.get("share", record["value"]) or 0)
        key = (size < 0, *(record[field] for field in by))
        record["start"] = reached.get(key, 0)
        record["end"] = reached[key] = record["start"] + size


def share_out(records: Sequence[Json], total: Any = None) -> Decimal:
    """Gives each positive value its share, and returns how much of the `total` the records do not show."""
    values = [Decimal(str(record["value"] or 0)) for record in records]
    hidden = Decimal(0) if total is None else max(Decimal(str(total)) - sum(values), Decimal(0))
    whole = hidden + sum(value for value in values if value > 0)
    for record, value in zip(records, values, strict=True):
        if value > 0:
            record |= {"share": float(value / whole), "shareText": number_label(value / whole, PERCENT)}
    return hidden


def totals_are_wholes(plot: Plot) -> bool:
    """An average over all rows, say, is no whole that its groups are parts of."""
    measure = plot.spec.measures[0]
    is_share = measure.calculation is not None and measure.calculation.kind is CalculationKind.SHARE_OF_TOTAL
    usable = len(plot.measures) == 1 and (
        is_share or (adds_up_over_series(measure) and not measure.calculation)
    )
    if plot.table.totals and usable:
        return True
    if plot.table.totals or plot.table.truncated:
        plot.note("shares_of_shown", "The shares are of what is shown, not of all the data.")
    return False


def share_each_x(plot: Plot, records: Sequence[Json]) -> None:
    totals = {}
    if totals_are_wholes(plot) and plot.table.totals and not plot.panels:
        totals = {x_label(row[0], plot.spec, plot.table): row[1] for row in plot.table.totals.by_x}
    stacks: dict[tuple[str, str], list[Json]] = {}
    for record in records:
        stacks.setdefault((record["label"], record["group"] if plot.panels else ""), []).append(record)
    for (label, _), parts in stacks.items():
        share_out(parts, totals.get(label))
