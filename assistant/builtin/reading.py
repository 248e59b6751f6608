"""Parses a message, using the whole grammar and one dataset's columns."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from chartside.sources.source import Column

from .conditions import CONDITIONS
from .draft import Draft, Refusal
from .intents import Values
from .message import Message
from .periods import PERIODS
from .rules.filter_rules import FILTER_PHRASES
from .rules.grammar import ARTICLES, Grammar, Matcher
from .rules.layout_rules import LAYOUT, LAYOUT_PHRASES
from .rules.measure_rules import MEASURE_PHRASES
from .rules.phrases import Role, Step, cover, hangs_together
from .rules.style_rules import STYLE_PHRASES
from .rules.talk_rules import COMMAND_PHRASES, JOINING_PHRASES, QUESTION_PHRASES
from .vocabulary import VOCABULARY
from .words import Token

# Of two phrases that fit the same words, the earlier is taken: a column called "area" before the chart type.
_PHRASES = [
    *COMMAND_PHRASES,
    *QUESTION_PHRASES,
    *MEASURE_PHRASES,
    *LAYOUT_PHRASES,
    *STYLE_PHRASES,
    *FILTER_PHRASES,
    *JOINING_PHRASES,
]
GRAMMAR: Grammar = {**VOCABULARY, **PERIODS, **CONDITIONS, **LAYOUT, "phrase": _PHRASES}
# Words outside the grammar that must never be taken for a value, a column or a typo.
_EVERYDAY = {"us", "not", "never", "dont", "none", "why", "if", "be", "should", "yes"}
RESERVED = frozenset(word for rules in GRAMMAR.values() for rule in rules for word in rule.words).union(
    ARTICLES, _EVERYDAY
)


@dataclass(frozen=True, slots=True)
class Reading:
    steps: Sequence[Step]
    unread: str  # the words that stopped the reading; empty when every word is accounted for
    reached: int
    ends_in_question_mark: bool = False
    opens_with_and: bool = False  # "and the EU" means "also the EU"

    @property
    def is_small_talk(self) -> bool:
        return all(step.role & (Role.PAUSE | Role.COURTESY) for step in self.steps)

    def fill(self, draft: Draft) -> None:
        if not hangs_together(self.steps):
            raise Refusal("I cannot tell how the parts of that fit together. Try one change at a time.")
        draft.is_addition = self.opens_with_and
        for step in self.steps:
            step.apply(draft)
        # "Total revenue in 2024?" asks for a number, where "how about revenue?" asks for a change.
        is_terse = not any(step.role & (Role.VERB | Role.COURTESY) for step in self.steps)
        if self.ends_in_question_mark and is_terse and self.steps[0].role & Role.BARE:
            asks_for_a_number = draft.asked.keys() == {"measures"} and not draft.groups
            draft.question = draft.question or ("value" if asks_for_a_number else None)
        if draft.command is not None and sum(not step.is_silent for step in self.steps) > 1:
            raise Refusal("Ask for that in a message of its own.")


def read(
    text: str,
    tokens: Sequence[Token],
    columns: Sequence[Column],
    values: Values,
    titles: Mapping[str, Container[str]],
) -> Reading:
    message = Message(text, tokens, columns, values, RESERVED, titles)
    covered = cover(Matcher(GRAMMAR, message.terminals(), message.words), len(tokens))
    if covered.reached == len(tokens):
        return Reading(
            covered.steps, "", covered.reached, message.words[-1:] == ["?"], message.words[:1] == ["and"]
        )
    # Report the text from the first unknown word, or from where parsing stopped, to the end of the clause.
    start = next((at for at in message.unknown() if at >= covered.reached), covered.reached)
    end = next((at for at in range(start + 1, len(tokens)) if tokens[at].word in ",;.!?"), len(tokens))
    return Reading((), message.typed(start, end), covered.reached)
