"""Phrases for colours, labels and the chart's name."""

from collections.abc import Sequence

from chartside.assistant.builtin.draft import Draft, Refusal
from chartside.assistant.builtin.vocabulary import CHART, IT, REMOVE
from chartside.charts.spec import ChartType
from chartside.charts.traits import TRAITS

from .phrases import Role, phrase, setting


def _colour(draft: Draft, colours: Sequence[str]) -> None:
    draft.ask(colors=tuple(colours))


def _coloured_type(draft: Draft, colour: str, type: ChartType) -> None:
    draft.ask(colors=(colour,), type=type)


def _label(draft: Draft, axis: str, text: str | None = None) -> None:
    # A label belongs to the x column or to the measure, and horizontal bars swap their axes.
    if TRAITS[draft.setting("type")].horizontal:
        raise Refusal("On horizontal bars, x and y have two meanings. Label the axes of upright bars.")
    draft.ask(**{axis: text})


def _rename(draft: Draft, text: str) -> None:
    draft.ask(name=text)


_VALUES = "([data | value] labels | values | numbers)"
_MARKS = "(bars | bar | line | lines | area | points | dots | slices)"
_PAINT = "(colour | color | colours | colors)"
_LABEL = "(label | title)"
_LABELS = (
    f"({_LABEL} | rename | call | name) <axis> [to | as | :]"
    f" | [set | change] <axis> {_LABEL} [to | as | : | = | should be]"
)
_RENAMES = (
    f"(rename | retitle) [{IT}] (to | as | :) | (call | name | title) (it | this [{CHART}] | {CHART})"
    f" | (set | change | update) [its | {CHART}] (name | title) (to | as)"
    " | (name | title) (: | = | should be)"
    " | called | named | titled"
)

STYLE_PHRASES = [
    setting(
        f"(show | add | display | put | with | w / | turn on) {_VALUES}"
        f" [(on | to) [top of] ({_MARKS} | {IT})]"
        f" | label {_MARKS} | [turn] {_VALUES} on",
        show_values=True,
    ),
    setting(
        f"({REMOVE} | without | turn off) {_VALUES} [(on | from) ({_MARKS} | {IT})] | [turn] {_VALUES} off",
        Role.REMOVES,
        show_values=False,
    ),
    phrase(
        f"(make | turn | paint | {_PAINT}) ({IT} | {_MARKS}) <colours> | (in | use) <colours>"
        f" | [change | set] {_PAINT} [to | :] <colours>",
        _colour,
    ),
    phrase(", <colour>", lambda draft, colour: _colour(draft, [colour]), Role.MODIFIES),
    phrase("<colour> <type>", _coloured_type, Role.FORM),
    setting(f"(reset | remove | clear | default) {_PAINT}", colors=()),
    phrase(f"({_LABELS}) <text:quoted>", _label),
    phrase(f"({_LABELS}) <text>", _label, Role.NAMES),
    phrase(f"reset <axis> {_LABEL}", _label, Role.REMOVES),
    phrase(f"{REMOVE} <axis> {_LABEL}", lambda draft, axis: _label(draft, axis, ""), Role.REMOVES),
    phrase(f"({_RENAMES} | rename [{IT}] | title) <text:quoted>", _rename),
    phrase(f"({_RENAMES}) <text>", _rename, Role.NAMES),
]
