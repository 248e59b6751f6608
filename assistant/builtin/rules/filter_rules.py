"""Phrases that filter rows."""

from collections.abc import Sequence
from dataclasses import replace

from chartside.assistant.builtin.columns import Mention, is_time
from chartside.assistant.builtin.conditions import Condition, bring_in, filters, keep, leave_out, picks_of
from chartside.assistant.builtin.draft import Draft, Refusal
from chartside.assistant.builtin.periods import Bounds
from chartside.assistant.builtin.vocabulary import IT, REMOVE, ROWS, VERSUS
from chartside.charts.spec import FilterOperator as Op

from .phrases import Role, phrase, swap


def only(draft: Draft, condition: Condition, rows: str | None = None) -> None:
    rules = filters(draft, condition)
    if len(rules) > 1 and condition.alternatives:
        names = " and ".join(f'"{rule.column}"' for rule in rules)
        raise Refusal(f"Those values are in {names}. For rows that have both, put a comma between them.")
    measured = {measure.column for measure in draft.setting("measures") if measure.aggregate}
    if rows == "days" and rules[0].column in measured and draft.start.x != draft.time_column().name:
        raise Refusal("I can filter rows, but not by a day's total.")
    for rule in rules:
        keep(draft, rule)


def _compare(draft: Draft, first: Condition, second: Condition | None = None) -> None:
    both = replace(first, picks=first.picks + (second.picks if second else ()))
    rules = filters(draft, both)
    if len(rules) > 1 or len(both.picks) < 2:
        raise Refusal("I can compare two or more values of one column.")
    keep(draft, rules[0])
    if rules[0].column != draft.start.x:
        draft.ask(series=rules[0].column)


def _exclude(draft: Draft, condition: Condition) -> None:
    for rule in filters(draft, condition):
        leave_out(draft, rule)


def _all_but(draft: Draft, condition: Condition, column: Mention | None = None) -> None:
    rules = filters(draft, condition)
    if column is not None and {rule.column for rule in rules} != {draft.column(column).name}:
        raise Refusal(f'Those are not values of "{draft.column(column).name}".')
    draft.unfiltered.update(rule.column for rule in rules)
    _exclude(draft, condition)


def _include(draft: Draft, condition: Condition) -> None:
    for rule in filters(draft, condition):
        bring_in(draft, rule)


def _replace_values(draft: Draft, new: Condition, old: Condition) -> None:
    if {rule.column for rule in filters(draft, new)} != {rule.column for rule in filters(draft, old)}:
        raise Refusal("Those values are in different columns.")
    _include(draft, new)
    _exclude(draft, old)


def _replace_period(draft: Draft, new: Bounds, old: Bounds) -> None:
    if filters(draft, Condition(None, *old))[0] not in draft.start.filters:
        raise Refusal("The chart is not filtered to the period that you would replace.")
    only(draft, Condition(None, *new))


def _unfilter(draft: Draft, columns: Sequence[Mention]) -> None:
    draft.unfiltered.update(draft.column(column).name for column in columns)


def _unfilter_one(draft: Draft) -> None:
    if len({rule.column for rule in draft.start.filters}) > 1:
        raise Refusal('The chart has several filters. Name the column, or say "remove all filters".')
    _unfilter_all(draft)


def _unfilter_all(draft: Draft) -> None:
    draft.unfiltered.update(rule.column for rule in draft.start.filters)


def _show_everything(draft: Draft) -> None:
    _unfilter_all(draft)
    draft.ask(limit=None)


def _show_all_of(draft: Draft, category: Mention) -> None:
    _unfilter(draft, [category])
    if draft.column(category).name == draft.start.x:
        draft.ask(limit=None)


def _unfilter_time(draft: Draft) -> None:
    draft.unfiltered.update(column.name for column in draft.columns if is_time(column))


def _unfilter_like(draft: Draft, condition: Condition) -> None:
    for rule in filters(draft, condition):
        same = [each for each in draft.start.filters if each.column == rule.column]
        if [{*each.values} for each in same] != [{*rule.values}]:
            raise Refusal(f'That is not the filter that the chart has on "{rule.column}".')
        draft.unfiltered.add(rule.column)


