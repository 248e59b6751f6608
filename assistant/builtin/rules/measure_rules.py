"""Phrases that say what is measured, and how it is combined."""

from collections.abc import Sequence

from chartside.assistant.builtin.columns import Mention, is_time, usual_aggregate
from chartside.assistant.builtin.draft import Draft, Refusal
from chartside.assistant.builtin.vocabulary import CHANGE, IT, REMOVE, SHOW, VERSUS, Quantity
from chartside.assistant.builtin.words import name_words, singulars
from chartside.charts.formulas.names import is_measure
from chartside.charts.shape import COUNTS
from chartside.charts.spec import Aggregate, ChartType, Measure
from chartside.sources.source import ColumnType

from .phrases import Role, phrase, swap

_ANY_ROWS = ("rows", "records", "entries")


def measures(draft: Draft, quantities: Sequence[Quantity]) -> tuple[Measure, ...]:
    """An aggregate also applies to the measures after it: "average wind and precipitation"."""
    found, carried = [], None
    for quantity in quantities:
        found.append(_measure(draft, quantity, carried))
        if quantity.aggregate is not None:
            carried = None if quantity.aggregate in COUNTS else quantity.aggregate
    return tuple(dict.fromkeys(found))


def _measure(draft: Draft, quantity: Quantity, carried: Aggregate | None) -> Measure:
    if quantity.of is None:
        return _count(draft, quantity.noun)
    column = draft.column(quantity.of)
    aggregate = quantity.aggregate or carried
    for measure in draft.start.measures:
        if measure.column == column.name and aggregate in (None, measure.aggregate):
            if not draft.question:
                return measure
            aggregate = measure.aggregate  # a question is about the plain number, and not its running total
    if aggregate or is_measure(column):
        return Measure(column=column.name, aggregate=aggregate)
    first = draft.start.measures[0] if draft.start.measures and not draft.question else None
    if (
        first
        and first.aggregate not in (Aggregate.SUM, *COUNTS)
        and (first.aggregate or not draft.is_grouped(first))
    ):
        return Measure(column=column.name, aggregate=first.aggregate)
    return Measure(column=column.name, aggregate=usual_aggregate(column))


def _in_place_of(old: Measure, new: Measure) -> Measure:
    """Another aggregate of the same column keeps all else. Another column keeps the calculation and mark."""
    if new == old or (new.column is not None and new.column == old.column and new.aggregate not in COUNTS):
        return old.model_copy(update={"aggregate": new.aggregate})
    kept = {name: getattr(old, name) for name in ("calculation", "mark", "second_axis") if getattr(old, name)}
    return new.model_copy(update=kept)


def _count(draft: Draft, noun: str) -> Measure:
    if noun == "days":
        dates = draft.time_column()
        if dates.type is ColumnType.DATE:
            return Measure(column=dates.name, aggregate=Aggregate.COUNT_DISTINCT)
    else:
        names = [draft.title, *(column.name for column in draft.columns if is_time(column))]
        if noun in _ANY_ROWS or {noun, *singulars(noun)} & {w for name in names for w in name_words(name)}:
            return Measure(column=None, aggregate=Aggregate.COUNT)
    raise Refusal(f'I cannot tell whether each row is one of the {noun}. Ask for the "number of rows".')


def show(draft: Draft, quantities: Sequence[Quantity]) -> None:
    shown = measures(draft, quantities)
    if len(shown) == len(draft.start.measures) == 1 and not draft.question:
        shown = (_in_place_of(draft.start.measures[0], shown[0]),)
    draft.ask(measures=shown)
    draft.replaces |= not {*draft.start.measures} <= {*draft.asked["measures"]}


def _add(draft: Draft, quantities: Sequence[Quantity]) -> None:
    added = measures(draft, quantities)
    draft.asked["measures"] = tuple(dict.fromkeys([*draft.setting("measures"), *added]))


