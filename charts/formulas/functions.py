"""The functions that a formula may call. Most are written in terms of a few operations that every database has."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial, reduce
from typing import NamedTuple

from chartside.charts.spec import Aggregate
from chartside.core.months import ENGLISH_MONTHS, ENGLISH_WEEKDAYS

from . import build
from .build import DATETIME, NUMBER, TEXT, FormulaError, literal
from .tree import Node, Op

_MAX_TEXT_LENGTH = 1_000_000
_LN_10 = Decimal("2.302585092994046")
_E = Decimal("2.718281828459045")
_GRAINS = ("hour", "day", "week", "month", "quarter", "year")
_PARTS = ("year", "quarter", "month", "week", "day", "doy", "isodow", "dow", "hour", "minute")
_PART_NAMES = {"dayofweek": "dow", "dayofyear": "doy", "dayofmonth": "day", "weekofyear": "week"}
_STEPS = {
    "minute": ("minute", 1),
    "hour": ("minute", 60),
    "day": ("day", 1),
    "week": ("day", 7),
    "month": ("month", 1),
    "quarter": ("month", 3),
    "year": ("month", 12),
}


class Function(NamedTuple):
    usage: str
    fewest: int
    most: int
    build: Callable[..., Node]


def _plus(left: Node, right: Node) -> Node:
    return build.arithmetic(Op.ADD, left, right)


def _minus(left: Node, right: Node) -> Node:
    return build.arithmetic(Op.SUBTRACT, left, right)


def _times(left: Node, factor: int) -> Node:
    return left if factor == 1 else build.arithmetic(Op.MULTIPLY, left, literal(factor))


def _word(node: Node, allowed: Sequence[str]) -> str:
    word = (
        node.detail.lower().removesuffix("s")
        if node.op is Op.LITERAL and isinstance(node.detail, str)
        else ""
    )
    if (word := _PART_NAMES.get(word, word)) not in allowed:
        raise FormulaError(f"the unit must be one of {', '.join(allowed)}, in single quotes")
    return word


def _constant(node: Node, low: int, high: int) -> int:
    value = node.detail if node.op is Op.LITERAL else None
    if not (isinstance(value, Decimal) and value == int(value) and low <= value <= high):
        raise FormulaError(f"this needs a whole number from {low:,} to {high:,}, written out")
    return int(value)


def _round(value: Node, places: Node | None = None) -> Node:
    return build.of_number(Op.ROUND, value, _constant(places, -12, 12) if places else 0)


def _power(base: Node, exponent: Node) -> Node:
    return Node(Op.POWER, NUMBER, (build.number(base), build.number(exponent)), unit=base.unit)


def _extreme(sign: str, *values: Node) -> Node:
    """Missing values are passed over, which only some databases do."""

    def of_two(left: Node, right: Node) -> Node:
        return build.case([(build.compare(sign, right, left), right)], build.coalesce(left, right))

    return reduce(of_two, values)


def _concat(*values: Node) -> Node:
    return build.of_text(Op.CONCAT, *(build.coalesce(build.as_text(each), literal("")) for each in values))


def _substring(text: Node, start: Node, length: Node | None = None) -> Node:
    bounds = _constant(start, 1, _MAX_TEXT_LENGTH), _constant(length, 0, _MAX_TEXT_LENGTH) if length else None
    arguments = (literal(bounds[0]), literal(_MAX_TEXT_LENGTH if bounds[1] is None else bounds[1]))
    return Node(Op.SUBSTRING, TEXT, (build.expect(text, TEXT), *arguments))


def _right(text: Node, length: Node) -> Node:
    count = _constant(length, 0, _MAX_TEXT_LENGTH)
    start = _extreme(">", _minus(build.of_text(Op.LENGTH, text), literal(count - 1)), literal(1))
    return Node(Op.SUBSTRING, TEXT, (build.expect(text, TEXT), start, literal(count)))


def _replace(text: Node, old: Node, new: Node) -> Node:
    # Otherwise a few nested calls could make a text of any size.
    if not (isinstance(old.detail, str) and old.op is new.op is Op.LITERAL and isinstance(new.detail, str)):
        raise FormulaError("the text to find and its replacement must be written out, in single quotes")
    if not old.detail:
        raise FormulaError("the text to find is empty")
    replaced = build.of_text(Op.REPLACE, text, old, new)
    growth = 1.0
    for node in replaced.walk():
        if node.op is Op.REPLACE:
            growth *= max(1, len(str(node.arguments[2].detail)) / len(str(node.arguments[1].detail)))
    if growth > 100:
        raise FormulaError("these replacements could make a text over a hundred times as long")
    return replaced


def _part(name: str, value: Node) -> Node:
    if name == "dow":  # from 0 for Sunday
        return build.arithmetic(Op.REMAINDER, build.date_part("isodow", value), literal(7))
    return build.date_part(name, value)


def _named(part: str, names: Sequence[str], value: Node) -> Node:
    number = build.date_part(part, value)
    return build.case(
        [(build.compare("=", number, literal(n)), literal(name)) for n, name in enumerate(names, 1)]
    )


def date_add(unit: Node, count: Node, value: Node) -> Node:
    step, factor = _STEPS[_word(unit, list(_STEPS))]
    return build.date_add(value, _times(count, factor), step)


def date_diff(unit: Node, start: Node, end: Node) -> Node:
    """How many times a new period begins between the two."""
    word, moments = _word(unit, list(_STEPS)), (build.moment(start), build.moment(end))

    def change_in(part: str) -> Node:
        first, last = (
            build.date_part(part, each)
            if each.type is DATETIME or part not in ("hour", "minute")
            else literal(0)
            for each in moments
        )
        return _minus(last, first)

    if word == "week":
        days = build.days_between(*(build.period_start("week", each) for each in moments))
        return _round(build.arithmetic(Op.DIVIDE, days, literal(7)))
    if word in ("year", "quarter", "month"):
        years = change_in("year")
        return (
            years if word == "year" else _plus(_times(years, 12 if word == "month" else 4), change_in(word))
        )
    total = build.days_between(*moments)
    for part, factor in (("hour", 24), ("minute", 60))[: ("day", "hour", "minute").index(word)]:
        total = _plus(_times(total, factor), change_in(part))
    return total


def _of_one(name: str, make: Callable[[Node], Node], operand: str = "number") -> tuple[str, Function]:
    return name, Function(f"{name}({operand})", 1, 1, make)


FUNCTIONS: dict[str, Function] = {
    **dict(
        _of_one(op.name.lower(), partial(build.of_number, op)) for op in (Op.ABS, Op.FLOOR, Op.CEIL, Op.LN)
    ),
    "round": Function("round(number, places)", 1, 2, _round),
    "mod": Function("mod(number, divisor)", 2, 2, partial(build.arithmetic, Op.REMAINDER)),
    "power": Function("power(number, exponent)", 2, 2, _power),
    "sqrt": Function("sqrt(number)", 1, 1, lambda value: _power(value, literal(Decimal("0.5")))),
    "exp": Function("exp(number)", 1, 1, partial(_power, literal(_E))),
    "log10": Function(
        "log10(number)",
        1,
        1,
        lambda value: build.arithmetic(Op.DIVIDE, build.of_number(Op.LN, value), literal(_LN_10)),
    ),
    "least": Function("least(a, b, …)", 2, 6, partial(_extreme, "<")),
    "greatest": Function("greatest(a, b, …)", 2, 6, partial(_extreme, ">")),
    "coalesce": Function("coalesce(a, b, …)", 1, 50, build.coalesce),
    "nullif": Function(
        "nullif(a, b)", 2, 2, lambda a, b: build.case([(build.compare("=", a, b), build.NULL)], a)
    ),
    "if": Function("if(condition, a, b)", 2, 3, lambda test, a, b=build.NULL: build.case([(test, a)], b)),
    **dict(
        _of_one(op.name.lower(), partial(build.of_text, op), "text")
        for op in (Op.LOWER, Op.UPPER, Op.TRIM, Op.LENGTH)
    ),
    "concat": Function("concat(a, b, …)", 2, 50, _concat),
    "substring": Function("substring(text, start, length)", 2, 3, _substring),
    "left": Function("left(text, length)", 2, 2, lambda text, length: _substring(text, literal(1), length)),
    "right": Function("right(text, length)", 2, 2, _right),
    "replace": Function("replace(text, 'old', 'new')", 3, 3, _replace),
    **dict(_of_one(name, partial(_part, name), "date") for name in _PARTS),
    "dayname": Function("dayname(date)", 1, 1, partial(_named, "isodow", ENGLISH_WEEKDAYS)),
    "monthname": Function("monthname(date)", 1, 1, partial(_named, "month", ENGLISH_MONTHS)),
    "date": Function("date(date)", 1, 1, partial(build.period_start, "day")),
    "date_part": Function(
        "date_part('month', date)", 2, 2, lambda unit, value: _part(_word(unit, _PARTS), value)
    ),
    "date_trunc": Function(
        "date_trunc('month', date)", 2, 2, lambda unit, value: build.period_start(_word(unit, _GRAINS), value)
    ),
    "date_add": Function("date_add('month', count, date)", 3, 3, date_add),
    "date_diff": Function("date_diff('day', start, end)", 3, 3, date_diff),
}

AGGREGATES = {
    "sum": Aggregate.SUM,
    "avg": Aggregate.AVERAGE,
    "median": Aggregate.MEDIAN,
    "min": Aggregate.MIN,
    "max": Aggregate.MAX,
    "count": Aggregate.COUNT,
}
RANKINGS = ("row_number", "rank", "dense_rank")

SYNONYMS = {
    **_PART_NAMES,
    "ceiling": "ceil",
    "pow": "power",
    "log": "log10",
    "ifnull": "coalesce",
    "iif": "if",
    "substr": "substring",
    "len": "length",
    "char_length": "length",
    "datediff": "date_diff",
    "dateadd": "date_add",
    "average": "avg",
    "mean": "avg",
}
