"""The words for chart types, time grains, aggregates, colours and measures."""

from dataclasses import dataclass
from decimal import Decimal

from chartside.charts.spec import Aggregate, ChartSort, TimeGrain
from chartside.charts.traits import TRAITS

from .columns import Mention, is_number
from .rules.grammar import Grammar, Rule, lexicon, list_of
from .words import name_words, singulars

CHART = "(chart | graph | plot | diagram | view)"
IT = f"(it | this [{CHART}] | that | {CHART} | them | these | everything | data)"
SHOW = (
    "(show [me] | plot | chart | graph | display | draw | give me | use | see | view | put | look at"
    " | visualise | visualize | (pull | bring) up)"
)
REMOVE = "(remove | drop | hide | delete | clear | lose | ditch | get rid of | take (out | off | away) | no)"
CHANGE = "[change | set | switch | update]"
VERSUS = "(vs [.] | versus | against)"
BY = "(by | per | for each | for every | across)"
# What people call the rows of a table: "online orders".
ROW_NOUNS = (
    *("rows", "records", "entries", "orders", "tickets", "invoices", "transactions", "sales", "days"),
    *("cases", "issues", "events", "items", "deals", "payments", "requests", "visits", "bookings"),
)
ROWS = f"({' | '.join(ROW_NOUNS)} | data | ones)"


@dataclass(frozen=True, slots=True)
class Quantity:
    """A measure as the message states it, before it is matched to one column."""

    of: Mention | None
    aggregate: Aggregate | None = None
    noun: str = "rows"  # what is counted, when no column is named


def _count(column: Mention) -> Quantity | None:
    """The "number of units" adds them up, while the "number of products" counts the different ones."""
    lasts = {(name_words(each.name) or ("",))[-1] for each in column.columns}
    if not column.words.endswith("s"):
        return None
    if not any(map(is_number, column.columns)) or lasts == {"id"}:
        return Quantity(column, Aggregate.COUNT_DISTINCT)
    is_a_tally = all(last.endswith("s") or last in ("count", "sold") for last in lasts)
    return Quantity(column, Aggregate.SUM) if is_a_tally else None


def _whole(number: Decimal) -> int | None:
    return int(number) if 0 < number <= 100_000 and number == int(number) else None


_TYPES = {traits.phrases: chart_type for chart_type, traits in TRAITS.items()}
_AGGREGATES = {
    "sum | total | totals | summed": Aggregate.SUM,
    "average | averages | avg | mean | averaged": Aggregate.AVERAGE,
    "median": Aggregate.MEDIAN,
    "min | minimum": Aggregate.MIN,
    "max | maximum | peak": Aggregate.MAX,
}
_UNITS = {
    "hour | hours": TimeGrain.HOUR,
    "day | days": TimeGrain.DAY,
    "week | weeks | wk | wks": TimeGrain.WEEK,
    "month | months": TimeGrain.MONTH,
    "quarter | quarters | qtr": TimeGrain.QUARTER,
    "year | years | yr | yrs": TimeGrain.YEAR,
}
_GRAINS = {
    "hourly": TimeGrain.HOUR,
    "daily | day by day": TimeGrain.DAY,
    "weekly | week by week": TimeGrain.WEEK,
    "monthly | month by month": TimeGrain.MONTH,
    "quarterly | quarter by quarter": TimeGrain.QUARTER,
    "yearly | annual | annually | year by year": TimeGrain.YEAR,
}
COLOURS = {
    "blue": "#4c78a8",
    "orange": "#f58518",
    "red": "#d62728",
    "teal": "#2a9d8f",
    "green": "#54a24b",
    "yellow": "#eeca3b",
    "purple": "#9467bd",
    "pink": "#ff9da6",
    "brown": "#9d755d",
    "grey": "#7f7f7f",
    "gray": "#7f7f7f",
    "black": "#000000",
}
_HIGH = "(high | highest | big | biggest | large | largest | most)"
_LOW = "(low | lowest | small | smallest | least)"
_ORDERS = {
    f"{_HIGH} (first | to {_LOW})": ChartSort.VALUE_DESCENDING,
    f"{_LOW} (first | to {_HIGH})": ChartSort.VALUE_ASCENDING,
    "alphabetically | alphabetical [order] | chronologically | chronological [order]": ChartSort.X_ASCENDING,
    "a [to] z | (oldest | earliest) first": ChartSort.X_ASCENDING,
    "z [to] a | reverse alphabetical [order] | (newest | latest | most recent) first": ChartSort.X_DESCENDING,
}

VOCABULARY: Grammar = {
    "type_word": lexicon(_TYPES),
    "type": [Rule(f"<type_word> [{CHART}]", lambda type_word: type_word)],
    "aggregate": lexicon(_AGGREGATES),
    "unit": lexicon(_UNITS),
    "grain": lexicon(_GRAINS),
    "order": lexicon(_ORDERS),
    "direction": lexicon(
        {"(descending | desc) [order]": "DESCENDING", "(ascending | asc) [order]": "ASCENDING"}
    ),
    "extreme": lexicon(
        {
            "highest | most | biggest | largest | greatest | top | peak | max | maximum": "highest",
            "lowest | least | fewest | smallest | bottom | min | minimum": "lowest",
        }
    ),
    "axis": lexicon({"x [axis] | horizontal axis": "x_label", "y [axis] | vertical axis": "y_label"}),
    "whole": [Rule("<number>", _whole)],
    "colour": [
        *lexicon(COLOURS),
        Rule("<hex>", lambda hex: hex if len(hex) == 7 else "#" + "".join(digit * 2 for digit in hex[1:])),
    ],
    "colours": list_of("colour", "colours"),
    "rows": lexicon({noun: noun for noun in ROW_NOUNS}),
    "row": lexicon({singulars(noun)[-1]: noun for noun in ROW_NOUNS if not noun.endswith("ses")}),
    "counted": [
        Rule(
            "(distinct | unique | different) <column>",
            lambda column: Quantity(column, Aggregate.COUNT_DISTINCT),
        ),
        Rule("<column>", _count),
        Rule("<rows>", lambda rows: Quantity(None, Aggregate.COUNT, rows)),
    ],
    "quantity": [
        Rule("<numeric> [sold]", lambda numeric: Quantity(numeric)),
        Rule("<aggregate> [of] <numeric> [sold]", lambda aggregate, numeric: Quantity(numeric, aggregate)),
        Rule("<numeric> [as] <aggregate>", lambda aggregate, numeric: Quantity(numeric, aggregate)),
        Rule("[total] (number of | # of | count [of]) <counted> | <counted> count", lambda counted: counted),
        Rule(
            "(distinct | unique | distinct count of) <column>",
            lambda column: Quantity(column, Aggregate.COUNT_DISTINCT),
        ),
        Rule("count of <category>", lambda category: Quantity(category, Aggregate.COUNT)),
        Rule("[row | record] (count | counts)", lambda: Quantity(None, Aggregate.COUNT)),
        Rule("<row> count", lambda row: Quantity(None, Aggregate.COUNT, row)),
    ],
    "quantities": [
        *list_of("quantity", "quantities"),
        Rule(
            "both <one:quantity> and <other:quantity>"
            " | <other:quantity> (next to | alongside | beside) <one:quantity>"
            " | <one:quantity> (along | together) with <other:quantity>",
            lambda one, other: (one, other),
        ),
    ],
}
