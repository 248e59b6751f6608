"""The supplier: the name under its label or, on a letterhead, the name with the most evidence."""

import re
from collections import Counter

from chartside.invoices.layout import Cell, Layout

from .figures import Figures
from .labels import Role

_LABEL_END = r"(?: ?/ ?[a-z]+)?(?: details)?(?: ?: ?|$)"
_SUPPLIER = re.compile(
    r"(?:supplier|seller|vendor|from|bill(?:ed)? from|sold by|issued by|verkaufer|lieferant|rechnungssteller"
    r"|leistungserbringer|absender|von|dodavatel|prodavajici|poskytovatel|zhotovitel|fournisseur|vendeur"
    r"|leverancier|van|afzender|emisor|proveedor|fornitore|cedente|mittente|sprzedawca|wystawca"
    rf"|emetteur|prestataire|de){_LABEL_END}|(?:sold by|issued by|verkauft von|vendu par) "
)
_CUSTOMER = re.compile(
    r"(?:(?:bill|billed|invoice|invoiced|ship|sold|deliver|issued|credit) to|to|for|customer|client|buyer"
    r"|recipient|(?:billing|delivery|shipping|invoice) address|kaufer|kunde|an|rechnung an"
    r"|(?:rechnungs|leistungs)?empfanger|(?:rechnungs|liefer)(?:adresse|anschrift)|odberatel|kupujici"
    r"|objednatel|prijemce|zakaznik|destinataire|acheteur|facturee? a|facturer a|adresse(?: de \w+|e? a)"
    r"|aan|klant|factuuradres|afleveradres|(?:datos del )?cliente|receptor|destinatario|cessionario|committente"
    r"|intestatario|spett(?:\.le|abile)|nabywca|odbiorca"
    rf"|a l'attention de|doit){_LABEL_END}|(?:firma|herrn?|frau)$|spett\.le "
)
_NAME_LABEL = re.compile(
    r"(?:name|company|firma|nazev|jmeno|nom|societe|raison sociale|naam|nombre|razon social"
    r"|denominazione|ragione sociale|nazwa) ?: ?"
)
_LEGAL_FORM = re.compile(
    r" (?:Ltd|LTD|Limited|LIMITED|LLC|LLP|PLC|plc|[Ii]nc|INC|Corp|Corporation|g?GmbH|GMBH|AG|KG|OHG|GbR|UG"
    r"|SE|e\. ?[KV]|[sS]\. ?[rR]\. ?[oO]|a\. ?s|v\.o\.s|k\.s|z\.s|SARL|S\.A\.R\.L|S\.?[aà] ?r\.?l|SASU?"
    r"|S\.A\.S|SA|S\.A|SP?RL|EURL|SNC|B\.?V|N\.?V|V\.?O\.?F|S\.?L\.?U?|S\.[rR]\.[lL]|Srl|S\.?p\.?A|S\.n\.c|S\.a\.s"
    r"|[sS]p\. z o\. ?o|[sS]p\. [jk])\b\.?(?: & Co\.? KG| \(haftungsbeschränkt\))?"
    r"|^(?:SARL|SASU?|EURL) "
)
_SEPARATOR = re.compile(r" [-–—·•●|/] |, (?![sa]\. ?[rs]\.|spol\.|Inc\b|LLC\b|Ltd\b)")
_AFTER_NAME = re.compile(r" (?:registered|is |au capital|sitz|zapsan|company n)")
_PAYEE = re.compile(
    r".{0,40}(?:payable to|account name|account holder|kontoinhaber|titulaire|t\.n\.v\.|ten name van"
    r"|titular|intestato a|a l'ordre de):? "
)
_POSTCODE = re.compile(r"\b(?:\d{4,5}|\d{3} \d\d|[a-z]{1,2}\d[a-z\d]? \d[a-z]{2})\b")
_DOMAIN = re.compile(r"(?:@|www\.|://)(?:www\.)?([a-z\d-]+)\.")
_REGISTRATION = re.compile(
    r"(?:siret|siren|rcs|vat reg|company n|abn|steuer-?n|kvk|[cn]if\b|p\. ?iva|nip\b|tel|phone|www)"
)
_BANK = re.compile(r"bank|banque|banc[ao]|sparkasse|sporitelna")
_NOT_A_NAME = re.compile(
    r"[:@%]|www\.|^\W*\d+\W|\d{3}|\d$|^\W*$|\b(?:invoice|credit (?:note|memo)|receipt|\w*rechnung\w*"
    r"|gutschrift|faktura|doklad|dobropis|facture|avoir|page|seite|strana|original|copy|kopie|paid|date"
    r"|datum|total|iban|bic|tel|phone|thank|bill|your|ihre|votre|factuur\w*|creditnota|factura|fattura"
    r"|nota d[ei] credito|fecha|pagina|strona)\b"
)


