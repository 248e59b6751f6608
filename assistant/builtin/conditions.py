"""The grammar of conditions on rows, and how a new condition combines with a chart's existing filters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from chartside.charts.spec import Filter
from chartside.charts.spec import FilterOperator as Op
from chartside.sources.source import Column

from .columns import Mention, is_time, is_year
from .draft import Draft, Refusal
from .message import Value
from .periods import Bounds, is_year_like
from .rules.grammar import Grammar, Rule, lexicon, list_of
from .vocabulary import ROWS

_LOWER, _UPPER = (Op.GT, Op.GTE), (Op.LT, Op.LTE)
_OPPOSITES = {Op.IN: Op.NOT_IN, Op.GT: Op.LTE, Op.GTE: Op.LT, Op.LT: Op.GTE, Op.LTE: Op.GT}


@dataclass(frozen=True, slots=True)
class Condition:
    column: Mention | None  # None means the chart's date column, or the column that has the values
    operator: Op = Op.IN
    values: tuple[str, ...] = ()
    picks: tuple[Value, ...] = ()
    alternatives: bool = False  # the values are joined by "and" or "or"

    @property
    def is_everyday(self) -> bool:
        return self.column is None and any(pick.everyday for pick in self.picks)


def _picks(value: Value, more: Condition | None = None, *, joined: bool = False) -> Condition:
    if more is None:
        return Condition(None, picks=(value,))
    return Condition(None, picks=(value, *more.picks), alternatives=joined or more.alternatives)


def picks_of(column: Mention, picks: Condition, operator: Op = Op.IN) -> Condition | None:
    holders = tuple(c for c in column.columns if all(c.name in pick.spellings for pick in picks.picks))
    return replace(picks, column=Mention(column.words, holders), operator=operator) if holders else None


def _means_years(numeric: Mention, *numbers: Decimal) -> bool:
    """ "Revenue between 2013 and 2014" is about time, and "between 1900 and 2000" is not."""
    looks = all(map(is_year_like, numbers)) and any(number % 50 for number in numbers)
    return looks and not any(map(is_year, numeric.columns))


def _numbers(numeric: Mention, operator: Op, *numbers: Decimal) -> Condition:
    return Condition(numeric, operator, tuple(f"{number:f}" for number in numbers))


def _between(numeric: Mention, low: Decimal, high: Decimal) -> Condition | None:
    return None if _means_years(numeric, low, high) else _numbers(numeric, Op.BETWEEN, low, high)


def _over(numeric: Mention, number: Decimal) -> Condition | None:
    return None if _means_years(numeric, number) else _numbers(numeric, Op.GT, number)


def _during(period: Bounds, dated: Mention | None = None) -> Condition:
    return Condition(dated, *period)


_IS = "(is | are | was | were | = | : | equals | equal to | is equal to)"
_COMPARISONS = {
    "> | above | exceeds | exceeding | (more | greater | higher | bigger | larger) than": Op.GT,
    ">= | at least | greater than or equal to": Op.GTE,
    "< | below | under | (less | lower | smaller | fewer) than": Op.LT,
    "<= | at most | less than or equal to": Op.LTE,
}

CONDITIONS: Grammar = {
    "comparison": lexicon(_COMPARISONS),
    "bound": lexicon(
        {"(or | and) (more | above | higher | up | over)": Op.GTE, "or (less | below | lower)": Op.LTE}
    ),
    "picks": [
        Rule("<value> [, <more:picks>]", _picks),
        Rule("<value> [,] (and | or | /) <more:picks>", lambda value, more: _picks(value, more, joined=True)),
    ],
    "numbers": list_of("number", "numbers"),
    "threshold": [
        Rule(
            "<numeric> [is | are | was | of] (<comparison> <number> | <number> <comparison:bound>)"
            " | <comparison> <number> <numeric>",
            lambda numeric, comparison, number: _numbers(numeric, comparison, number),
        ),
        Rule("<numeric> [is | are | was | of] over <number> | over <number> <numeric>", _over),
        Rule("<numeric> [is] (between <low:number> and | from <low:number> to) <high:number>", _between),
        Rule(f"<numeric> {_IS} <numbers>", lambda numeric, numbers: _numbers(numeric, Op.IN, *numbers)),
        Rule(
            "<numeric> (!= | is not) <number>", lambda numeric, number: _numbers(numeric, Op.NOT_IN, number)
        ),
    ],
    # A condition that names its column, and so needs no "only" before it.
    "test": [
        Rule("<threshold>", lambda threshold: threshold),
        Rule(f"<column> [{_IS} | in | is in] <picks> | <picks> <column> [{ROWS}]", picks_of),
        Rule(
            "<column> (!= | is not | isnt | not in) <picks>",
            lambda **slots: picks_of(**slots, operator=Op.NOT_IN),
        ),
        Rule(
            "<category> (contains | containing | includes | mentions | mentioning)"
            " (<text:quoted> | <text:word>)",
            lambda category, text: Condition(category, Op.CONTAINS, (text,)),
        ),
        Rule(f"<flag> ({ROWS} | {_IS} (true | yes))", lambda flag: Condition(flag, Op.IN, ("true",))),
        Rule(f"<flag> {_IS} (false | no)", lambda flag: Condition(flag, Op.IN, ("false",))),
        Rule(f"<dated> [{_IS}] [in | on] <period>", _during),
    ],
    "condition": [
        Rule("<test>", lambda test: test),
        Rule(f"<period> [{ROWS} | of data]", _during),
        Rule("<picks>", lambda picks: picks),
        Rule(
            f"<picks> {ROWS}",
            lambda picks: replace(picks, picks=tuple(replace(p, everyday=False) for p in picks.picks)),
        ),
        Rule("<flag>", lambda flag: Condition(flag, Op.IN, ("true",))),
    ],
}


def filters(draft: Draft, condition: Condition) -> list[Filter]:
    """One filter, or one for each column when the values come from several."""
    if not condition.picks:
        if condition.column is None and not any(map(is_time, draft.columns)):
            return [_on_years(draft, condition)]
        column = draft.column(condition.column) if condition.column else draft.time_column()
        return [Filter(column=column.name, operator=condition.operator, values=condition.values)]
    first, *others = condition.picks
    shared = tuple(c for c in first.mention.columns if all(c in pick.mention.columns for pick in others))
    common = condition.column or (Mention(first.mention.words, shared) if shared else None)
    by_column: dict[str, list[str]] = {}
    for pick in condition.picks:
        name = draft.column(common or pick.mention).name
        by_column.setdefault(name, []).extend(pick.spellings[name])
    return [_listing(name, condition.operator, values) for name, values in by_column.items()]


def _on_years(draft: Draft, condition: Condition) -> Filter:
    """Filters on a column of year numbers, for data that has no dates."""
    years: list[Column] = [column for column in draft.columns if is_year(column)]
    ends = ("-01-01", "-12-31")
    if len(years) != 1 or not all(map(str.endswith, condition.values, ends)):
        raise Refusal("This data has no column of dates.")
    values = tuple(value[:4] for value in condition.values)
    return Filter(column=years[0].name, operator=condition.operator, values=values)


def _listing(column: str, operator: Op, values: Sequence[str]) -> Filter:
    return Filter(column=column, operator=operator, values=tuple(dict.fromkeys(values)))


def present(draft: Draft) -> list[Filter]:
    return [rule for rule in draft.start.filters if rule.column not in draft.unfiltered] + draft.filters


def _listed(draft: Draft, column: str, operator: Op) -> Filter | None:
    found = [rule for rule in present(draft) if (rule.column, rule.operator) == (column, operator)]
    if len(found) > 1:
        raise Refusal(f'"{column}" has several filters. Say "only" and the values to keep.')
    return found[0] if found else None


def _rewrite(draft: Draft, column: str, old: Filter | None, new: Filter | None) -> None:
    kept = [rule for rule in present(draft) if rule.column == column and rule != old]
    draft.unfiltered.add(column)
    draft.filters = [rule for rule in draft.filters if rule.column != column] + kept + ([new] if new else [])


def _close_a_range(one: Filter, other: Filter) -> bool:
    return (one.operator in _LOWER and other.operator in _UPPER) or (
        one.operator in _UPPER and other.operator in _LOWER
    )


def _leaves_rows(draft: Draft, one: Filter, other: Filter) -> bool:
    lower, upper = (one, other) if one.operator in _LOWER else (other, one)
    column = draft.named(one.column)
    if column is not None and is_time(column):
        return lower.values[0] < upper.values[0]
    return float(lower.values[0]) < float(upper.values[0])


def keep(draft: Draft, rule: Filter) -> None:
    """Adds a filter. It replaces the column's earlier filters, except one that is the other end of its range."""
    if rule.operator is Op.NOT_IN:
        leave_out(draft, _listing(rule.column, Op.IN, rule.values))
        return
    for other in [each for each in present(draft) if each.column == rule.column]:
        if other == rule or (_close_a_range(rule, other) and _leaves_rows(draft, rule, other)):
            continue
        if other in draft.filters and other not in draft.start.filters:
            raise Refusal(f'That gives two different filters on "{rule.column}".')
        draft.replaces = True
        _rewrite(draft, rule.column, other, None)
    _rewrite(draft, rule.column, rule, rule)


