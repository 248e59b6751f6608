"""Filters on a measure's value in a group."""

import operator
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from chartside.charts import filters
from chartside.charts.formulas import build
from chartside.charts.formulas.tree import Node, Op
from chartside.charts.plan import Plan
from chartside.charts.spec import Filter, FilterOperator

_COMPARISONS: dict[FilterOperator, list[tuple[str, Callable[[Any, Decimal], bool]]]] = {
    FilterOperator.GT: [(">", operator.gt)],
    FilterOperator.GTE: [(">=", operator.ge)],
    FilterOperator.LT: [("<", operator.lt)],
    FilterOperator.LTE: [("<=", operator.le)],
    FilterOperator.BETWEEN: [(">=", operator.ge), ("<=", operator.le)],
}


def passing(plan: Plan, rows: list[list[Any]], key_count: int) -> list[list[Any]]:
    for rule, place in plan.result_filters:
        numbers = filters.numbers(rule)
        rows = [row for row in rows if _passes(rule, numbers, row[key_count + place])]
    return rows


def _passes(rule: Filter, numbers: Sequence[Decimal], value: Any) -> bool:
    if rule.operator in filters.ON_PRESENCE:
        return (value is None) == (rule.operator is FilterOperator.IS_MISSING)
    if rule.operator not in _COMPARISONS:
        return (value in numbers) == (rule.operator is FilterOperator.IN)
    pairs = zip(_COMPARISONS[rule.operator], numbers, strict=True)
    return value is not None and all(holds(value, number) for (_, holds), number in pairs)


def having(plan: Plan) -> Node | None:
    """The same filters as a formula, for a source that has too many groups to send them all."""
    tests = [
        _test(rule, plan.measures[place].node)
        for rule, place in plan.result_filters
        if plan.measures[place].spec.calculation is None
    ]
    return build.logic(Op.AND, *tests) if tests else None


def _test(rule: Filter, value: Node) -> Node:
    numbers = [build.literal(number) for number in filters.numbers(rule)]
    if rule.operator in _COMPARISONS:
        pairs = zip(_COMPARISONS[rule.operator], numbers, strict=True)
        return build.logic(Op.AND, *(build.compare(sign, value, number) for (sign, _), number in pairs))
    test = (
        build.coalesce(build.is_in(value, numbers), build.literal(False))
        if numbers
        else build.is_missing(value)
    )
    return (
        test if rule.operator in (FilterOperator.IN, FilterOperator.IS_MISSING) else build.logic(Op.NOT, test)
    )