def supplier_name(layout: Layout, figures: Figures) -> str | None:
    cells = next((page for page in layout.pages if page), [])
    for cell in cells:
        if (label := _SUPPLIER.match(cell.key)) and (name := _name_after(layout, cell, label.end())):
            return name
    sums = figures.of(Role.GROSS, Role.TOTAL, Role.DUE)
    # Search down to the first sum. Skip the page's first amount, which may be a headline above the names.
    first = min(figures.rows_with_money, default=0)
    return _letterhead(layout, cells, next((f.row for f in sums if f.row > first), len(layout.rows)))


def names_customer(cell: Cell) -> bool:
    return bool(_CUSTOMER.match(cell.key))


def _name_after(layout: Layout, label: Cell, position: int) -> str | None:
    if position < len(label.key):
        return _name_in(label, position)
    right = layout.right_of(label)
    block = list(layout.block_below(label, 4))
    for cell in block:
        if named := _NAME_LABEL.match(cell.key):
            beside = layout.right_of(cell)
            return _name_in(cell, named.end()) or (_name_in(beside) if beside else None)
    # A name beside the label is the supplier's only if it is not the head of the next column.
    if (
        right
        and not _CUSTOMER.match(right.key)
        and (not block or right.left - label.right < 8 * label.height)
    ):
        block.insert(0, right)
    return next((name for cell in block[:2] if (name := _name_in(cell))), None)


def _name_in(cell: Cell, start: int = 0) -> str | None:
    """The name that starts here, without the address that may follow it."""
    separator = _SEPARATOR.search(cell.text, start)
    end = separator.start() if separator else len(cell.text)
    if (form := _LEGAL_FORM.search(cell.text, start, end)) and _AFTER_NAME.match(cell.key, form.end()):
        end = form.end() - (form[0].count(".") == 1 and form[0][1:-1] not in ("Inc", "inc", "Corp"))
    name, key = cell.text[start:end].rstrip(" ,"), cell.key[start:end]
    if not 1 < len(name) <= 80 or _CUSTOMER.match(key) or _SUPPLIER.match(key):
        return None
    if ":" not in name and (form := _LEGAL_FORM.search(name)) and form.end() == len(name):
        return name
    return None if _NOT_A_NAME.search(key) else name


