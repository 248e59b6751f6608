"""Finds the amounts on a page, and the label of each."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import takewhile

from chartside.invoices.layout import Cell, Layout

from .labels import Role, role_of
from .money import CURRENCIES, Number, currencies_in, decimal_mark, numbers_in

_MAY_HOLD_MONEY = re.compile(r"\d[.,](?:\d\d(?![.\d])|-)|[%€£$₹]|\d ?[a-z]{2,3}$|^[a-z]{3} ?\d|^[-\d .,']+$")
_EXCHANGE = re.compile(r"exchange rate|kurs\b|kurze?m?\b|taux de change|koers|tipo de cambio|tasso di cambio")
_VAT_IS_EXTRA = re.compile(
    r"(?:plus|zzgl|zuzuglich)[a-z. ]{1,25}(?:vat|mwst|ust|steuer)\b|tva en sus|\+ ?iva\b|iva (?:no incluido|esclusa)"
)
_NO_VAT = re.compile(
    r"tva non applicable|neplatce dph|ne(?:jsem|jsme|ni) platce?[im]? dph|kleinunternehmer|§ ?19 (?:abs\. 1 )?ustg"
    r"|not (?:vat.registered|registered for vat)"
    r"|btw verlegd|vrijgesteld van btw|kleineondernemersregeling|exent[ao] de iva|regime forfett?ario"
    r"|zwolnion\w+ z vat"
)
_RATE_HEADING = re.compile(r"^\D*%\D*$|\b(?:rate|taux|sazba|satz|tarief|tipo|aliquota|stawka)\b\D*$")
_TOTAL_WITH_ITS_VAT = re.compile(r"(?:total|gesamt|celkem)[a-z ]*\((?:includes|enthalt|davon|dont|z toho)")
_WORDS = re.compile(r"[a-z]\.?[a-z]")
_INCLUDED = re.compile(r"in[ck]l|of which|enthalt|davon|darin|dont|z toho|vcetne|waarvan|di cui|w tym")
_BEFORE_BASE = {"on", "of", "at", "auf", "aus", "von", "sur", "ze", "ze zakladu", "over", "sobre", "su", "od"}
ITEM_HEADING = re.compile(
    r"(?:item |product |service )?(?:description|details?|items?|products?|services?|particulars|activity"
    r"|work|(?:artikel|leistungs)?(?:beschreibung|bezeichnung)|leistung(?:en)?|artikel|produkt|popis|oznaceni|nazev"
    r"|polozk[ay]|zbozi|sluzb[ay]|text|designation|libelle|prestations?|produits?|articles?"
    r"|(?:om|be)schrijving|concepto|descripcion|articulo|producto|descrizione|articolo|prodotto|nazwa|opis)"
    r"(?: (?!subtotal|total|price|no$|code)[a-z/& ]{1,25})?$"
)


@dataclass(frozen=True, slots=True)
class Figure:
    role: Role
    value: Decimal
    currency: str | None
    row: int
    rate: Decimal | None = None
    is_included: bool = False  # VAT that says it is already part of the total.


@dataclass(slots=True)
class Phrase:
    """A label and the numbers that follow it in its row."""

    row: int
    label: str = ""
    numbers: list[tuple[Number, Cell]] = field(default_factory=list)


@dataclass(slots=True)
class Figures:
    labelled: list[Figure]
    phrases: list[Phrase]
    rows_with_money: set[int]
    has_two_currencies: bool
    text: str

    @property
    def says_vat_is_extra(self) -> bool:
        return bool(_VAT_IS_EXTRA.search(self.text))

    @property
    def says_no_vat_is_charged(self) -> bool:
        return bool(_NO_VAT.search(self.text))

    def of(self, *roles: Role) -> list[Figure]:
        return [figure for figure in self.labelled if figure.role in roles]


def read_figures(layout: Layout) -> Figures:
    mark = decimal_mark(layout)
    phrases = [phrase for row in layout.rows for phrase in _phrases(row, mark)]
    with_money = {phrase.row for phrase in phrases if any(number.is_money for number, _ in phrase.numbers)}
    labelled = []
    for phrase in phrases:
        if phrase.row in with_money or len(layout.rows[phrase.row]) == 2:
            labelled += _beside_label(phrase) or _under_labels(layout, phrase, with_money)
    has_two_currencies = len(currencies_in(layout.key) - {"$"}) > 1 or bool(_EXCHANGE.search(layout.key))
    return Figures(labelled, phrases, with_money, has_two_currencies, layout.key)


def _phrases(row: list[Cell], mark: str | None) -> list[Phrase]:
    if not any(_MAY_HOLD_MONEY.search(cell.key) for cell in row):
        return []
    phrases = [Phrase(row[0].row)]
    for cell in row:
        position, starts_cell = 0, True
        for number in [*numbers_in(cell.key, mark), None]:
            # A bare number among words belongs to them: "Invoice 12", "within 14 days".
            if number and not (number.is_money or number.is_percent or _ends_label(cell.key, number)):
                continue
            words = cell.key[position : number.start if number else None]
            last = phrases[-1]
            if words.strip(" :()") in CURRENCIES:
                last.label += f" {words}"
            elif _WORDS.search(words):
                if starts_cell or any(not earlier.is_percent for earlier, _ in last.numbers):
                    only_rate = last.numbers and not last.label and last.numbers[-1][0].is_percent
                    phrases.append(Phrase(cell.row, words, last.numbers[-1:] if only_rate else []))
                else:
                    last.label += f" {words}"
                starts_cell = False
            if number:
                phrases[-1].numbers.append((number, cell))
                position = number.end
    return [phrase for phrase in _with_bases_rejoined(phrases) if phrase.numbers]


def _ends_label(key: str, number: Number) -> bool:
    return number.end == len(key) and (number.start == 0 or key[: number.start].endswith(": "))


def _with_bases_rejoined(phrases: list[Phrase]) -> list[Phrase]:
    """Keep "VAT 20% | on 100.00 | 20.00" together, though a word stands between its numbers."""
    joined = phrases[:1]
    for phrase in phrases[1:]:
        if phrase.label.strip(" :()") in _BEFORE_BASE:
            joined[-1].numbers += phrase.numbers
        else:
            joined.append(phrase)
    return joined


def _beside_label(phrase: Phrase) -> list[Figure]:
    role = role_of(phrase.label)
    if role is None or any(number.is_finer_than_cents for number, _ in phrase.numbers[-1:]):
        return []
    rate = next((number.value for number, _ in phrase.numbers if number.is_percent), None)
    amounts = [number for number, _ in phrase.numbers if number.is_money]
    if not amounts and role in (Role.GROSS, Role.DUE):
        amounts = [number for number, _ in phrase.numbers if not number.is_percent]
    named = _one_currency(phrase.label)

    def figure(role: Role, number: Number) -> Figure:
        return Figure(
            role,
            number.value,
            number.currency or named,
            phrase.row,
            rate,
            bool(_INCLUDED.search(phrase.label)),
        )

    if role is Role.VAT and len(amounts) == 2 and _TOTAL_WITH_ITS_VAT.match(phrase.label):
        return list(map(figure, (Role.VAT, Role.GROSS), amounts))
    if role not in (Role.GROSS, Role.TOTAL, Role.DUE):
        return [figure(role, number) for number in amounts[-1:]]
    if len(amounts) >= 3 and amounts[-3].value + amounts[-2].value == amounts[-1].value:
        return list(map(figure, (Role.NET, Role.VAT, Role.TOTAL), amounts[-3:]))
    return [figure(role, number) for number in amounts]


def _under_labels(layout: Layout, phrase: Phrase, rows_with_money: set[int]) -> list[Figure]:
    """Amounts that stand alone under a label, unlike those in a column of items."""
    figures = []
    for number, cell in phrase.numbers:
        if not number.is_money or number.is_finer_than_cents or number.end - number.start < len(cell.key):
            continue
        label = layout.above(cell)
        if not label or label.row in rows_with_money or not (role := role_of(label.key)):
            continue
        if _RATE_HEADING.search(label.key):
            continue
        under = layout.below(cell)
        in_column = under and under.row in rows_with_money and not role_of(under.key) and under.key[0] <= "9"
        if not in_column and not _heads_items(layout, label, rows_with_money):
            rate = next((found.value for found in numbers_in(label.key, None) if found.is_percent), None)
            figures.append(
                Figure(role, number.value, number.currency or _one_currency(label.key), cell.row, rate)
            )
    return figures


def _heads_items(layout: Layout, label: Cell, rows_with_money: set[int]) -> bool:
    """A table's headings may take up to three lines."""
    rows = takewhile(lambda row: row >= 0 and row not in rows_with_money, range(label.row, label.row - 3, -1))
    return any(ITEM_HEADING.match(cell.key) for row in rows for cell in layout.rows[row])


def _one_currency(label: str) -> str | None:
    named = currencies_in(label)
    return named.pop() if len(named) == 1 else None
