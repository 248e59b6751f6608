import re
from pathlib import Path

import pytest
from builtin_facts import table, understand

from chartside.assistant.builtin import intents
from chartside.assistant.builtin.help import help_text
from chartside.assistant.builtin.interpret import phrases_to_look_up
from chartside.charts.describe import describe
from chartside.charts.spec import ChartPatch, ChartSpec, Filter
from chartside.sources.source import Column, ColumnType


def bars(x, measure, **rest):
    return ChartSpec(type="BAR", x=x, measures=[{"column": measure, "aggregate": "SUM"}], **rest)


def only(column, *values, operator="IN"):
    return Filter(column=column, operator=operator, values=values)


def columns(**types):
    return [Column(name, ColumnType(kind)) for name, kind in types.items()]


SALES = bars("order_date", "revenue", time_grain="YEAR")
WEATHER = bars("date", "precipitation", time_grain="YEAR")


def on_sales(text, spec=SALES):
    return understand(text, "Revenue", spec, *table("sales"))


def test_a_patch_holds_only_what_changes():
    spec = bars(
        "order_date", "revenue", time_grain="YEAR", filters=[only("region", "US"), only("channel", "Online")]
    )
    assert on_sales("as a line, yearly", spec).patch.model_dump(exclude_unset=True) == {"type": "LINE"}
    assert on_sales("only the EU", spec).patch == ChartPatch(
        remove_filters=["region"], add_filters=[only("region", "EU")]
    )
    assert on_sales("yearly bars, US only", spec).patch.model_fields_set == set()


@pytest.mark.parametrize(
    "text",
    [
        *(
            "no line",
            "never monthly",
            "monthly, but not as a line",
            "is it monthly?",
            "line or bar",
            "make it",
        ),
        # The reach of "exclude", "add" and "remove"
        *("exclude EU in 2024", "exclude online laptops", "exclude the EU and 2024", "add cost as a line"),
        *("remove the split and stacked", "and cost", "also by product", "only Germany and APAC"),
        # Words that are each known, but mean something else together
        *("show an average line", "show the trend line", "average monthly revenue", "revenue min and max"),
        *(
            "make laptops red",
            "EU revenue and US cost",
            "compare 2024 and 2025",
            "by month and year",
            "from 2024",
        ),
        *(
            "top 3 products per region",
            "top 5 orders by region",
            "by region where revenue > 1000",
            "by units",
        ),
        *("how many returned", "how many customers", "revenue over 2024", "revenue above 1,5", "by county"),
        *(
            "show us monthly",
            "revenue - cost",
            "undo and make it a line",
            "which month was highest, as a line",
        ),
        # Names without quotes
        *(
            "call it revenue and cost",
            "call it a day",
            "call it Sales, red",
            "rename it to something shorter",
        ),
        # Read, but impossible
        *("by hour", "stacked", "top 0", "31 Feb 2024", "units between 9 and 2", "exclude 2024"),
    ],
)
def test_what_could_be_misread_is_declined(text):
    assert isinstance(on_sales(text), intents.NotUnderstood)


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        ([only("region", "EU", "US")], "drop the US", [only("region", "EU")]),
        ([only("region", "EU", "US")], "APAC instead of US", [only("region", "EU", "APAC")]),
        (
            [only("region", "EU", operator="NOT_IN")],
            "hide APAC",
            [only("region", "EU", "APAC", operator="NOT_IN")],
        ),
        ([only("region", "EU", operator="NOT_IN")], "bring back the EU", []),
        ([only("region", "EU")], "everything but APAC", [only("region", "APAC", operator="NOT_IN")]),
        ([only("units", "2", operator="GT")], "units above 10", [only("units", "10", operator="GT")]),
        (
            [only("units", "2", operator="GT")],
            "units under 10",
            [only("units", "2", operator="GT"), only("units", "10", operator="LT")],
        ),
        ([only("units", "20", operator="GT")], "units under 10", [only("units", "10", operator="LT")]),
        (
            [],
            "revenue between 2024 and 2025",
            [only("order_date", "2024-01-01", "2025-12-31", operator="BETWEEN")],
        ),
        ([], "after Feb 2024", [only("order_date", "2024-03-01", operator="GTE")]),
        ([], "in the last month", [only("order_date", "1", "MONTH", operator="LAST")]),
    ],
)
def test_a_filter_meets_the_earlier_ones(before, text, after):
    spec = SALES.model_copy(update={"filters": tuple(before)})
    assert list(on_sales(text, spec).patch.apply(spec).filters) == after