def _shown(draft: Draft, quantities: Sequence[Quantity]) -> list[Measure]:
    found = []
    for quantity in quantities:
        name = quantity.of and draft.column(quantity.of).name
        matching = [
            measure
            for measure in draft.setting("measures")
            if measure.column == name
            and not measure.formula
            and quantity.aggregate in (None, measure.aggregate)
        ]
        if not matching:
            raise Refusal(f"The chart does not show that measure of {name or 'rows'}.")
        found += matching
    return found


def _remove(draft: Draft, quantities: Sequence[Quantity]) -> None:
    gone = _shown(draft, quantities)
    draft.asked["measures"] = tuple(each for each in draft.setting("measures") if each not in gone)


def _replace(draft: Draft, new: Sequence[Quantity], old: Quantity) -> None:
    gone, added = _shown(draft, [old]), measures(draft, new)
    result = []
    for each in draft.setting("measures"):
        result += [_in_place_of(each, one) for one in added] if each in gone else [each]
    draft.asked["measures"] = tuple(dict.fromkeys(result))


def _change_aggregate(draft: Draft, new: Aggregate, old: Aggregate) -> None:
    if {measure.aggregate for measure in draft.start.measures} != {old}:
        raise Refusal(f"Not every measure of the chart is a {old.lower()}. Name the one to change.")
    draft.ask(aggregate=new)


def _versus(draft: Draft, left: Quantity, right: Quantity) -> None:
    if draft.setting("type") is not ChartType.SCATTER:
        show(draft, [left, right])
    elif left.of is None or right.of is None or left.aggregate or right.aggregate:
        raise Refusal("A scatter plot sets one column of numbers against another.")
    else:
        draft.ask(x=draft.column(right.of).name, time_grain=None)
        draft.ask(measures=(Measure(column=draft.column(left.of).name, aggregate=None),))


def _each_aggregate(draft: Draft, first: Aggregate, second: Aggregate, numeric: Mention) -> None:
    show(draft, [Quantity(numeric, first), Quantity(numeric, second)])


def _scatter(draft: Draft, left: Mention, right: Mention) -> None:
    draft.ask(type=ChartType.SCATTER)
    _versus(draft, Quantity(left), Quantity(right))


_SCATTER = "(scatter [plot | chart] | scatterplot)"

MEASURE_PHRASES = [
    phrase("<quantities>", show, Role.BARE),
    phrase(f"(only | just) [{SHOW}] <quantities> | <quantities> only", show),
    phrase(
        "<quantities> (on | for | as) y [axis] | measure <quantities>"
        f" | {CHANGE} (y [axis] | measure | metric) (= | : | to | should be) <quantities>",
        show,
    ),
    phrase(
        f"(add [in] | include | overlay | also [{SHOW} | add]) <quantities> [to {IT}] [too | as well]"
        " | <quantities> (too | as well)",
        _add,
        Role.ADDS,
    ),
    phrase(f"({REMOVE} | without) <quantities> [line | bars | series] [from {IT}]", _remove, Role.REMOVES),
    phrase(swap("quantity").replace("new:quantity", "new:quantities"), _replace),
    phrase("[as | take] <aggregate>", lambda draft, aggregate: draft.ask(aggregate=aggregate), Role.MODIFIES),
    phrase(
        f"<aggregate> (it | them) | {CHANGE} (aggregate | aggregation) (to | = | :) <aggregate>",
        lambda draft, aggregate: draft.ask(aggregate=aggregate),
    ),
    phrase("<first:aggregate> and <second:aggregate> [of] <numeric>", _each_aggregate, Role.BARE),
    phrase("compare <left:quantity> (and | with | to | against) <right:quantity>", _versus),
    phrase(swap("aggregate"), _change_aggregate),
    phrase(f"<left:quantity> {VERSUS} <right:quantity>", _versus, Role.BARE),
    phrase(
        f"{_SCATTER} [of] <left:numeric> (and | by) <right:numeric>"
        f" | <left:numeric> {VERSUS} <right:numeric> [,] [as | in] {_SCATTER}",
        _scatter,
    ),
]
