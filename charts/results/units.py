"""Refuses a chart that would add up amounts in different units, such as euros and dollars."""

from collections.abc import Sequence

from chartside.charts.shape import stacking
from chartside.charts.spec import ChartSpec, Stacking
from chartside.charts.traits import TRAITS, Mark
from chartside.core.errors import data_unavailable

from .groups import Groups
from .measures import PlannedMeasure, values_of


def check_units(spec: ChartSpec, measures: Sequence[PlannedMeasure], groups: Groups) -> None:
    """Looks at every place where the chart adds amounts up."""
    amounts = [measure for measure in measures if measure.unit_bounds]
    traits = TRAITS[spec.type]
    keys = len(groups.query.keys)
    for amount in amounts:
        if groups.query.grouped:
            can_split = keys and not traits.parts_of_whole
            remedy = (
                "Split or filter by" if can_split else "Use a bar chart or table split by it, or filter by"
            )
            refuse_mixed(groups, [amount], keys, f'"{amount.column.name}"', remedy)
        elif traits.mark is Mark.BAR:
            refuse_mixed(groups, [amount], keys, "A bar", "Split or filter by")
    if amounts and stacking(spec, [measure.column for measure in measures]) is not Stacking.NONE:
        refuse_mixed(groups, amounts, 1, "A stack", "Turn stacking off, or filter by")
    if traits.parts_of_whole:
        refuse_mixed(groups, measures[:1], 0, "The pie's total", "Use a bar chart, or filter by")


def refuse_mixed(
    groups: Groups, measures: Sequence[PlannedMeasure], key_count: int, subject: str, remedy: str
) -> None:
    """Groups whose first `key_count` keys are equal must have one unit between them."""
    units: dict[object, str] = {}
    for bound in (bound for measure in measures for bound in measure.unit_bounds):
        for row, unit in zip(groups.rows, values_of(groups, bound), strict=True):
            if unit is not None and units.setdefault(row[:key_count], unit) != unit:
                name = bound.unit.name
                raise data_unavailable(
                    f'{subject} would combine amounts that differ in "{name}". {remedy} "{name}".'
                )
