"""Chooses a column's decimal mark or date order, or refuses where two readings fit."""

from collections.abc import Iterable, Sequence

from chartside.core.errors import Failure, invalid

from .cells import Kind, classify
from .grid import quoted, tidy
from .options import DateOrder, DecimalMark, ReadOptions
from .survey import Survey

_WORDING: dict[str, str] = {
    DecimalMark.POINT: "decimal point",
    DecimalMark.COMMA: "decimal comma",
    DateOrder.DMY: "day first",
    DateOrder.MDY: "month first",
    DateOrder.YMD: "year first",
}


def choose(
    name: str, survey: Survey, surveys: Sequence[Survey], options: ReadOptions, point_is_usual: bool
) -> str:
    """The decimal mark or date order for values that could be read in two ways, or "" if there are none.

    The column's own values decide first, then the option, then the file's other columns.
    """
    kind = survey.kind
    values = list(survey.examples.get(kind, {}).values())
    doubtful = [value for value in values if len(set(classify(value).readings.values())) > 1]
    if not doubtful:
        return ""
    own = _fitting(values)
    option = options.decimal_mark if kind is Kind.NUMBER else options.date_order
    evidence = [own, (own or _fitting(doubtful)) & {option}]
    if option is None:
        shared = _fitting(v for other in surveys if other.kind is kind for v in other.examples[kind].values())
        if kind is Kind.NUMBER and point_is_usual and not survey.has_commas:
            # The format speaks for the point, so a column with decimal commas only raises a doubt.
            shared = (shared or own) & {DecimalMark.POINT}
        evidence.append(shared)
    for conventions in evidence:
        if conventions and not any(_disagree(value, conventions) for value in doubtful):
            return min(conventions)
    value = next((value for value in doubtful if _disagree(value, own)), doubtful[0])
    raise _ambiguous(name, value, kind, own)


def _fitting(values: Iterable[str]) -> set[str]:
    """The conventions under which all the values can be read."""
    return set(_WORDING).intersection(*(classify(value).readings for value in values))


def _disagree(value: str, conventions: set[str]) -> bool:
    return len({classify(value).readings[convention] for convention in conventions}) > 1


def _ambiguous(name: str, value: str, kind: Kind, fitting: set[str]) -> Failure:
    field, noun = ("decimalMark", "decimal mark") if kind is Kind.NUMBER else ("dateOrder", "date order")
    readings = " or ".join(
        f"{reading.partition('T')[0]} ({_WORDING[convention]}, {convention})"
        for convention, reading in classify(value).readings.items()
        if convention in fitting or not fitting
    )
    return invalid(
        field, f"In column {quoted(name)}, {quoted(tidy(value))} could be {readings}. Choose the {noun}."
    )