def test_a_word_that_fits_two_columns_is_asked_about_and_then_applied():
    text = "average temperature, where temp is above 0"
    both = ("temp_max", "temp_min")
    assert understand(text, "", WEATHER, *table("weather")).words == (("temperature", both), ("temp", both))
    choices = {"temperature": "temp_min", "temp": "temp_max"}
    spec = understand(text, "", WEATHER, *table("weather"), choices).patch.apply(WEATHER)
    assert describe(spec) == "Bar chart of average temp_min by year of date, where temp_max > 0."


def test_a_value_in_two_columns_is_asked_about():
    data = (
        columns(origin="TEXT", destination="TEXT", seats="NUMBER"),
        {"origin": ["Oslo"], "destination": ["OSLO"]},
    )
    spec = bars("origin", "seats")
    assert understand("only oslo", "", spec, *data).words == (("oslo", ("origin", "destination")),)
    chosen = understand("only oslo", "", spec, *data, {"oslo": "destination"})
    assert chosen.patch.add_filters == (only("destination", "OSLO"),)


AWKWARD = (
    columns(
        team="TEXT", grade="TEXT", item="TEXT", area="NUMBER", month="TEXT", year="NUMBER", netÜber="NUMBER"
    ),
    {"team": ["IT", "R&D"], "grade": ["A", "A+"], "item": ["Table", "red", "Acme, Inc."]},
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("show IT by month", "Bar chart of sum of netÜber by month, where team is IT."),
        ("show it by month", "Bar chart of sum of netÜber by month."),
        ("just a table", "Table of sum of netÜber by team."),
        ("only A+ and A", "Bar chart of sum of netÜber by team, where grade is A+ or A."),
        ("only table", "Bar chart of sum of netÜber by team, where item is Table."),
        (
            "exclude r&d and acme, inc.",
            "Bar chart of sum of netÜber by team, where team is not R&D and item is not Acme, Inc..",
        ),
        ("show area", "Bar chart of sum of area by team."),
        ("as an area chart", "Area chart of sum of netÜber by team."),
        ("avg NETUBER in 2020", "Bar chart of average netÜber by team, where year is from 2020 to 2020."),
    ],
)
def test_the_data_may_use_the_grammars_own_words(text, words):
    spec = bars("team", "netÜber")
    assert describe(understand(text, "", spec, *AWKWARD).patch.apply(spec)) == words


@pytest.mark.parametrize("text", ["area in red", "show Table area"])
def test_a_word_that_is_both_a_value_and_a_setting_is_declined(text):
    assert isinstance(understand(text, "", bars("team", "area"), *AWKWARD), intents.NotUnderstood)


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("hello!", intents.Help()),
        ("are you an AI?", intents.Help()),
        ("What does this chart show?", intents.Describe()),
        ("delete the Revenue chart", intents.DeleteChart()),
        ("make it a line, with sparkles", intents.NotUnderstood("sparkles")),
    ],
)
def test_other_intents(text, intent):
    assert on_sales(text) == intent


def test_a_new_chart_inherits_nothing_and_changes_nothing():
    spec = SALES.model_copy(update={"filters": (only("region", "US"),)})
    assert on_sales("create a chart of cost by product", spec) == intents.ShowChart(
        None, "Sum of cost by product", bars("product", "cost"), save=True
    )


def test_values_are_looked_up_only_when_needed():
    sales, _ = table("sales")
    assert phrases_to_look_up("make it a line chart, by month", sales) == []
    assert {"EU", "docking station"} <= {*phrases_to_look_up("EU, docking stations", sales)}


@pytest.mark.parametrize("data", [table("weather"), table("sales"), table("tickets"), AWKWARD])
def test_the_examples_in_the_help_work(data):
    text = help_text(data[0])
    number = next(column.name for column in data[0] if column.type == "NUMBER")
    examples = re.findall("`(.+?)`", text)
    assert "not a language model" in text
    assert f"average {number}" in examples
    assert len(examples) >= 13
    for example in examples:
        intent = understand(example, "", bars(data[0][0].name, number), *data)
        assert isinstance(
            intent, intents.Change | intents.DataQuestion | intents.WhyQuestion | intents.Undo
        ), example


def test_the_examples_in_the_manual_work():
    page = (Path(__file__).parents[3] / "docs/built-in-assistant.md").read_text()
    examples = re.findall("`(.+?)`", page.split("| To | Say |")[1].split("\n\n")[0])
    unsure = intents.NotUnderstood | intents.Ambiguous | intents.Help
    assert len(examples) > 40
    assert [each for each in examples if isinstance(on_sales(each), unsure)] == []