def _is_clear(condition: Condition, rows: str | None = None) -> bool:
    return not condition.is_everyday


_WHICH = "(with | where | when | for | in | on | during | [that | which] (are | were | have | had))"
# "From 2024", with no rows before it, could mean "since".
_THOSE = f"([<rows>] {_WHICH} | <rows> [from])"
_ONLY = (
    "((only | just) [show [me] | keep | include | use | want] | keep [only | just] | focus on"
    " | zoom (in on | into | to) | stick to | (i | we) (only | just) (care about | need | want [to see])"
    f" | (filter | limit | restrict | narrow) [{IT}] [down] (to | on | for | by) [only | just] | filter [:])"
)
_WITHOUT = (
    f"({REMOVE} | exclude | excluding | excl [.] | without | w / o | except [for] | ignore | ignoring | omit"
    " | skip"
    " | leave out | leaving out | filter out | other than | apart from | outside [of])"
)
_BUT = "(except [for] | but | other than | apart from)"
_TIME = "(date | time | period | year | month) [range]"

FILTER_PHRASES = [
    phrase(f"{_ONLY} [{_THOSE}] <condition> | <condition> only", only, Role.FILTER),
    phrase("(where | when) <condition> | (that | which) (are | were) <condition>", only, Role.FILTER),
    phrase(f"{_THOSE} <condition> [only]", only, Role.FILTER | Role.TAIL, when=_is_clear),
    phrase("from <condition:picks>", only, Role.FILTER | Role.TAIL, when=_is_clear),
    phrase(
        f"compare <first:picks> [(with | to) <second:picks>] | <first:picks> {VERSUS} <second:picks>",
        _compare,
        Role.BARE,
    ),
    phrase(
        "over <period>",
        lambda draft, period: only(draft, Condition(None, *period)),
        Role.FILTER,
        when=lambda period: period[0] is not Op.BETWEEN,
    ),
    phrase("<condition>", only, Role.FILTER | Role.BARE, when=_is_clear),
    phrase(
        f"{_WITHOUT} [all | any] [{ROWS} [{_WHICH} | from]] <condition> [from {IT}]"
        " | (leave | take) <condition> out",
        _exclude,
        Role.REMOVES,
    ),
    phrase(f"(everything | (all | every) [<column>]) {_BUT} <condition>", _all_but, Role.REMOVES),
    phrase(
        "(add [in | back] | include | bring back | also [show | include | add]) <condition>"
        " [too | as well | again | back [in]] | (bring | put) <condition> back [in]",
        _include,
        Role.ADDS,
    ),
    phrase("<condition> (too | as well)", _include, Role.ADDS, when=_is_clear),
    phrase(
        "(change | switch | set) <column> [filter] to <picks>",
        lambda draft, column, picks: only(draft, picks_of(column, picks) or picks),
        when=picks_of,
    ),
    phrase(swap("picks"), _replace_values),
    phrase(swap("period"), _replace_period),
    phrase(
        f"({REMOVE} | reset | without) [all [of]] filters | {REMOVE} every filter | unfiltered",
        _unfilter_all,
        Role.REMOVES,
    ),
    phrase(f"all [of] {ROWS} | show everything", _show_everything),
    phrase(f"({REMOVE} | reset | without) [that | this] filter", _unfilter_one, Role.REMOVES),
    phrase(
        f"({REMOVE} | reset | without)"
        " (<columns> (filter | filters) | (filter | filters) (on | for) <columns>)"
        " | stop filtering (by | on) <columns>",
        _unfilter,
        Role.REMOVES,
    ),
    phrase("[for | include] all <category>", _show_all_of),
    phrase(f"({REMOVE} | reset) {_TIME} filter", _unfilter_time, Role.REMOVES),
    phrase("[for | of | over] all (time | dates | years)", _unfilter_time),
    phrase(f"{REMOVE} <condition> filter", _unfilter_like, Role.REMOVES),
]
