"""The request set's tables, and the look-up of values that comes before each interpretation."""

import csv
from datetime import date
from functools import cache

from request_set import TABLES

from chartside.assistant.builtin.interpret import ChartFacts, interpret, phrases_to_look_up
from chartside.sources.source import Column, ColumnType

SQL_TYPES = {
    "TEXT": "text",
    "NUMBER": "numeric",
    "BOOLEAN": "boolean",
    "DATE": "date",
    "DATETIME": "timestamp",
}
TYPES = {
    "weather": "DATE NUMBER NUMBER NUMBER NUMBER TEXT",
    "sales": "DATE TEXT TEXT TEXT TEXT NUMBER NUMBER NUMBER BOOLEAN",
    "tickets": "DATETIME TEXT TEXT TEXT TEXT TEXT TEXT NUMBER NUMBER NUMBER",
}


@cache
def table(name):
    """The columns, and the values of the text columns."""
    header, *rows = csv.reader(TABLES[name].read_text(encoding="utf-8").splitlines())
    columns = tuple(
        Column(title, ColumnType(kind), f"c{i}", SQL_TYPES[kind])
        for i, (title, kind) in enumerate(zip(header, TYPES[name].split(), strict=True))
    )
    texts = {c.name: sorted({row[i] for row in rows}) for i, c in enumerate(columns) if c.type == "TEXT"}
    return columns, texts


def found(text, columns, texts):
    phrases = {phrase.lower() for phrase in phrases_to_look_up(text, columns)}
    return {name: [value for value in values if value.lower() in phrases] for name, values in texts.items()}


def understand(text, name, spec, columns, texts, choices=None):
    facts = ChartFacts(name, spec, columns, found(text, columns, texts), date(2026, 3, 15))
    return interpret(text, facts, choices or {})
