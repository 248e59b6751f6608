"""A phrase is a pattern with an effect. A message is understood when phrases cover every word of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from itertools import zip_longest
from typing import Any

from chartside.assistant.builtin.draft import Draft

from .grammar import Matcher, Rule


class Role(Flag):
    """A phrase's part in the sentence, which decides what may follow it."""

    PLAIN = 0
    PAUSE = auto()  # a comma, "and"
    COURTESY = auto()  # "please"
    VERB = auto()  # "show me": starts a new request, which a later phrase must finish
    BARE = auto()  # a noun with no verb or preposition of its own
    FORM = auto()  # a chart type, time grain or limit, with no verb or preposition
    FILTER = auto()
    REMOVES = auto()
    ADDS = auto()
    MODIFIES = auto()  # "average" or "red", alone
    NAMES = auto()  # ends in a name without quotes
    TAIL = auto()  # starts with a preposition, and so could belong to a name before it


_SILENT = Role.PAUSE | Role.COURTESY | Role.VERB
_NOUN = Role.BARE | Role.MODIFIES
# For each role, the roles that would be ambiguous after it: (directly after it, after a comma or "and").
_CANNOT_FOLLOW = {
    # "exclude laptops in the EU", "remove the split and labels"
    Role.REMOVES: (_NOUN | Role.FORM | Role.FILTER, _NOUN),
    # "add wind as a line", "add the EU and 2024"
    Role.ADDS: (_NOUN | Role.FORM | Role.FILTER | Role.TAIL, _NOUN),
    # "an average line", "average monthly revenue"
    Role.MODIFIES: (Role.BARE | Role.FORM, Role.PLAIN),
    # "call it rain and wind"
    Role.NAMES: (_NOUN | Role.FORM | Role.FILTER | Role.TAIL, _NOUN | Role.FORM | Role.TAIL),
}


@dataclass(frozen=True, slots=True)
class Step:
    """A phrase, with what filled its slots."""

    role: Role
    effect: Callable[..., object] | None
    slots: dict[str, Any]

    @property
    def is_silent(self) -> bool:
        return bool(self.role & _SILENT)

    def apply(self, draft: Draft) -> None:
        if self.effect is not None:
            self.effect(draft, **self.slots)


def phrase(
    pattern: str,
    effect: Callable[..., object] | None = None,
    role: Role = Role.PLAIN,
    when: Callable[..., object] | None = None,
) -> Rule:
    """A grammar rule. It matches only if `when(**slots)` is true, and applying it calls `effect(draft, **slots)`."""
    return Rule(pattern, lambda **slots: Step(role, effect, slots) if not when or when(**slots) else None)


def setting(pattern: str, role: Role = Role.PLAIN, **settings: Any) -> Rule:
    return phrase(pattern, lambda draft: draft.ask(**settings), role)


def swap(symbol: str, prefix: str = "") -> str:
    """The ways to say that a `new` thing takes the place of an `old` one."""
    new, old = f"{prefix} <new:{symbol}>", f"{prefix} <old:{symbol}>"
    return (
        f"{new} (instead of | rather than | in place of) {old} | instead of {old} [,] [show | use] {new}"
        f" | (replace | swap [out]) {old} (with | for) {new}"
        f" | (change | switch | turn) [it | this] [from] {old} (to | into) {new}"
    )


@dataclass(frozen=True, slots=True)
class Cover:
    steps: Sequence[Step]
    reached: int  # how many words, from the first, the steps cover


def cover(matcher: Matcher, length: int) -> Cover:
    """The fewest phrases that cover the words, with longer ones first, or as many words as can be covered."""
    paths: dict[int, list[Step]] = {0: []}
    for start in range(length):
        if start in paths:
            for end, step in matcher.match("phrase", start).items():
                if end not in paths or len(paths[start]) + 1 <= len(paths[end]):
                    paths[end] = [*paths[start], step]
    return Cover(paths[max(paths)], max(paths))


def hangs_together(steps: Sequence[Step]) -> bool:
    """Whether the phrases are independent, so that applying them one by one does what was meant."""
    said = [step for step in steps if not step.role & Role.COURTESY]
    for step, following in zip_longest(said, said[1:]):
        if step.role & Role.VERB and (not following or following.role & Role.PAUSE):
            return False
    before, paused = Role.PLAIN, False
    for step in said:
        if step.role & Role.PAUSE:
            paused = True
            continue
        if any(step.role & barred[paused] for role, barred in _CANNOT_FOLLOW.items() if before & role):
            return False
        before, paused = step.role, False
    return True
