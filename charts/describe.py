"""A spec, and the difference between two, in words for people."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from . import filters
from .shape import effective, measure_name
from .spec import ChartSort, ChartSpec, Filter, FilterOperator, Measure, ReferenceLine, Stacking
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
    ChartSort.FILE_ORDER: "in the file's order",
}
_LIMITS = {
    None: "limited to",
    ChartSort.X_ASCENDING: "first",
    ChartSort.FILE_ORDER: "first",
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
        subject += f" by {_grouping_words(spec.x, spec.x_part or spec.time_grain)}"
    clauses = [subject]
    if spec.series is not None:
        clauses.append(f"split by {_grouping_words(spec.series, spec.series_part)}")
    if spec.series_limit is not None:
        clauses.append(f"top {spec.series_limit} series")
    if spec.stacking is not None:
        clauses.append(_STACKINGS[spec.stacking])
    if spec.filters:
        clauses.append("where " + " and ".join(map(_filter_words, spec.filters)))
    if spec.result_filters:
        clauses.append("keeping " + " and ".join(map(_filter_words, spec.result_filters)))
    if spec.limit is not None:
        clauses.append(f"{_LIMITS[spec.sort]} {spec.limit}")
    elif spec.sort is not None:
        clauses.append(_SORTS[spec.sort].replace("by x", f"by {spec.x or 'x'}"))
    if spec.sort_by is not None:
        clauses.append(f"ranked by {spec.sort_by}")
    if spec.group_rest and (spec.limit or spec.series_limit):
        clauses.append("with the rest as Other")
    formulas = [(each.name, each.formula) for each in spec.fields]
    formulas += [(each.name, each.formula) for each in spec.measures if each.name and each.formula]
    return ", ".join(clauses) + "." + "".join(f" {name} is {formula}." for name, formula in formulas)


def _grouping_words(column: str, unit: str | None) -> str:
    return f"{unit.lower()} of {column}" if unit else column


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
    name = measure_name(measure)
    if measure.name:
        return name
    if measure.column is None and measure.formula is None:
        return "count of rows" + name.removeprefix("Count")
    return name if measure.aggregate is None else name[0].lower() + name[1:]


def _measure_details(measure: Measure) -> str:
    """All that a change could lie in."""
    details = [_measure_words(measure.model_copy(update={"name": None}))] if measure.name else []
    if shown := measure.format:
        details.append(shown.currency or shown.style.lower())
        details += [f"{shown.decimals} decimals"] * (shown.decimals is not None) + ["compact"] * shown.compact
    details += [f"as a {measure.mark.lower()}"] if measure.mark else []
    details += ["second axis"] * measure.second_axis
    return _measure_words(measure) + (f" ({', '.join(details)})" if details else "")


def _line_words(line: ReferenceLine) -> str:
    value = "average" if line.value is None else f"{line.value:,.15g}"
    return f"{line.label} ({value})" if line.label else value


def _filter_words(rule: Filter, most: int | None = _VALUES_LISTED) -> str:
    if rule.operator in filters.ON_PRESENCE:
        return (
            f"{rule.column} is {'missing' if rule.operator is FilterOperator.IS_MISSING else 'not missing'}"
        )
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
    "measures": ("Measures", lambda spec: _joined(map(_measure_details, spec.measures), "and")),
    "series": ("Series", lambda spec: spec.series),
    "sort": ("Sort", lambda spec: spec.sort and _SORTS[spec.sort]),
    "limit": ("Limit", lambda spec: None if spec.limit is None else str(spec.limit)),
    "stacking": ("Stacking", lambda spec: spec.stacking and _STACKINGS[spec.stacking]),
    "show_values": ("Value labels", lambda spec: "shown" if spec.show_values else "hidden"),
    "x_label": ("X label", lambda spec: spec.x_label),
    "y_label": ("Y label", lambda spec: spec.y_label),
    "colors": ("Colours", lambda spec: ", ".join(spec.colors) or None),
    "fields": (
        "Formulas",
        lambda spec: "; ".join(f"{each.name} = {each.formula}" for each in spec.fields) or None,
    ),
    "result_filters": (
        "Result filter",
        lambda spec: " and ".join(_filter_words(rule, None) for rule in spec.result_filters) or None,
    ),
    "sort_by": ("Sort by", lambda spec: spec.sort_by),
    "series_limit": (
        "Series limit",
        lambda spec: None if spec.series_limit is None else str(spec.series_limit),
    ),
    "group_rest": ("The rest", lambda spec: "shown as Other" if spec.group_rest else "left out"),
    "x_part": ("Part of x", lambda spec: spec.x_part and spec.x_part.lower()),
    "series_part": ("Part of the series", lambda spec: spec.series_part and spec.series_part.lower()),
    "bin_width": ("Bin width", lambda spec: None if spec.bin_width is None else f"{spec.bin_width:,.15g}"),
    "reference_lines": ("Lines", lambda spec: ", ".join(map(_line_words, spec.reference_lines)) or None),
    "panels": ("Panels", lambda spec: "one for each series" if spec.panels else "one in all"),
}