def leave_out(draft: Draft, rule: Filter) -> None:
    if rule.operator not in _OPPOSITES:
        raise Refusal("I can leave out values, or one end of a range. Say what to keep instead.")
    if rule.operator is not Op.IN:
        opposite = _listing(rule.column, _OPPOSITES[rule.operator], rule.values)
        _rewrite(draft, rule.column, opposite, opposite)  # earlier filters stay, so no row comes back
    elif kept := _listed(draft, rule.column, Op.IN):
        left = [value for value in kept.values if value not in rule.values]
        if not left:
            raise Refusal(f'That would leave no "{rule.column}" in the chart. Remove its filter first.')
        _rewrite(draft, rule.column, kept, _listing(rule.column, Op.IN, left))
    else:
        out = _listed(draft, rule.column, Op.NOT_IN)
        values = [*(out.values if out else ()), *rule.values]
        _rewrite(draft, rule.column, out, _listing(rule.column, Op.NOT_IN, values))


def bring_in(draft: Draft, rule: Filter) -> None:
    if rule.operator is not Op.IN:
        raise Refusal('I can add values to a filter. For a range, give all of it: "from 2024 to 2025".')
    if kept := _listed(draft, rule.column, Op.IN):
        _rewrite(draft, rule.column, kept, _listing(rule.column, Op.IN, [*kept.values, *rule.values]))
    if out := _listed(draft, rule.column, Op.NOT_IN):
        left = [value for value in out.values if value not in rule.values]
        _rewrite(draft, rule.column, out, _listing(rule.column, Op.NOT_IN, left) if left else None)
    if not kept and not out:
        raise Refusal(f'No list of "{rule.column}" values limits the chart. To keep just these, say "only".')
