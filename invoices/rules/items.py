"""What was bought: the first names in the table of items."""

import math
import re

from chartside.invoices.fields import ITEMS_IN_SUMMARY, summary_of_items
from chartside.invoices.layout import Cell, Layout

from .figures import ITEM_HEADING, Figures
from .labels import Role, role_of

_SUBJECT = re.compile(
    r"(?:subject|re|objet|onderwerp|asunto|oggetto|betreff|predmet|fakturujeme vam(?: za)?) ?: ?(?=\w)"
)
_PRICE = re.compile(r"^\W{0,3}(?:(?!tva|vat|dph|ust|btw|iva)[a-z]{3} )?\d[\d .,'-]*(?:[%€£$]|[a-z]{2,3})?$")
_SUM_OF_ITEMS = re.compile(
    r"soucet\b|summe (?:der )?(?:positionen|artikel)|total (?:of |des )?(?:items|articles)"
)
_UNIT_PRICE = re.compile(r"cena(?: za m\.? ?j\.?)?$|unit price$|einzelpreis$|prix unitaire(?: ht)?$")
_WORD = re.compile("[a-z]{3}")
_TWO_AMOUNTS = re.compile(r"\d[.,]\d\d(?![.\d]).*\d[.,]\d\d(?![.\d])")
_MAY_BE_A_SUM = re.compile(
    "total|sum|gesamt|celk|betrag|brutto|netto|due|pai?[yd]|zahl|acompte|loh|hra[dz]|totaal|beta[al]|paga|impon|razem|zap[lł]"
)
_ITEMS_KEPT = ITEMS_IN_SUMMARY + 1
_LINES_PER_ITEM = 3


def without_inner_items(page_text: str) -> str:
    """Blanks the middle of each long list of items, which affects no field and is slow to read."""
    lines = page_text.split("\n")
    run: list[int] = []
    for index, line in enumerate(lines):
        if _MAY_BE_A_SUM.search(line.lower()) or (run and index - run[-1] > _LINES_PER_ITEM):
            run = []
        elif _TWO_AMOUNTS.search(line):
            run.append(index)
            if len(run) > 2 * _ITEMS_KEPT:
                for inner in range(run[-_ITEMS_KEPT - 2] + 1, run[-_ITEMS_KEPT - 1] + 1):
                    lines[inner] = " " * len(lines[inner])
    return "\n".join(lines)


def description(layout: Layout, figures: Figures) -> str | None:
    for cell in layout.cells:
        if ITEM_HEADING.match(cell.key) and len(layout.rows[cell.row]) > 1:
            # Of "Item" and "Description" side by side, the first holds codes.
            heading = [other for other in layout.rows[cell.row] if ITEM_HEADING.match(other.key)][-1]
            if names := _names_under(layout, heading, figures):
                return summary_of_items(names)
            break
    subjects = (cell.text[label.end() :] for cell in layout.cells if (label := _SUBJECT.match(cell.key)))
    return next(subjects, None) or summary_of_items(_names_without_heading(layout, figures))


def _names_without_heading(layout: Layout, figures: Figures) -> list[str]:
    """Where only the prices have headings, an item's name is the last text before them."""
    for heading, *others in layout.rows:
        if _UNIT_PRICE.match(heading.key) and not any(ITEM_HEADING.match(cell.key) for cell in others):
            names = []
            for row in layout.rows[heading.row + 1 : heading.row + 1 + _ITEMS_KEPT]:
                before = [cell for cell in row if cell.right < heading.left and not _PRICE.match(cell.key)]
                is_sum = any(figure.row == row[0].row for figure in figures.labelled)
                if not before or is_sum or row[0].row not in figures.rows_with_money:
                    break
                names.append(before[-1].text)
            return names
    return []


def _names_under(layout: Layout, heading: Cell, figures: Figures) -> list[str]:
    sums = figures.of(Role.NET, Role.TOTAL, Role.GROSS, Role.DUE, Role.VAT)
    end = min((figure.row for figure in sums if figure.row > heading.row), default=len(layout.rows))
    left = layout.rows[heading.row][heading.column - 1].right if heading.column else -math.inf
    right = next_heading.left if (next_heading := layout.right_of(heading)) else math.inf
    adjustments = {figure.row for figure in figures.of(Role.PAID, Role.DISCOUNT, Role.CHARGE, Role.ROUNDING)}
    names: list[str] = []
    for row in layout.rows[heading.row + 1 : end]:
        if len(set(names)) > ITEMS_IN_SUMMARY:
            break
        is_worded = len(row) > 2 and not any(re.search(r"\d", cell.key) for cell in row)
        if names and is_worded and row[0].page == heading.page:
            break  # The headings of another table.
        if _SUM_OF_ITEMS.match(row[0].key) or (
            len(row) == 2 and role_of(row[0].key) in (Role.GROSS, Role.TOTAL)
        ):
            break
        # An item's first line has its price; the lines that continue its name do not.
        prices = [cell for cell in row if cell.left >= heading.right and _PRICE.search(cell.key)]
        if len(prices) > (bool(names) and row[0].row in adjustments):
            in_column = [cell for cell in row if left < cell.right and cell.left < right]
            worded = [cell for cell in in_column if _WORD.search(cell.key) and not _PRICE.match(cell.key)]
            names += [cell.text for cell in [cell for cell in worded if cell.overlaps(heading)] or worded][:1]
    return names
