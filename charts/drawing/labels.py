"""A cell as a chart shows it. Written here, so that no browser's zone or locale can change it."""

from datetime import datetime
from decimal import Decimal

from chartside.charts.shape import DATES
from chartside.charts.spec import TimeGrain
from chartside.core.months import ENGLISH_MONTHS
from chartside.sources.source import Cell, Column, ColumnType, Table

MISSING = "(missing)"


def category_label(cell: Cell, column: Column, grain: TimeGrain | None = None) -> str:
    """Different cells get different labels. Numbers are not grouped, as they may be years or codes."""
    if cell is None:
        return MISSING
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, str):
        if column.type in DATES:
            return _date_label(datetime.fromisoformat(cell), column, grain)
        return f'"{cell}"' if cell in ("", MISSING) else cell
    digits = f"{Decimal(str(cell)):f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def value_label(cell: Cell, column: Column) -> str:
    if cell is None or isinstance(cell, str | bool):
        return category_label(cell, column)
    if cell == int(cell):
        return f"{int(cell):,}"
    exact = f"{Decimal(str(cell)):,f}".rstrip("0")
    if len(exact.partition(".")[2]) in (3, 4):  # a rate or a weight, rather than an endless average
        return exact
    return f"{cell:,.2f}" if abs(float(cell)) >= 0.1 else f"{float(cell):.3g}"


def cut_short(table: Table) -> str:
    return f"Cut short: only the first {len(table.rows):,} rows are shown."


def _date_label(moment: datetime, column: Column, grain: TimeGrain | None) -> str:
    month = f"{ENGLISH_MONTHS[moment.month - 1][:3]} {moment.year}"
    if grain is TimeGrain.YEAR:
        return str(moment.year)
    if grain is TimeGrain.QUARTER:
        return f"Q{(moment.month + 2) // 3} {moment.year}"
    if grain is TimeGrain.MONTH:
        return month
    if column.type is ColumnType.DATE:
        return f"{moment.day} {month}"
    precision = "auto" if moment.second or moment.microsecond else "minutes"
    return f"{moment.day} {month} {moment.time().isoformat(precision)}"
