"""The issue and due dates. A date whose day and month could be swapped needs evidence of their order."""

import re
from datetime import date

from chartside.core.folding import fold
from chartside.core.months import MONTH_ABBREVIATIONS, month_numbers
from chartside.invoices.layout import Cell, Layout

from .language import is_english

_MONTH_NAMES = month_numbers("en", "de", "fr", "cs", "nl", "es", "it", "pl") | MONTH_ABBREVIATIONS
_MONTHS = {fold(name): number for name, number in _MONTH_NAMES.items()}
_MONTH = "|".join(_MONTHS)
DATE = re.compile(
    rf"""(?<![\w/.-])(?:
      (?P<year>\d{{4}})(?P<dash>[-/.])(?P<month>\d\d?)(?P=dash)(?P<day>\d\d?)
    | (?P<first>\d\d?)(?P<mark>[-/.])\ ?(?P<second>\d\d?)(?P=mark)\ ?(?P<last>\d{{4}}|\d\d)
    | (?P<nth>\d\d?)(?:st|nd|rd|th|er|\.)?[ -]?(?:of\ |de\ )?(?P<name>{_MONTH})[.,]?[ -](?:del?\ )?
      (?P<of>\d{{4}}|\d\d(?![:,]))
    | (?=[a-z]+\.?\ \d)(?P<us_name>{_MONTH})\.?\ (?P<us_nth>\d\d?)(?:st|nd|rd|th)?(?:\ ?,)?\ (?P<us_of>\d{{4}})
    )(?![\d/]|[.-]\d)""",
    re.VERBOSE | re.ASCII,
)
_MAY_HOLD_DATE = re.compile(r"\d[-/.] ?\d\d?[-/.] ?\d|[ -](?:19|20)\d\d\b|[a-z][ -]\d\d\b")
_END = r"(?: ?/ ?[a-z ]{1,25})?[ :.,]*(?:\([^)]*\))?[ :]*$"
_DUE = re.compile(
    r"\b(?:due(?: date| on| by)?|date due|payment deadline"
    r"|(?:pay|payable|payment|paid|remit)\b.{0,40}\b(?:by|until|before|later than)"
    r"|fallig(?:keit|keitsdatum|keitstag| am| bis| zum)?|zahlungsziel(?:: \d+ tage \()?|zahlungstermin"
    r"|(?:zahl|uberweis|begleich)\w*.{0,90}\bbis(?: spatestens)?(?: zum)?|splatnosti?(?: do| dne)?"
    r"|splatn[aeo](?: do| dne)?|(?:uhrad|zaplat)\w+.{0,40} do|echeance(?: le| au)?|date limite(?: de \w+)?"
    r"|(?:regler|payer|payable|reglement|paiement)\b(?: le|.{0,40}(?:avant le|plus tard le|jusqu'au))"
    r"|verval(?:datum|dag)|uiterste betaaldatum|(?:betal|voldoen|over te maken)\w*.{0,60}\b(?:voor"
    r"|uiterlijk(?: op)?)"
    r"|vencimiento|vence(?: el)?|fecha limite(?: de pago)?|pagar antes del?|scadenz[ae](?: pagamento)?"
    r"|(?:pagare|pagamento)\b.{0,40}entro(?: il)?|termin (?:platnosci|zaplaty)|platne do)" + _END
)
_DUE_AFTER = re.compile(r" (?:ohne abzug|(?:rein )?netto\b|fallig|zu zahlen|zahlbar)")
_ISSUED = re.compile(
    r"\b(?:(?:invoice|issue|document|credit note|credit|billing|bill|receipt) date|date of (?:issue|invoice)"
    r"|(?:date )?issued(?: on| at)?|(?:rechnungs|ausstellungs|beleg|gutschrifts?)-?datum|ausgestellt am"
    r"|vystaveni(?: dokladu| faktury)?|vystaven[oa]?(?: dne)?|d'emission|emise? le|etablie? le"
    r"|date (?:de (?:la |l')?|d')?(?:facture|facturation|avoir)|invoice ?/ ?tax(?: point)? date"
    r"|factuurdatum|fecha (?:de )?(?:la )?(?:emision|expedicion|factura)|data (?:di )?(?:emissione"
    r"|fattura|documento)"
    r"|wystawienia(?: faktury)?|wystawiono(?: dnia)?)" + _END
)
_DATED = re.compile(r"(?:^|[|·•,/-] )(?:date|datum|dated|dne|le|du(?= ?:)|fecha|data)" + _END)
_TITLE_DATED = re.compile(
    r"^(?:your |ihre |votre )?"
    r"(?:[a-z]{0,12}rechnung|gutschrift|invoice|credit note|facture|avoir|faktura|dobropis|n ?°|nr|no"
    r"|factuur|creditnota|factura|fattura|nota d[ei] credito|n)\b"
    r"(?!.*(?:bestell|order|commande|ordine|pedido|liefer|\bzu[rm]?\b|\bsur\b|\bfor\b|origin))"
    r".*\d.* (?:vom|du|dated|of|ze dne|van|del?|z dnia) $"
)
# Weaker labels, used if no other date is labelled: a place, as in a letter, or the British "tax point".
_PLACE_DATED = re.compile(
    r"^(?:[a-z][a-z .-]{2,30},(?: (?:den|am|le|dne|a|dnia))?|(?:fait a|ve?) [a-z .-]{2,30} (?:le|dne)) $"
    r"|^tax (?:point(?: date)?|date)" + _END
)
_EARLY_PAYMENT = re.compile("skonto|discount|escompte|sleva|korting|descuento|sconto")
_TERM_DAYS = re.compile(r"\bnet (\d{1,3})\b|\b(\d{1,3}) days\b")


