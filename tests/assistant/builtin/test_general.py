from dataclasses import replace
from decimal import Decimal

import pytest
from builtin_facts import found, table

from chartside.assistant.builtin import intents
from chartside.assistant.builtin.answers import answer
from chartside.assistant.builtin.interpret import ChartName, DatasetFacts, interpret_general
from chartside.charts.describe import describe
from chartside.sources.source import Column, ColumnType, Table

TEXT, NUMBER, DATE = ColumnType.TEXT, ColumnType.NUMBER, ColumnType.DATE
INVOICES = [
    *(Column(name, TEXT) for name in ("Supplier", "Number", "Currency", "Description")),
    Column("Amount", NUMBER, unit_column="Currency"),
    Column("VAT rate", NUMBER),
    Column("Issue date", DATE),
    Column("Due date", DATE),
]
DATA = {
    "Invoices": (INVOICES, {"Supplier": ["Acme s.r.o."], "Currency": ["CZK", "EUR"]}),
    "Weather": table("weather"),
    "sales.csv": table("sales"),
}
CHARTS = [ChartName("1", "Rain by year"), ChartName("2", "Copy"), ChartName("3", "Copy")]


def general(text, attached=None, choices=None, charts=CHARTS):
    datasets = [
        DatasetFacts(name, name, columns, found(text, columns, texts), name == attached)
        for name, (columns, texts) in DATA.items()
    ]
    return interpret_general(text, datasets, charts, choices or {})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "show spending by supplier and month",
            "Bar chart of sum of Amount by month of Issue date, split by Supplier.",
        ),
        ("spend by supplier", "Bar chart of sum of Amount by Supplier, split by Currency."),
        ("spend by supplier in EUR", "Bar chart of sum of Amount by Supplier, where Currency is EUR."),
        ("total spending", "Table of sum of Amount by Currency."),
        ("invoices by month of due date", "Bar chart of count of rows by month of Due date."),
    ],
)
def test_invoices_are_charted_with_currencies_apart(text, words):
    intent = general(text)
    assert (intent.dataset_id, describe(intent.spec), intent.save) == ("Invoices", words, False)


def test_creating_a_chart_saves_it():
    intent = general("create a line chart of average wind by month called Windy")
    assert (intent.dataset_id, intent.name, intent.save) == ("Weather", "Windy", True)
    assert describe(intent.spec) == "Line chart of average wind by month of date."


def test_the_dataset_is_the_one_named_attached_or_chosen():
    assert general("cost by month") == intents.Ambiguous((("dataset", ("Invoices", "sales.csv")),))
    assert general("cost by month", choices={"dataset": "sales.csv"}).dataset_id == "sales.csv"
    assert general("cost by month", attached="Invoices").dataset_id == "Invoices"
    assert general("cost by month from the sales dataset", attached="Invoices").dataset_id == "sales.csv"


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("what data do I have", intents.ListData()),
        ("connect my postgres database", intents.ConnectSource()),
        ("describe the weather dataset", intents.Describe("Weather")),
        ("delete the rain by year chart", intents.DeleteChart("1")),
        ("thanks", intents.Help()),
    ],
)
def test_commands(text, intent):
    assert general(text) == intent


@pytest.mark.parametrize(
    "text",
    [
        "delete this chart",
        "delete the Rain chart",
        "delete the Copy chart",
        "undo",
        "make it a line",
        "total VAT",
    ],
)
def test_what_has_no_one_subject_is_declined(text):
    assert isinstance(general(text), intents.NotUnderstood)


def test_an_attached_chart_is_the_one_to_delete():
    charts = [*CHARTS[:2], replace(CHARTS[2], in_context=True)]
    assert general("delete this chart", charts=charts) == intents.DeleteChart("3")
    assert general("delete the Copy chart", charts=charts) == intents.DeleteChart("3")


def test_nothing_is_charted_without_data():
    assert interpret_general("number of rows", [], []).reason == "There is no data to chart yet."


@pytest.mark.parametrize(
    ("text", "rows", "words"),
    [
        (
            "which supplier did we spend the most on?",
            [["A", "CZK", 900], ["A", "EUR", 5], ["B", "EUR", Decimal("1200.5")]],
            "A has the highest total Amount: 900 CZK. B has the highest total Amount: 1,200.50 EUR.",
        ),
        (
            "how much did we spend with Acme s.r.o. last year?",
            [["CZK", 900], ["EUR", 5], [None, 1]],
            "The total Amount where Supplier is Acme s.r.o. and Issue date is in the previous year is "
            "900 CZK, 5 EUR and 1 with no Currency.",
        ),
        (
            "which region had the fewest units",
            [[None, 0], ["EU", 2], ["US", 2], ["APAC", 3], ["LATAM", None]],
            "EU and US tie for the lowest total units: 2.",
        ),
        (
            "which product had the most units",
            [[name, 1] for name in "ABCDEFGH"],
            "A, B, C, D, E and 3 more tie for the highest total units: 1.",
        ),
        ("what is the average wind", [[None]], "There are no values, so I cannot give the average wind."),
        ("which region had the most units", [], "There are no values, so I cannot give the total units."),
    ],
)
def test_answers(text, rows, words):
    question = general(text)
    keys = [Column(name, TEXT) for name in (question.spec.x, question.spec.series) if name]
    assert answer(question, Table((*keys, Column("measure", NUMBER)), rows)) == words


def test_an_unsorted_result_that_was_cut_short_gives_no_answer():
    question = general("which supplier did we spend the most on?")
    result = Table((INVOICES[0], INVOICES[2], INVOICES[4]), [["A", "EUR", 1]], truncated=True)
    assert answer(question, result).startswith("There are too many groups")
