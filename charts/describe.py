"""A spec, and the difference between two, in words for people."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from . import filters
from .shape import effective, measure_name
from .spec import ChartSort, ChartSpec, Filter, FilterOperator, Measure, Stacking
from .traits import TRAITS

_VALUES_LISTED = 8
_RELATIONS = {
    FilterOperator.IN: "is",
    FilterOperator.NOT_IN: "is not",
    FilterOperator.GT: ">",
    FilterOperator.GTE: "≥",
    FilterOperator.LT: "<",
    FilterOperator.LTE: "≤",
    FilterOperator.CONTAINS: "contains",
}
_SORTS = {
    ChartSort.X_ASCENDING: "ascending by x",
    ChartSort.X_DESCENDING: "descending by x",
    ChartSort.VALUE_ASCENDING: "lowest first",
    ChartSort.VALUE_DESCENDING: "highest first",
}
_LIMITS = {
    None: "limited to",
    ChartSort.X_ASCENDING: "first",
    ChartSort.X_DESCENDING: "last",
    ChartSort.VALUE_ASCENDING: "bottom",
    ChartSort.VALUE_DESCENDING: "top",
}
_STACKINGS = {Stacking.NONE: "not stacked", Stacking.STACKED: "stacked", Stacking.PERCENT: "stacked to 100%"}


@dataclass(frozen=True, slots=True)
class SpecChange:
    field: str
    before: str | None
    after: str | None


def describe(spec: ChartSpec) -> str:
    spec = effective(spec)
    kind = TRAITS[spec.type].name
    subject = f"{kind[0].upper()}{kind[1:]} of {_joined(map(_measure_words, spec.measures), 'and')}"
    if spec.x is not None:
        subject += f" by {spec.time_grain.lower()} of {spec.x}" if spec.time_grain else f" by {spec.x}"
    clauses = [subject]
    if spec.series is not None:
        clauses.append(f"split by {spec.series}")
    if spec.stacking is not None:
        clauses.append(_STACKINGS[spec.stacking])
    if spec.filters:
        clauses.append("where " + " and ".join(map(_filter_words, spec.filters)))
    if spec.limit is not None:
        clauses.append(f"{_LIMITS[spec.sort]} {spec.limit}")
    elif spec.sort is not None:
        clauses.append(_SORTS[spec.sort].replace("by x", f"by {spec.x or 'x'}"))
    return ", ".join(clauses) + "."


def changes(before: ChartSpec, after: ChartSpec) -> list[SpecChange]:
    """One change for each setting that differs, and for each column whose filters differ."""
    found = [
        SpecChange(label, words(before), words(after))
        for name, (label, words) in _FIELDS.items()
        if getattr(before, name) != getattr(after, name)
    ]
    for column in dict.fromkeys(rule.column for rule in (*before.filters, *after.filters)):
        old, new = ([rule for rule in spec.filters if rule.column == column] for spec in (before, after))
        if set(old) != set(new):
            # In full: a change may lie in the last of many values.
            words = [
                " and ".join(_filter_words(rule, None) for rule in rules) or None for rules in (old, new)
            ]
            found.append(SpecChange("Filter", *words))
    return found


def _measure_words(measure: Measure) -> str:
    if measure.column is None:
        return "count of rows"
    name = measure_name(measure)
    return name if measure.aggregate is None else name[0].lower() + name[1:]


def _filter_words(rule: Filter, most: int | None = _VALUES_LISTED) -> str:
    if rule.operator in filters.RELATIVE:
        return f"{rule.column} is in {_period_words(rule)}"
    if rule.operator is FilterOperator.BETWEEN:
        return f"{rule.column} is from {' to '.join(rule.values)}"
    values = [value or '""' for value in rule.values]
    if most is not None and len(values) > most + 1:
        values[most:] = [f"{len(values) - most} more"]
    return f"{rule.column} {_RELATIONS[rule.operator]} {_joined(values, 'or')}"


def _period_words(rule: Filter) -> str:
    try:
        count, grain = filters.count_and_grain(rule)
    except filters.UnreadableFilter:
        return f"the {rule.operator.lower()} {' '.join(rule.values)}"
    return f"the {rule.operator.lower()} " + (grain.lower() if count == 1 else f"{count} {grain.lower()}s")


def _joined(words: Iterable[str], conjunction: str) -> str:
    *most, last = list(words) or ["nothing"]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


_FIELDS: dict[str, tuple[str, Callable[[ChartSpec], str | None]]] = {
    "type": ("Type", lambda spec: TRAITS[spec.type].name),
    "x": ("X axis", lambda spec: spec.x),
    "time_grain": ("Time grain", lambda spec: spec.time_grain and spec.time_grain.lower()),
    "measures": ("Measures", lambda spec: _joined(map(_measure_words, spec.measures), "and")),
    "series": ("Series", lambda spec: spec.series),
    "sort": ("Sort", lambda spec: spec.sort and _SORTS[spec.sort]),
    "limit": ("Limit", lambda spec: None if spec.limit is None else str(spec.limit)),
    "stacking": ("Stacking", lambda spec: spec.stacking and _STACKINGS[spec.stacking]),
    "show_values": ("Value labels", lambda spec: "shown" if spec.show_values else "hidden"),
    "x_label": ("X label", lambda spec: spec.x_label),
    "y_label": ("Y label", lambda spec: spec.y_label),
    "colors": ("Colours", lambda spec: ", ".join(spec.colors) or None),
}