def issue_and_due_dates(layout: Layout) -> tuple[date | None, date | None]:
    found = [
        (cell, match)
        for cell in layout.cells
        if _MAY_HOLD_DATE.search(cell.key)
        for match in DATE.finditer(cell.key)
    ]
    by_label: dict[re.Pattern[str], re.Match[str]] = {}
    for cell, match in found:
        if label := _label_of(layout, cell, match):
            by_label.setdefault(label, match)
    issued = next((by_label[k] for k in (_ISSUED, _TITLE_DATED, _DATED, _PLACE_DATED) if k in by_label), None)
    if not issued:
        alone = [match for cell, match in found if _stands_alone(layout, cell, match)]
        issued = alone[0] if len(alone) == 1 else None
    due = by_label.get(_DUE)
    readings = [
        (issued and _date(issued, day_first), due and _date(due, day_first))
        for day_first in _possible_orders(layout, [match for _, match in found])
    ]
    if len(set(readings)) > 1:
        terms = {int(net or days) for net, days in _TERM_DAYS.findall(layout.key)}
        readings = [(a, b) for a, b in readings if a and b and (b - a).days in terms] or readings
    (issue_date, due_date), (other_issue, other_due) = readings[0], readings[-1]
    return issue_date if issue_date == other_issue else None, due_date if due_date == other_due else None


def _label_of(layout: Layout, cell: Cell, match: re.Match[str]) -> re.Pattern[str] | None:
    if _DUE_AFTER.match(cell.key, match.end()):
        return _DUE
    before = cell.key[max(match.start() - 150, 0) : match.start()]
    left = layout.rows[cell.row][cell.column - 1].key[-150:] if cell.column else ""
    row = " ".join([other.key for other in layout.rows[cell.row][: cell.column]])[-100:] + f" {before}"
    if re.search("[a-z]", before):
        labels = [before, row]
    else:
        above = layout.above(cell)
        # A label to the left, such as "Delivered:", takes priority over one above.
        owned = left.endswith(":") or (above and re.fullmatch(r"\D+", left) and DATE.search(above.key))
        labels = [left, above.key[-150:] if above and not owned else "", row]
    for label in labels:
        for pattern in (_DUE, _ISSUED, _TITLE_DATED, _DATED, _PLACE_DATED):
            if found := pattern.search(label):
                if pattern is _DUE and _EARLY_PAYMENT.search(
                    found[0] + re.split(r"[,;]|\. ", cell.key[match.end() :])[0][:25]
                ):
                    return None
                if pattern is _DATED and label is not before and _heads_a_list(layout, cell):
                    return None
                return pattern
    return None


def _stands_alone(layout: Layout, cell: Cell, match: re.Match[str]) -> bool:
    """Whether it looks like a letter's date: no label above it, and at most the title beside it."""
    others = [other for other in layout.rows[cell.row] if other is not cell]
    above = layout.above(cell)
    is_labelled = above and cell.y - above.y < 2 * cell.height and not re.search(r"\d|@", above.key)
    beside_title = all(_TITLE_DATED.match(f"{other.key} vom ") for other in others)
    return cell.page == 0 and match[0] == cell.key and beside_title and not is_labelled


def _heads_a_list(layout: Layout, cell: Cell) -> bool:
    """Whether this "Date" heads a column of items or payments, and so is not the invoice's date."""
    above = layout.above(cell)
    if not above or not _DATED.search(above.key):
        return False
    headings = " ".join(other.key for other in layout.rows[above.row])
    lists_payments = re.search("payment|reglement", headings) and re.search("amount|montant", headings)
    return bool(
        lists_payments
        or re.search(
            "descr|design|schrijving|concepto|nazwa|beschr|bezeich|leistung|popis|item|qty|hours", headings
        )
    )


def _possible_orders(layout: Layout, matches: list[re.Match[str]]) -> list[bool]:
    """True for day first, False for month first."""
    numeric = [match for match in matches if match["first"] and match["mark"] != "."]
    orders = [order for order in (True, False) if all(_date(match, order) for match in numeric)]
    if numeric and len(orders) != 1 and is_english(layout) is False:
        return [True]
    return orders or [True, False]


def _date(match: re.Match[str], day_first: bool) -> date | None:
    if match["year"]:
        year, month, day = int(match["year"]), int(match["month"]), int(match["day"])
    elif match["first"]:
        year, month, day = int(match["last"]), int(match["second"]), int(match["first"])
        if not day_first and match["mark"] != ".":
            month, day = day, month
    else:
        year, day = int(match["of"] or match["us_of"]), int(match["nth"] or match["us_nth"])
        month = _MONTHS[match["name"] or match["us_name"]]
    try:
        return date(year + 2000 if year < 100 else year, month, day)
    except ValueError:
        return None
