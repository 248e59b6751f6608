import random

import pytest
from builtin_facts import table, understand
from request_set import load

from chartside.assistant.builtin import intents
from chartside.assistant.builtin.interpret import DatasetFacts, interpret_general, phrases_to_look_up
from chartside.assistant.builtin.reading import RESERVED
from chartside.assistant.builtin.words import tokenize
from chartside.charts.validation import validate

REQUESTS = [*load(), *load("informal"), *load("paraphrases")]
ODDITIES = [
    "\0",
    "\ud800",
    '"',
    "'",
    "“",
    "-",
    "²",
    "٣",
    "İ",
    "ß",
    "9" * 40,
    "0000-00-00",
    "#fff",
    "-0",
    "_",
    "\n",
]


def on(request, text):
    return understand(text, request.name, request.spec, *table(request.table))


@pytest.mark.parametrize("word", ["zorblat", "not", "don't"])
def test_an_unknown_word_or_a_negation_anywhere_applies_nothing(word):
    chance = random.Random(word)
    for request in REQUESTS:
        tokens = tokenize(request.text)
        name = request.expect.get("name", request.name)
        gaps = [token.start for token in tokens] + [len(request.text)]
        for gap in gaps if word == "zorblat" else [chance.choice(gaps)]:
            intent = on(request, f"{request.text[:gap]} {word} {request.text[gap:]}")
            if name != request.name and isinstance(intent, intents.Change):
                assert word in intent.patch.name  # any word may be part of a name
            elif word != "not" or not request.text[:gap].endswith("is "):
                assert isinstance(intent, intents.NotUnderstood), (request.text, gap)


def jumble(chance, request):
    """Pieces of real requests, which reach further into the rules than random words do."""
    words = []
    for _ in range(chance.randint(1, 3)):
        source = chance.choice([each for each in REQUESTS if each.table == request.table]).text.split()
        start = chance.choice([0, 0, chance.randrange(len(source))])
        words += [*source[start:], chance.choice(["", ",", "and"])]
    if chance.random() < 0.3:
        words[chance.randrange(len(words))] = chance.choice(chance.choice([ODDITIES, sorted(RESERVED)]))
    return " ".join(words)


def test_jumbled_requests_raise_nothing_and_give_only_valid_specs():
    chance, understood = random.Random(1), 0
    for _ in range(200):
        request = chance.choice(REQUESTS)
        text, (columns, texts) = jumble(chance, request), table(request.table)
        for intent in (
            on(request, text),
            interpret_general(text, [DatasetFacts("1", "Data", columns, texts)], []),
        ):
            if isinstance(intent, intents.Change):
                validate(intent.patch.apply(request.spec), columns)
            elif isinstance(intent, intents.ShowChart | intents.DataQuestion):
                validate(intent.spec, columns)
            understood += not isinstance(intent, intents.NotUnderstood)
    assert understood > 50


@pytest.mark.parametrize("piece", ["EU, ", "EU and ", "revenue, ", "2024, ", "the ", "'a ", "1,", '"', "a"])
def test_long_repetitive_messages_end(piece):
    request = next(each for each in REQUESTS if each.table == "sales")
    at_the_limit = "only " + piece * 39
    assert len(phrases_to_look_up(at_the_limit, table("sales")[0])) < 1_500
    assert isinstance(on(request, at_the_limit + " zorblat"), intents.NotUnderstood)
    too_long = on(request, piece * 20_000)
    assert "at most 80 words" in too_long.reason
    assert len(too_long.words) <= 80
