"""Phrases for questions and commands, and the joining words between phrases."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from chartside.assistant.builtin.columns import Mention
from chartside.assistant.builtin.draft import Draft, Refusal
from chartside.assistant.builtin.intents import (
    ConnectSource,
    DeleteChart,
    Describe,
    Help,
    Intent,
    ListData,
    Undo,
)
from chartside.assistant.builtin.periods import Span
from chartside.assistant.builtin.vocabulary import BY, CHART, IT, SHOW, Quantity
from chartside.charts.spec import Aggregate, TimeGrain

from .grammar import Rule
from .layout_rules import Dimension, group, is_not_a_ratio, top
from .measure_rules import show
from .phrases import Role, phrase

Extreme = Literal["highest", "lowest"]


def _question(draft: Draft, kind: Extreme | Literal["value"], quantity: Quantity | None) -> None:
    if draft.question is not None:
        raise Refusal("Ask one question at a time.")
    draft.question = kind
    if quantity is not None:
        show(draft, [quantity])


def _which(
    draft: Draft,
    extreme: Extreme,
    dimension: Dimension | None = None,
    quantity: Quantity | None = None,
) -> None:
    _question(draft, extreme, quantity)
    if dimension is not None:
        group(draft, [dimension])
    elif draft.start.x != draft.time_column().name:
        raise Refusal('Say which length of time you mean, as in "which month…".')


def _which_spent(draft: Draft, extreme: Extreme, dimension: Dimension, numeric: Mention) -> None:
    _which(draft, extreme, dimension, Quantity(numeric))


def _value(draft: Draft, quantity: Quantity) -> None:
    _question(draft, "value", quantity)
    if quantity.aggregate is None and draft.asked["measures"][0].aggregate is not Aggregate.SUM:
        raise Refusal("Say whether you want the total, the average, the highest or the lowest.")


def _ranking(draft: Draft, **slots: Any) -> None:
    _question(draft, "value", None)
    top(draft, **slots)


def _extreme_value(draft: Draft, extreme: Extreme, numeric: Mention) -> None:
    _value(draft, Quantity(numeric, Aggregate.MAX if extreme == "highest" else Aggregate.MIN))


def _own_value(draft: Draft, aggregate: Aggregate) -> None:
    _question(draft, "value", None)
    # "The average" of a chart of monthly sums could be that of its rows or of its bars.
    if any(measure.aggregate not in (aggregate, None) for measure in draft.start.measures):
        raise Refusal(f'Name the column, as in "what is the {aggregate.lower()} of…".')


def _why(
    draft: Draft,
    quantity: Quantity | None = None,
    span: Span | None = None,
    months: tuple[int, int] = (1, 12),
) -> None:
    _question(draft, "value", quantity)
    first, last = (span.first.month, span.last.month) if span else months
    grain = {1: TimeGrain.MONTH, 3: TimeGrain.QUARTER, 12: TimeGrain.YEAR}.get(last - first + 1)
    if grain is None:
        raise Refusal("I can compare days, months, quarters and years.")
    draft.ask(time_grain=TimeGrain.DAY if span and span.first == span.last else grain)
    draft.why = span.first if span else first


def _command(pattern: str, intent: Intent) -> Rule:
    def effect(draft: Draft, dataset: str | None = None) -> None:
        draft.command = intent
        draft.names_dataset |= dataset is not None

    return phrase(pattern, effect)


def _delete(draft: Draft, chart: str) -> None:
    draft.command, draft.chart_to_delete = DeleteChart(), chart


def _mark(flag: str) -> Callable[..., None]:
    return lambda draft, **_: setattr(draft, flag, True)


def _count_rows(draft: Draft, rows: str, dimensions: Sequence[Dimension]) -> None:
    show(draft, [Quantity(None, Aggregate.COUNT, rows)])
    group(draft, dimensions)


def _counts_rows(rows: str, dimensions: Sequence[Dimension]) -> bool:
    """ "Sales by region" means money, and "orders by revenue" a ranking."""
    return rows not in ("sales", "payments") and is_not_a_ratio(dimensions)


_WHAT_IS = "(whats | what (is | was | are | were) | tell me) [our | my]"
_HAD = (
    "(had | has | have | is | was | were | are | saw | sold | sells | got | gets | made | makes | generated"
    " | brought in | brings in | recorded | (did | do) (we | i) (have | get | sell | make | see))"
)
_WE = "(did | do | have) (we | i)"
_THERE = "[(are | were | is | was) there | (did | do) (we | i) (have | get)]"
_DATASET = "<dataset> [data | dataset | table | file]"
_SOURCE = "(database | db | data source | (postgres | postgresql | mysql | mariadb | trino) [database | db | server])"
_THINGS = "(data | datasets | data sets | tables | charts | dashboards)"

_MOVE = "(drop | fall | dip | decline | decrease | rise | grow | jump | spike | increase | change)"

QUESTION_PHRASES = [
    phrase(
        f"(why did (it | this | <quantity>) ({_MOVE} | go (up | down))"
        " | why (is | was | are | were) (it | this | <quantity>) [so] (up | down | low | lower | high | higher)"
        f" | (explain | what (caused | drove | explains)) {_MOVE} [(in | of) <quantity>])"
        " (in | on) (<span> | <months>)",
        _why,
    ),
    phrase(
        f"(which | what) <dimension> {_HAD} <extreme> [<quantity> | <quantity:counted>]"
        " | (which | what) <dimension> (is | was) <quantity> <extreme>"
        f" | {_WHAT_IS} <extreme> <dimension> (by | for) <quantity>"
        f" | ({_WHAT_IS} | whos | (who | which) (is | was)) <dimension> with <extreme>"
        " (<quantity> | <quantity:counted>)"
        " | when (was | is) (it <extreme> | <quantity> [at its] <extreme>)",
        _which,
    ),
    phrase(f"(which | what) <dimension> {_WE} <numeric> <extreme> [on | with | at]", _which_spent),
    phrase(f"{_WHAT_IS} <quantity> [overall | in total]", _value),
    phrase(
        "(what | which | who) (are | were) [our | my] <end> <whole> <dimension> [by <quantity>]", _ranking
    ),
    phrase(f"{_WHAT_IS} <extreme> <numeric> [ever]", _extreme_value),
    phrase(f"{_WHAT_IS} <aggregate>", _own_value, Role.MODIFIES),
    phrase(f"how many <quantity:counted> {_THERE} [{_WE} sell | were sold] [in total]", _value),
    phrase(
        f"how much (<numeric> {_THERE} [{_WE} make | fell] | {_WE} <numeric> [on | with | at]) [in total]",
        lambda draft, numeric: _value(draft, Quantity(numeric, Aggregate.SUM)),
    ),
]

COMMAND_PHRASES = [
    _command(
        "(undo | revert) [that | this | it | [my | that] [last] (change | edit | step)] | go back"
        " | (put | change | switch) it back [[to] (how | way) it was] | take that back"
        " | roll [it | that] back",
        Undo(),
    ),
    _command(
        f"(delete | remove | trash | get rid of) [this | my | that] {CHART} | delete (it | this)",
        DeleteChart(),
    ),
    phrase(
        f"(delete | remove | trash) [my] (<chart> {CHART} | {CHART} [called | named] <chart>)",
        _delete,
    ),
    _command(
        f"(what | which) {_THINGS}"
        " (do (i | we | you) have | (is | are) (there | available) | can (i | you) (use | see | chart))"
        f" | (list | show [me]) [all] (my | our | available) {_THINGS} | list [all] {_THINGS}",
        ListData(),
    ),
    _command(
        f"what does (this [{CHART}] | {CHART} | it) show"
        f" | (whats | what is) (this | {CHART}) [{CHART}] [showing]"
        f" | (describe | explain) ({IT} | {_DATASET}) | what am i looking at"
        f" | (whats | what is) in {_DATASET}"
        " | (what | which) (columns | fields) [are there | are available | can i use | do (i | we | you) have"
        f" | does ({IT} | {_DATASET}) have | are in ({IT} | {_DATASET})]"
        " | (list | show [me]) (columns | fields)"
        " | (what | which) filters are (on | applied | active | there)",
        Describe(),
    ),
    _command(
        f"[how (do | can) i] (connect [to] | hook up | link | add | set up) [my | our | new] {_SOURCE}",
        ConnectSource(),
    ),
    _command(
        "help [me] | what [else] can (you do | i (ask | say | do)) | (who | what) are you"
        " | how (do you | does this) work"
        " | (are you | is this) (ai | llm | bot | human | person | real | chatgpt | language model)",
        Help(),
    ),
]

JOINING_PHRASES = [
    phrase(", | ; | . | ! | ? | : | and | then | but | now | so", role=Role.PAUSE),
    phrase(
        "please | pls | plz | thanks [a lot] | thank you | thx | ty | cheers | (hi | hello | hey) [there]"
        " | good (morning | afternoon | evening) | ok | okay | great | nice | cool | perfect | awesome"
        " | actually | oops | hmm | wait | sorry | (no | nope | yes | yeah | right | well) , | maybe"
        " | instead"
        " | for me | for now | this time | if (you can | possible) | same [thing | chart] (but | , but)"
        " | would be (nice | nicer | better | great | good) | [that | this] looks (good | great)"
        " | [thats | its | (that | this | it) is] too (coarse | granular | detailed | noisy | busy)",
        role=Role.COURTESY,
    ),
    phrase("also | plus | too | as well | again", _mark("is_addition"), Role.COURTESY),
    phrase(
        "(can | could | would | will) you | (can | could) (we | i) [(get | have) [it | this | that]]"
        " | (i | we) (want | need) [to]"
        " | (id | wed | (i | we) would) (like | prefer | love | rather) [to | have] | lets"
        " | (what | how) about | just | try"
        " | do"
        f" | {SHOW} [{IT} | my | our] | make [{IT} | me] | {CHART} (of | showing)"
        f" | (change | switch | turn | convert | set | flip) [{IT} | [{CHART}] type] [back] (to | into)"
        " | [go] back to | go [with] | let me see | same [thing | chart]",
        role=Role.VERB,
    ),
    phrase(
        f"(create | build) [me] [new] [{CHART} [of | showing | for]] | save [new] {CHART} of"
        f" | [make | add] (new | another) [{CHART} [of | showing]]",
        _mark("is_new"),
        Role.VERB,
    ),
    phrase(f"(from | in | of | using) [my | our] {_DATASET}", _mark("names_dataset")),
    phrase(f"<rows> {BY} <dimensions>", _count_rows, Role.BARE, when=_counts_rows),
    # Last, as "delete fog" is a filter even on a chart called Fog.
    phrase("delete <chart>", _delete),
]
