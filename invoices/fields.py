"""What is read from an invoice, and the checks that every way of reading shares."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum

from chartside.core.text import single_line

MAX_SUPPLIER_LENGTH = 200
MAX_NUMBER_LENGTH = 100
MAX_DESCRIPTION_LENGTH = 500
MAX_VAT_LINES = 20
ITEMS_IN_SUMMARY = 3
EARLIEST_YEAR, LATEST_YEAR = 1970, 2099

# Twelve digits and four decimals hold any real amount; trailing zeros are only a writer's habit.
_DECIMAL = re.compile(r"[-+]?(?=\.?\d)0*\d{0,12}(?:\.\d{0,4}0*)?", re.ASCII)


class ReadMethod(StrEnum):
    XML = "XML"
    MODEL = "MODEL"
    RULES = "RULES"


@dataclass(frozen=True, slots=True)
class VatLine:
    """What was charged at one rate, which is in percent."""

    rate: Decimal
    net: Decimal | None
    vat: Decimal | None


@dataclass(frozen=True, slots=True)
class InvoiceFields:
    """A field that could not be read is None. `vat_rate` is also None when there are several."""

    supplier: str | None = None
    number: str | None = None
    gross_amount: Decimal | None = None
    currency: str | None = None
    vat_rate: Decimal | None = None
    vat_breakdown: tuple[VatLine, ...] = ()
    issue_date: date | None = None
    due_date: date | None = None
    description: str | None = None
    sign_in_doubt: bool = False  # A credit note that may reverse a credit instead of giving one.


def checked_fields(
    *,
    supplier: str | None,
    number: str | None,
    total: Decimal | None,
    is_negative: bool,
    sign_in_doubt: bool,
    currency: str | None,
    vat_lines: Iterable[VatLine],
    issue_date: date | None,
    due_date: date | None,
    description: str | None,
) -> InvoiceFields:
    """Keeps what can be stored. The total and its VAT get the sign of `is_negative`, however they were written."""
    sign = -1 if is_negative else 1
    total = total and sign * abs(total)
    breakdown = _one_line_per_rate(vat_lines)
    if sign * sum(line.net or line.vat or 0 for line in breakdown) < 0 and (total or is_negative):
        breakdown = tuple(
            VatLine(line.rate, line.net and -line.net, line.vat and -line.vat) for line in breakdown
        )
    currency = (currency or "").strip().upper()
    number = single_line(number, MAX_NUMBER_LENGTH + 1)
    return InvoiceFields(
        supplier=single_line(supplier, MAX_SUPPLIER_LENGTH),
        # Dropped if too long, because a shortened number could match another invoice.
        number=number if number and len(number) <= MAX_NUMBER_LENGTH else None,
        gross_amount=total,
        currency=currency if re.fullmatch("[A-Z]{3}", currency) else None,
        vat_rate=breakdown[0].rate if len(breakdown) == 1 else None,
        vat_breakdown=breakdown,
        issue_date=_plausible(issue_date),
        due_date=_plausible(due_date),
        description=single_line(description, MAX_DESCRIPTION_LENGTH),
        sign_in_doubt=sign_in_doubt and bool(total),
    )


def plain_decimal(text: str | None) -> Decimal | None:
    """A number written as machines write it: a point, and no grouping or exponent."""
    text = (text or "").strip()
    if len(text) > 40 or not _DECIMAL.fullmatch(text):
        return None
    return Decimal(text) + 0  # Adding drops the sign of a negative zero.


def iso_date(text: str | None) -> date | None:
    """YYYY-MM-DD or YYYYMMDD, whatever time or zone follows."""
    match = re.match(r"\s*(\d{4}-\d\d-\d\d|\d{8})(?!\d)", text or "")
    try:
        return date.fromisoformat(match[1]) if match else None
    except ValueError:
        return None


def summary_of_items(names: Iterable[str | None]) -> str | None:
    distinct = list(dict.fromkeys(name for name in names if name))
    return "; ".join(distinct[:ITEMS_IN_SUMMARY] + ["…"] * (len(distinct) > ITEMS_IN_SUMMARY)) or None


def _plausible(day: date | None) -> date | None:
    return day if day and EARLIEST_YEAR <= day.year <= LATEST_YEAR else None


def _one_line_per_rate(lines: Iterable[VatLine]) -> tuple[VatLine, ...]:
    by_rate: dict[Decimal, list[VatLine]] = {}
    for line in lines:
        # Forms list every legal rate, with zeros beside the unused ones.
        if line.net != 0 or line.vat:
            by_rate.setdefault(line.rate, []).append(line)
    if len(by_rate) > MAX_VAT_LINES or not all(0 <= rate <= 100 for rate in by_rate):
        return ()
    return tuple(
        VatLine(rate, _sum([line.net for line in same]), _sum([line.vat for line in same]))
        for rate, same in sorted(by_rate.items())
    )


def _sum(amounts: list[Decimal | None]) -> Decimal | None:
    known = [amount for amount in amounts if amount is not None]
    return plain_decimal(f"{sum(known):f}") if len(known) == len(amounts) else None
