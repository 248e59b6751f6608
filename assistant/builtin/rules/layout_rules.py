"""Phrases that say how a chart is grouped, ordered and drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

from chartside.assistant.builtin.columns import Mention, is_number, is_time, is_year
from chartside.assistant.builtin.draft import Draft, Refusal
from chartside.assistant.builtin.vocabulary import BY, CHANGE, IT, REMOVE, Quantity
from chartside.charts.shape import measure_name, sort_order
from chartside.charts.spec import ChartSort, ChartType, Stacking, TimeGrain
from chartside.charts.traits import TRAITS, Mark

from .grammar import Grammar, Rule, lexicon, list_of
from .measure_rules import measures, show
from .phrases import Role, phrase, setting, swap


@dataclass(frozen=True, slots=True)
class Dimension:
    column: Mention | None  # None is the chart's dates
    grain: TimeGrain | None = None


LAYOUT: Grammar = {
    "dimension": [
        # A column called "month" takes priority over the time grain.
        Rule("<column> | <column:category> (type | types | name | names)", Dimension),
        Rule("<unit> [of <dated>] | <dated> <unit>", lambda unit, dated=None: Dimension(dated, unit)),
    ],
    "dimensions": list_of("dimension", "dimensions"),
    "columns": list_of("column", "columns"),
    "interval": [
        Rule("<grain>", lambda grain: grain),
        Rule(f"[{BY}] <unit>", lambda unit: unit),
    ],
    "end": lexicon(
        {
            "top | highest | biggest | largest": ChartSort.VALUE_DESCENDING,
            "bottom | lowest | smallest": ChartSort.VALUE_ASCENDING,
        }
    ),
}


def group(draft: Draft, dimensions: Sequence[Dimension]) -> None:
    for dimension in dimensions:
        if dimension.column is None:
            _grain(draft, dimension.grain)
            continue
        column = draft.column(dimension.column)
        draft.group(column)
        if dimension.grain is not None:
            draft.ask(time_grain=dimension.grain)


def _grain(draft: Draft, grain: TimeGrain | None) -> None:
    draft.ask(time_grain=grain)


def is_not_a_ratio(dimensions: Sequence[Dimension]) -> bool:
    """ "Revenue per unit" divides."""
    columns = [column for each in dimensions if each.column for column in each.column.columns]
    return not any(is_number(column) and not is_year(column) for column in columns)


def _over_time(draft: Draft) -> None:
    draft.group(draft.time_column())


def _on_x(draft: Draft, dimension: Dimension) -> None:
    column = draft.column(dimension.column) if dimension.column else draft.time_column()
    draft.ask(x=column.name)
    if dimension.grain is not None:
        draft.ask(time_grain=dimension.grain)


def _split(draft: Draft, dimension: Dimension) -> None:
    column = draft.column(dimension.column) if dimension.column else None
    if column is None or is_time(column):
        if draft.setting("x") not in (None, draft.time_column().name) and not draft.groups:
            draft.group(draft.named(draft.setting("x")) or draft.time_column())
        group(draft, [dimension])
    else:
        draft.ask(series=column.name)


def _stack_by(draft: Draft, category: Mention) -> None:
    draft.ask(series=draft.column(category).name, stacking=Stacking.STACKED)


def _line_each(draft: Draft, category: Mention) -> None:
    draft.ask(series=draft.column(category).name, type=ChartType.LINE)


def _bar_each(draft: Draft, dimensions: Sequence[Dimension]) -> None:
    group(draft, dimensions)
    if TRAITS[draft.start.type].mark is not Mark.BAR:
        draft.ask(type=ChartType.BAR)


def _replace_dimension(draft: Draft, new: Dimension, old: Dimension) -> None:
    name = (draft.column(old.column) if old.column else draft.time_column()).name
    if name == draft.start.series:
        _split(draft, new)
    elif name == draft.start.x:
        _on_x(draft, new)
    else:
        raise Refusal(f'The chart is not grouped by "{name}".')


def _unsplit(draft: Draft, category: Mention | None = None) -> None:
    if category is not None and draft.column(category).name != draft.start.series:
        raise Refusal(f'The chart is not split by "{draft.column(category).name}".')
    draft.ask(series=None)


def _swap_axes(draft: Draft) -> None:
    transposed = TRAITS[draft.start.type].transposed
    if transposed is None:
        raise Refusal("I can swap the axes of a bar chart only. Say which column goes on the x axis.")
    draft.ask(type=transposed)


def _type_of(draft: Draft, type: ChartType, category: Mention | None = None) -> None:
    draft.ask(type=type)
    if category is not None:
        draft.group(draft.column(category))


def top(
    draft: Draft,
    end: ChartSort,
    whole: int,
    dimension: Dimension | None = None,
    quantity: Quantity | None = None,
) -> None:
    draft.ask(limit=whole, sort=end)
    if dimension is not None:
        _on_x(draft, dimension)
        if draft.asked["x"] == draft.start.series:
            raise Refusal(
                "I can keep the top few along x, but not the top few series. Remove the split first."
            )
    if quantity is not None and not _rank_by(draft, quantity):
        show(draft, [quantity])


def _rank_by(draft: Draft, quantity: Quantity) -> bool:
    """False if the chart does not show that measure."""
    [measure], shown = measures(draft, [quantity]), draft.setting("measures")
    name = measure_name(measure) if measure in shown[1:] else None
    if name != draft.start.sort_by:
        draft.ask(sort_by=name)
    return measure in shown


def _top_rows(draft: Draft, **_: object) -> None:
    raise Refusal("I can rank groups, but not single rows. Name a column after the number.")


def _ranks_groups(dimension: Dimension | None = None, **_: object) -> bool:
    """ "Top 5 revenue" names a measure, not what to rank."""
    return dimension is None or is_not_a_ratio([dimension])


def _category_by(draft: Draft, category: Mention, quantities: Sequence[Quantity]) -> None:
    draft.group(draft.column(category))
    show(draft, quantities)


def _sort_by(
    draft: Draft,
    quantity: Quantity | None = None,
    column: Mention | None = None,
    direction: str | None = None,
    order: ChartSort | None = None,
) -> None:
    if quantity is not None and not _rank_by(draft, quantity):
        raise Refusal("A chart is sorted by its x column or by one of its measures.")
    if column is None:
        draft.ask(sort=order or ChartSort(f"VALUE_{direction or 'DESCENDING'}"))
        return
    if draft.column(column).name not in ([each.name for each in draft.groups] or [draft.setting("x")]):
        raise Refusal("A chart is sorted by its x column or by one of its measures.")
    if order in (ChartSort.VALUE_ASCENDING, ChartSort.VALUE_DESCENDING):
        raise Refusal('Say "highest first" to sort by the measure, or "descending" to sort by that column.')
    draft.ask(sort=order or ChartSort(f"X_{direction or 'ASCENDING'}"))


def _reverse(draft: Draft) -> None:
    by, direction = sort_order(draft.start, draft.named(draft.start.x)).split("_")
    draft.ask(sort=ChartSort(f"{by}_{'ASCENDING' if direction == 'DESCENDING' else 'DESCENDING'}"))
    if draft.start.limit is not None:
        raise Refusal('With a limit, that would change which values are kept. Say "top" or "bottom".')


def _sort_towards(draft: Draft, direction: str) -> None:
    x = draft.named(draft.setting("x"))
    if (x is not None and is_time(x)) or "time_grain" in draft.asked:
        raise Refusal('On dates that has two meanings. Say "highest first" or "newest first".')
    _sort_by(draft, direction=direction)


_GROUP = f"[(group | grouped | aggregate | bucket | summarise | summarize) [{IT}]]"
_SPLIT = (
    f"(split | separate | separated | segment | segmented | colour | color | coloured | colored | series"
    f" | breakdown | (break | broken | split) [{IT}] (down | out | up)) [{IT} | bars | lines]"
)
_A_SPLIT = "(split | series | breakdown)"
_SORT = f"(sort | sorted | order | ordered | rank | ranked) [{IT} | bars | rows]"

LAYOUT_PHRASES = [
    phrase("<type>", _type_of, Role.FORM),
    phrase(
        "(as | in | into) stacked <type>",
        lambda draft, type: draft.ask(type=type, stacking=Stacking.STACKED),
        Role.TAIL,
    ),
    phrase("(as | in | into | with | using) <type> | <type> of <category>", _type_of, Role.TAIL),
    phrase("<type> (of | showing)", _type_of, Role.VERB | Role.FORM),
    phrase(swap("type"), lambda draft, new, old: draft.ask(type=new)),
    phrase(f"(swap | flip | switch) (axes | x and y [axes]) | (flip | rotate) {IT}", _swap_axes),
    setting("(make | turn) bars (horizontal | sideways) | horizontally", type=ChartType.HORIZONTAL_BAR),
    setting("[make bars] vertical", type=ChartType.BAR),
    phrase("<grain> | on <grain> basis", _grain, Role.FORM),
    phrase(f"{_GROUP} (by | for each | for every | across) <dimensions>", group, Role.TAIL),
    phrase(f"{_GROUP} (per | each | every) <dimensions>", group, Role.TAIL, when=is_not_a_ratio),
    phrase(
        f"(roll [{IT}] up | drill down | go [up | down | back] | (switch | change) [{IT}] | back) (to | into)"
        " <unit>"
        " | <unit> instead",
        lambda draft, unit: _grain(draft, unit),
    ),
    phrase(swap("interval"), lambda draft, new, old: _grain(draft, new)),
    phrase("over time", _over_time, Role.TAIL),
    phrase(
        f"<dimension> (on | for | as) x [axis] | {CHANGE} x [axis] (= | : | to | should be) <dimension>",
        _on_x,
    ),
    phrase(swap("dimension", f"[[{_SPLIT} | group] {BY}]"), _replace_dimension),
    phrase("<category> by <quantities>", _category_by, Role.BARE),
    phrase(f"[add] {_SPLIT} (by | on | per) <dimension>", _split),
    phrase(f"{CHANGE} {_A_SPLIT} (to | = | :) <dimension>", _split),
    phrase(f"(one | separate) (bar | bars) {BY} <dimensions>", _bar_each),
    phrase(f"{CHANGE} (grain | granularity | interval) (to | = | :) <grain:interval>", _grain),
    phrase(f"limit [{IT}] to <whole>", lambda draft, whole: draft.ask(limit=whole)),
    phrase(f"(stack | stacked) [{IT}] by <category>", _stack_by),
    phrase("[with] [one | separate] (line | lines) (per | for each | for every) <category>", _line_each),
    phrase(
        f"({REMOVE} | without) ([<category>] {_A_SPLIT} | {_A_SPLIT} by <category> | <category>)"
        f" | unsplit [{IT}]"
        " | stop splitting [by <category>]",
        _unsplit,
        Role.REMOVES,
    ),
    setting(f"stacked | stack [{IT} | bars | areas]", Role.BARE, stacking=Stacking.STACKED),
    setting(
        f"(100 % | percent | percentage) stacked | (stacked | stack [{IT}]) [to] 100 %"
        f" | [stack [{IT}]] as (percent | percentage | percentages) [of total]",
        stacking=Stacking.PERCENT,
    ),
    setting(
        f"[bars] side by side | unstacked | unstack [{IT} | bars] | {REMOVE} stacking | clustered"
        " | grouped bars",
        stacking=Stacking.NONE,
    ),
    phrase(
        f"[(only | just) [show] | keep [only] | limit [{IT}] to] (<end> <whole> | <whole> <end>)"
        " [<dimension>]"
        " [by <quantity>] [only]",
        top,
        Role.FORM,
        when=_ranks_groups,
    ),
    setting("(side by side | grouped [bars]) (instead of | rather than) stacked", stacking=Stacking.NONE),
    phrase("<end> <whole> <rows>", _top_rows),
    setting(f"({REMOVE} | without) limit", Role.REMOVES, limit=None),
    phrase(f"[{_SORT}] [from | by] <order>", _sort_by),
    phrase(f"[{_SORT}] [in] <direction>", _sort_towards),
    phrase(
        f"{_SORT} by (value | size | <quantity> | <column>) [[,] [in] <direction> | [,] [from] <order>]",
        _sort_by,
    ),
    phrase("reverse (order | sort [order])", _reverse),
    setting(f"{_SORT} by (name | label)", sort=ChartSort.X_ASCENDING),
    setting(f"{REMOVE} (sort | sorting) | unsorted", Role.REMOVES, sort=None),
]
