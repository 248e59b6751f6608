"""A chart's numbers computed in plain Python, sharing no code with the SQL compiler."""

import math
import operator
import re
import statistics
import unicodedata
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

AGGREGATES = {
    "SUM": sum,
    "AVERAGE": statistics.mean,
    "MEDIAN": statistics.median,
    "MIN": min,
    "MAX": max,
    "COUNT": len,
    "COUNT_DISTINCT": lambda values: len(set(values)),
}
COMPARISONS = {"GT": operator.gt, "GTE": operator.ge, "LT": operator.lt, "LTE": operator.le}


def plain(value, zone):
    if isinstance(value, datetime):
        return value.astimezone(zone).replace(tzinfo=None, fold=0) if value.tzinfo else value
    if isinstance(value, float | Decimal | int) and not isinstance(value, bool):
        return Fraction(str(value)) if math.isfinite(value) else None
    return value


def day_of(value):
    return date(value.year, value.month, value.day)


def bucket(value, grain):
    if value is None or grain is None:
        return value
    if grain == "HOUR":
        return datetime(value.year, value.month, value.day, value.hour)
    return {
        "DAY": day_of(value),
        "WEEK": date.fromisocalendar(*value.isocalendar()[:2], 1),
        "MONTH": date(value.year, value.month, 1),
        "QUARTER": date(value.year, max(month for month in (1, 4, 7, 10) if month <= value.month), 1),
        "YEAR": date(value.year, 1, 1),
    }[grain]


def period_number(value, unit):
    months = value.year * 12 + value.month - 1
    days = value.toordinal() - 1  # day 0 is a Monday
    return {"DAY": days, "WEEK": days // 7, "MONTH": months, "QUARTER": months // 3, "YEAR": value.year}[unit]


def in_relative_period(rule, value, now):
    count, unit = int(rule.values[0]) if len(rule.values) == 2 else 0, rule.values[-1]
    behind = period_number(now, unit) - period_number(value, unit)
    if rule.operator == "CURRENT":
        return behind == 0
    if rule.operator == "PREVIOUS":
        return 1 <= behind <= count
    start = tomorrow = day_of(now) + timedelta(days=1)
    if unit in ("DAY", "WEEK"):
        start -= timedelta(days=count * (7 if unit == "WEEK" else 1))
    else:
        month = period_number(tomorrow, "MONTH") - count * {"MONTH": 1, "QUARTER": 3, "YEAR": 12}[unit]
        while period_number(start, "MONTH") > month or start.day > tomorrow.day:
            start -= timedelta(days=1)
    return start <= day_of(value) < tomorrow


def comparable(stored, text, zone):
    """A cell and a filter's value, as two things of one kind."""
    value = plain(stored, zone)
    if isinstance(value, date):
        if len(text) <= 10:
            return value.isoformat()[: len(text)], text
        if text.endswith("Z") and stored.tzinfo:
            return stored.astimezone(UTC), datetime.fromisoformat(text)
        return value, plain(datetime.fromisoformat(text), zone)
    if isinstance(value, bool):
        return value, text == "true"
    return value, text if isinstance(value, str) else Fraction(text)


def passes(rule, stored, zone, now):
    value = plain(stored, zone)
    if value is None:
        return rule.operator == "NOT_IN"
    if rule.operator in ("LAST", "CURRENT", "PREVIOUS"):
        return in_relative_period(rule, value, plain(now, zone))
    pairs = [comparable(stored, text, zone) for text in rule.values]
    if rule.operator in ("IN", "NOT_IN"):
        return any(left == right for left, right in pairs) == (rule.operator == "IN")
    if rule.operator == "CONTAINS":
        return any(part.lower() in whole.lower() for whole, part in pairs)
    if rule.operator == "BETWEEN":
        return operator.ge(*pairs[0]) and operator.le(*pairs[1])
    return COMPARISONS[rule.operator](*pairs[0])


def measured(measure, rows):
    values = rows if measure.column is None else [row[measure.column] for row in rows]
    values = [value for value in values if value is not None]
    if not values and "COUNT" not in (measure.aggregate or ""):
        return None
    return AGGREGATES[measure.aggregate or "SUM"](values)


def as_people_sort(value):
    if not isinstance(value, str):
        return value
    letters = unicodedata.normalize("NFD", value.lower()).encode("ascii", "ignore").decode()
    return re.sub(r"[0-9]+", lambda digits: "\0" + digits[0].zfill(40), letters), value


def ordered(items, key, descending=False, spelled=as_people_sort):
    """A stable sort that leaves missing values last, either way."""
    known = [item for item in items if key(item) is not None]
    known.sort(key=lambda item: spelled(key(item)), reverse=descending)
    return known + [item for item in items if key(item) is None]


def reference(spec, stored_rows, zone, now, text_columns):
    x, series, limit, sort = spec.x, spec.series, spec.limit, spec.sort
    if spec.type == "KPI":
        x = series = limit = None
    if spec.type in ("PIE", "DOUGHNUT"):
        series = None
    sort = sort or ("VALUE_DESCENDING" if limit and x in text_columns else "X_ASCENDING")

    rows = []
    for stored in stored_rows:
        if all(passes(rule, stored[rule.column], zone, now) for rule in spec.filters):
            names = {x, series, *(measure.column for measure in spec.measures)} - {None}
            row = {name: plain(stored[name], zone) for name in names}
            rows.append({**row, "x": bucket(row.get(x), spec.time_grain), "series": row.get(series)})

    if spec.measures[0].aggregate is None:
        marks = [[row] for row in rows]
    elif x is None:
        return [[measured(measure, rows) for measure in spec.measures]]
    else:
        groups = {}
        for row in rows:
            groups.setdefault((row["x"], row["series"]), []).append(row)
        marks = list(groups.values())

    marks = ordered(marks, lambda mark: mark[0]["series"])
    if sort.startswith("VALUE"):
        marks = ordered(marks, lambda mark: mark[0]["x"], spelled=lambda value: value)
    else:
        marks = ordered(marks, lambda mark: mark[0]["x"], sort == "X_DESCENDING")
    if sort.startswith("VALUE") and series:
        by_x = {}
        for row in rows:
            by_x.setdefault(row["x"], []).append(row)
        totals = {key: measured(spec.measures[0], some) for key, some in by_x.items()}
        marks = ordered(marks, lambda mark: totals[mark[0]["x"]], sort == "VALUE_DESCENDING")
    elif sort.startswith("VALUE"):
        marks = ordered(marks, lambda mark: measured(spec.measures[0], mark), sort == "VALUE_DESCENDING")
    if series:
        kept = set(list(dict.fromkeys(mark[0]["x"] for mark in marks))[:limit])
        marks = [mark for mark in marks if mark[0]["x"] in kept]
    else:
        marks = marks[:limit]
    keys = ["x"] * (x is not None) + ["series"] * (series is not None)
    return [
        [*(mark[0][key] for key in keys), *(measured(each, mark) for each in spec.measures)] for mark in marks
    ]