def _letterhead(layout: Layout, cells: list[Cell], total_row: int) -> str | None:
    # Under the total, "To:" heads a payment slip and names the supplier.
    customers = _customer_names(layout, [cell for cell in cells if cell.row < total_row])
    domains = [domain.replace("-", "") for domain in _DOMAIN.findall(layout.key)[:20]]
    signs: dict[str, set[str]] = {}
    spellings: dict[str, str] = {}
    at_top = True
    for cell in cells:
        has_legal_form = _LEGAL_FORM.search(cell.text)
        has_address = _SEPARATOR.search(cell.text) and _POSTCODE.search(cell.key)
        payee = cell.row > total_row and _PAYEE.match(cell.key)
        start = payee.end() if payee else 0
        if not (at_top or has_legal_form or has_address or payee) or not (name := _name_in(cell, start)):
            continue
        identity = _identity(cell.key[start : start + len(name)], name)
        if identity in customers or len(name.split()) > 7 or (not at_top and _BANK.search(identity)):
            continue
        # A bank account is often in a person's name, and the letterhead in the firm's.
        if payee and not has_legal_form and identity not in signs and any("top" in s for s in signs.values()):
            continue
        found = {
            "repeated": identity in signs,
            "footer": cell.row > total_row and (has_legal_form or payee) and not _is_customers(layout, cell),
            "legal form": _LEGAL_FORM.search(name),
            "return address": has_address and len(_SEPARATOR.findall(cell.text)) > 1,
            "top": at_top and cell.row < 8 and (has_address or _heads_page(layout, cell)),
            "domain": any(
                identity in domain or (len(domain) > 7 and domain in identity) for domain in domains
            ),
        }
        signs.setdefault(identity, set()).update(sign for sign, holds in found.items() if holds)
        if identity not in spellings or (found["legal form"] and not _LEGAL_FORM.search(spellings[identity])):
            spellings[identity] = name
        at_top = (
            at_top and cell.row < 8 and not (found["top"] or has_legal_form or _has_address(layout, cell))
        )
    _credit_logo_to_full_name(signs)
    weights = {"return address": 4, "footer": 4, "top": 3, "legal form": 2, "domain": 2, "repeated": 1}
    scores = Counter({identity: sum(weights[sign] for sign in held) for identity, held in signs.items()})
    (best, score), (_, second) = [*scores.most_common(2), ("", 0), ("", 0)][:2]
    # With no other evidence, a company's name may be the customer's, unless the customer was already found.
    return spellings[best] if score > second and score >= (2 if customers else 3) else None


def _credit_logo_to_full_name(signs: dict[str, set[str]]) -> None:
    """A logo that says "Example" counts as evidence for the one "Example Supplies Ltd" on the page."""
    for logo in [name for name, held in signs.items() if "top" in held and "legal form" not in held]:
        full = [name for name, held in signs.items() if name.startswith(logo) and "legal form" in held]
        if len(full) == 1:
            signs[full[0]] |= signs.pop(logo)


def _identity(key: str, name: str) -> str:
    form = _LEGAL_FORM.search(name)
    return re.sub(r"\W", "", key[: form.start()] + key[form.end() :] if form else key)


def _is_customers(layout: Layout, cell: Cell) -> bool:
    """Whether a payment slip names this cell as the payer."""
    labels = (layout.above(cell), layout.rows[cell.row][cell.column - 1])
    return any(
        label and re.match("customer|client|zahlbar durch|payable par|platce", label.key) for label in labels
    )


def _has_address(layout: Layout, cell: Cell) -> bool:
    return any(_POSTCODE.search(line.key) or _DOMAIN.search(line.key) for line in layout.block_below(cell, 4))


def _heads_page(layout: Layout, cell: Cell) -> bool:
    """Whether the page's first name looks like a letterhead, rather than the address it was sent to."""
    block = list(layout.block_below(cell, 4))
    if not _LEGAL_FORM.search(cell.text) and not _has_address(layout, cell):
        return False
    is_larger = not block or cell.height > 1.1 * block[0].height
    return cell.row < 2 or is_larger or any(_REGISTRATION.match(line.key) for line in block)


def _customer_names(layout: Layout, cells: list[Cell]) -> set[str]:
    names = set()
    for cell in cells:
        if label := _CUSTOMER.match(cell.key):
            places = [(cell, label.end())]
            if label.end() == len(cell.key):
                places = [(line, 0) for line in layout.block_below(cell, 2)]
                right = layout.right_of(cell)
                if right and (not places or right.left - cell.right < 8 * cell.height):
                    places.append((right, 0))
            for place, start in places:
                if name := _name_in(place, start):
                    names.add(_identity(place.key[start : start + len(name)], name))
    return names
