"""What the built-in assistant says about itself, in Markdown."""

from collections.abc import Sequence
from datetime import date

from chartside.charts.spec import Aggregate, Measure
from chartside.sources.source import Column

from .columns import is_number, is_time
from .intents import Change, ChartFacts, DataQuestion, WhyQuestion
from .interpret import interpret
from .settle import BLANK

_INTRODUCTION = (
    "I am Chartside's built-in assistant. I follow fixed rules and am not a language model, "
    "so I act only when I understand every word."
)

CAPABILITIES = f"""{_INTRODUCTION} I can:

- list your data: `what data do I have?`
- draw a chart, or answer a simple question, when you name a dataset's columns: \
*show (a number) by (a category) and month*, *which month had the most (a number)?*
- propose saving or deleting a chart: *create a chart of…*, *delete the (name) chart*
- link to the set-up of a database: `connect my database`"""
"""For a conversation with no chart."""

_EXAMPLES = {
    "change the type": ["make it a line chart", "as a table"],
    "group and split": ["by month", "by {category}"],
    "change the measure": ["average {number}", "number of rows"],
    "filter": ["last 12 months", "where {number} is above 10", "remove all filters"],
    "sort and limit": ["highest first", "top 5"],
    "label and rename": ["show values", 'rename it to "Overview"'],
    "answer simple questions": ["which month had the highest {number}?", "what is the total {number}?"],
    "explain a change": ["why did {number} drop in March?"],
}


def help_text(columns: Sequence[Column]) -> str:
    """For a chart's conversation. Each example is tried first, on a plain chart of these columns."""
    names = {
        "number": next((each.name for each in columns if is_number(each)), ""),
        "category": next((each.name for each in columns if not is_number(each) and not is_time(each)), ""),
    }
    count = Measure(column=None, aggregate=Aggregate.COUNT)
    spec = BLANK.model_copy(update={"x": columns[0].name if columns else None, "measures": (count,)})
    chart = ChartFacts("", spec, columns, {}, date.min)
    lines = []
    for ability, templates in _EXAMPLES.items():
        examples = [
            template.format(**names)
            for template in templates
            if all(name or f"{{{slot}}}" not in template for slot, name in names.items())
        ]
        working = [
            f"`{each}`"
            for each in examples
            if each.isprintable()
            and "`" not in each
            and isinstance(interpret(each, chart), Change | DataQuestion | WhyQuestion)
        ]
        if working:
            lines.append(f"- {ability}: {', '.join(working)}")
    closing = "Several changes fit in one sentence, and `undo` takes the last one back."
    return "\n\n".join([f"{_INTRODUCTION} I can:", "\n".join(lines), closing])
