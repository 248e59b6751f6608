"""Splits a measure's change between two periods among the groups of a column."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from chartside.core.decimals import EXACT, divide
from chartside.sources.source import Cell

_ZERO = Decimal(0)
_ROUNDING = Decimal("1e-9")  # how far a source's floating-point sums may be off, as a share of their size


class Amount(NamedTuple):
    """The measure over some rows."""

    value: Decimal | None
    weight: Decimal  # how many rows count towards it


_NO_ROWS = Amount(None, _ZERO)


class Breakdown(NamedTuple):
    """One period."""

    total: Amount
    groups: Mapping[Cell, Amount]

    @property
    def adds_up(self) -> bool:
        values = [each.value or _ZERO for each in self.groups.values()]
        size = sum(map(abs, values), _ZERO)
        return abs(sum(values, _ZERO) - (self.total.value or _ZERO)) <= size * _ROUNDING


class Contribution(NamedTuple):
    group: Cell
    before: Decimal | None
    after: Decimal | None
    part: Decimal | None  # of the whole change; None where the measure cannot be split


def difference(before: Decimal | None, after: Decimal | None) -> Decimal:
    return EXACT.subtract(after or _ZERO, before or _ZERO)


def contributions(before: Breakdown, after: Breakdown, is_average: bool) -> list[Contribution]:
    """The groups that moved the measure most come first. Their parts add up to the whole change.

    A median, a ratio or a distinct count has no such parts: its groups are ranked by their own change and size.
    """
    adds_up = not is_average and before.adds_up and after.adds_up
    ranked = []
    for group in dict.fromkeys([*before.groups, *after.groups]):
        old, new = (each.groups.get(group, _NO_ROWS) for each in (before, after))
        if adds_up:
            part = difference(old.value, new.value)
            ranked.append((part, Contribution(group, old.value or _ZERO, new.value or _ZERO, part)))
        elif is_average:
            start = before.total.value or _ZERO
            part = _pull(new, after.total, start) - _pull(old, before.total, start)
            ranked.append((part, Contribution(group, old.value, new.value, part)))
        else:
            own = _ZERO if old.value is None or new.value is None else new.value - old.value
            ranked.append((own * (old.weight + new.weight), Contribution(group, old.value, new.value, None)))
    return [each for _, each in sorted(ranked, key=lambda pair: -abs(pair[0]))]


def _pull(group: Amount, total: Amount, start: Decimal) -> Decimal:
    """How far a group pulls the average away from `start`. So a cheap group that grows also counts."""
    return _ZERO if group.value is None else divide((group.value - start) * group.weight, total.weight)
