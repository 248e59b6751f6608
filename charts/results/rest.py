"""Adds what a chart's limits leave out, as a last x value and a last series. It is worked out from its rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from chartside.charts.compiler.query import Key, Members
from chartside.charts.plan import Plan

from .frames import Evaluator, follows_order
from .selection import Selection, calculate_in_order
from .units import check_calculation, check_drawing, check_groups

REST = object()
"""Stands for "Other" among a row's keys, where no value of the data can be mistaken for it."""


async def with_rest(
    evaluator: Evaluator, plan: Plan, keys: tuple[Key, ...], selection: Selection
) -> list[list[Any]]:
    other_xs, other_series, width = selection.other_xs, selection.other_series, len(keys)
    groups = list(selection.frame.groups.rows)

    async def rest(kept: tuple[Key, ...], *members: Members) -> list[list[Any]]:
        """Rows that have REST for each key that is not kept."""
        xs = selection.xs if keys[0] in kept else None
        frame = await evaluator.frame(kept, plan.measures, members, xs=xs)
        check_groups(plan.spec, plan.measures, frame.groups)

        def padded(row: Sequence[Any]) -> list[Any]:
            return [*(row[kept.index(key)] if key in kept else REST for key in keys), *row[len(kept) :]]

        groups.extend(tuple(padded(row)) for row in frame.groups.rows)
        return list(map(padded, frame.rows))

    rows = list(selection.rows)
    if other_series:
        shown_xs = [Members(keys[0], tuple(selection.xs))] if other_xs or plan.result_filters else []
        rows += await rest(keys[:1], other_series, *shown_xs)
        places = {x: place for place, x in enumerate(selection.xs)}
        rows.sort(key=lambda row: places.get(row[0], len(places)))
    if other_xs:
        series = dict.fromkeys(tuple(row[1:width]) for row in rows)
        places = {each: place for place, each in enumerate(series)}
        last = await rest(keys[1:], other_xs, *selection.shown_series)
        rows += sorted(last, key=lambda row: places.get(tuple(row[1:width]), len(places)))
        if other_series:
            rows += await rest((), other_xs, other_series)

    with_other = replace(selection.frame.groups, rows=groups)
    check_drawing(plan.spec, plan.measures, with_other)
    # Along text, the rest takes its turn like any group. Along dates or numbers, an x of "Other" has no place.
    uncalculated = {tuple(row[:width]): row for row in selection.frame.rows}
    for place, measure in enumerate(plan.measures, width):
        if follows_order(measure, evaluator):
            check_calculation(measure, with_other)
            copies = [list(uncalculated.get(tuple(row[:width]), row)) for row in rows]
            calculate_in_order(copies, width, place, measure)
            for row, calculated in zip(rows, copies, strict=True):
                if REST in row[:width]:
                    row[place] = None if plan.result_filters else calculated[place]
    return rows
