"""What the words beside an amount say that it is."""

import re
from enum import Enum, auto
from functools import lru_cache

from .dates import DATE
from .money import CURRENCIES


class Role(Enum):
    GROSS = auto()  # Says that it includes VAT, or is the invoice's total.
    TOTAL = auto()  # Says only that it is a sum.
    DUE = auto()
    NET = auto()
    VAT = auto()
    PAID = auto()  # Also a balance brought forward: anything that makes the amount due differ from the total.
    CHARGE = auto()
    DISCOUNT = auto()
    ROUNDING = auto()


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b")


_TAX = (
    "vat|tax|taxes|gst|hst|pst|qst|tps|tvq|mwst|ust|umsatzsteuer|mehrwertsteuer|steuern?|dph|dane?|tva"
    "|btw|iva|igic|impuestos?|impost[ae]|podat(?:ek|ku)"
)
_TAX_WORD = _any(rf"{_TAX}|steuerbetrag|umsatzsteuerbetrag|mehrwertsteuerbetrag|btwbedrag")
_WITH_TAX = _any(
    rf"(?:incl|including|inclusive|inc|with|inkl|inklusive|einschl|mit|vc|vcetne|s|inclusief|met|con)"
    rf"(?: \w+)? (?:{_TAX})"
    r"|ttc|tvac|toutes taxes comprises|taxes comprises|gross|brutto\w*|\w+brutto"
    r"|(?:iva|impuestos) (?:incl\w*|compresa)|ivato|z vat"
)
_WITHOUT_TAX = _any(
    rf"(?:excl|excluding|exclusive|ex|before|without|w o|pre|net of|ohne|exkl|vor|bez|hors|avant"
    rf"|exclusief|zonder|sin|antes de|senza) (?:{_TAX})|iva (?:esclusa|excluido|no incluido)"
    r"|ht|htva|netto\w*|\w+netto|nett?|sub ?total|sous total|zwischensumme|mezisoucet|zaklad|taxable|base"
    r"|positionssumme|warenwert|subtotaal|subtotale|maatstaf|grondslag|neto|imponibile|imponible"
)
_DUE = _any(
    r"due|payable|to pay|to be paid|please pay|balance|outstanding|residual|remaining|zahlbetrag|zu zahlen\w*"
    r"|zahlungsbetrag|restbetrag|offener|falliger|k uhrade|k platbe|k zaplaceni|uhradit|zbyva|doplatek"
    r"|a payer|a regler|solde|reste|restant|(?:montant|total|somme) due?"
    r"|te betalen|te voldoen|openstaand|a pagar|pendiente|d?a pagare|dovuto|saldo|do zaplaty|pozostal[oa]"
)
_PAID = _any(
    r"(?<!to be )paid|payments?|deposits?|prepaid|prepayments?|advance|received|retainer|applied|previous"
    r"|forward|\w*anzahlung\w*|abschlagszahlung\w*|abschlagsrechnung\w*|vorauszahlung\w*|bezahlt|gezahlt"
    r"|erhalten\w*|zalo[hz]\w*|uhrazen\w*|zaplacen\w*|acomptes?|deja|regle|verse|paye|arrhes"
    r"|kreditkarte|credit card|carte bancaire|kartou|ubertrag|odpocet|abzgl abschlag|abschlag vom|skonto"
    r"|betaald|aanbetaling|voorschot|voldaan|pagado|anticipo|a cuenta|pagato|acconto|zaplacono|wplacono"
    r"|zaliczk\w+|retencion|irpf|ritenuta"
)
_DEDUCTION = _any(r"less|minus|abzgl|abzuglich|moins|menos|meno")
_DEADLINE = re.compile(r" (?:by|on|bis(?: zum)?|am|do|(?:avant )?le) ")
_ROUNDING = _any(
    r"rounding|rundung\w*|zaokrouhleni|arrondi|afronding|redondeo|arrotondament[oi]|zaokraglenie"
)
_DISCOUNT = _any(
    r"discount|rebate|\w*rabatt|\w*nachlass|abschlage?|sleva|remise|escompte|rabais"
    r"|\w*korting|descuento|dto|sconto|rabat"
)
_CHARGE = _any(
    r"shipping|delivery|freight|postage|carriage|handling|surcharge|tip|versand\w*|porto|fracht\w*"
    r"|verpackung|zuschlage?|doprava|postovne|balne|port|livraison|transport"
    r"|verzend\w*|envio|^portes|transporte|spedizione|trasporto|bollo|wysylka|dostawa"
)
_WHOLE_INVOICE = _any(
    r"grand total|invoice (?:total|amount|value)|total invoice|credit note total|rechnungs\w+|endbetrag"
    r"|endsumme|gutschrifts?(?:betrag|summe)|total general|(?:total|montant)(?: de la)? facture"
    r"|fakturovan\w+"
    r"|factuur(?:bedrag|totaal)|(?:total|importe)(?: de)?(?: la)? factura|totale (?:documento|fattura)"
)
_SUM = _any(
    r"total|totals|totaux|summe|gesamt|gesamt(?:betrag|summe|preis)|insgesamt|celkem|celkova|soucet"
    r"|totaal|totaalbedrag|totale|totali|razem|suma|lacznie|ogolem"
)
# A sum's label may hold only these words, or it is the total of something else: hours, weight, a page.
_SUM_WORD = _any(
    rf"{_WHOLE_INVOICE.pattern}|{_WITH_TAX.pattern}|{_WITHOUT_TAX.pattern}|{_DUE.pattern}|{_SUM.pattern}"
    rf"|{_TAX}|amount|sum|value|price|month|period|current|new|invoice|credit|credited|refund|note|now|this"
    r"|the|of|in|for|to|be|your|our|charges|charged|betrag|der|ihr|gutschrift|castka|cena|hodnota|faktury|k"
    r"|vraceni|dobropisu|dokladu|za|v|montant|somme|de|la|l|en|a|facture|avoir|deduire|rembourser"
    r"|bedrag|nog|importe|importo|complessivo|nota|di|credito|abono|kwota|wartosc|naleznosc"
)
# Without a word for a sum beside it, a gross price or weight is that of one item.
_OF_ONE_ITEM = re.compile(r"preis|price|\bcena\b|gewicht")
_OF_ALL_ITEMS = re.compile(r"total|gesamt|summe|celk|end|rechnung|razem")


def names_tax(key: str) -> bool:
    return bool(_TAX_WORD.search(key))


def role_of(label: str) -> Role | None:
    # Small print has amounts too: the share capital, and sums "for VAT purposes only".
    if len(label) > 90 or "apital" in label or "purposes" in label:
        return None
    if deadline := _DEADLINE.search(label):
        label = label[: deadline.start()] if DATE.match(label, deadline.end()) else label
    words = re.findall("[a-z]+", re.sub(r"(?<=\b[a-z])\.(?=[a-z]\b)", "", label))
    return _role(" ".join(word for word in words if word not in CURRENCIES))


@lru_cache(maxsize=1024)
def _role(words: str) -> Role | None:
    only_sum_words = not _SUM_WORD.sub("", words).strip()
    if only_sum_words and _DUE.search(words) and not _TAX_WORD.match(words):
        return Role.DUE
    for pattern, role in ((_PAID, Role.PAID), (_ROUNDING, Role.ROUNDING)):
        if pattern.search(words):
            return role
    # Alone, "net" and "base" may belong to an item's name, and a French "net" is what is left to pay.
    net_words = (
        words if only_sum_words and "ttc" not in words else re.sub(r"\b(?:net|base)\b(?! of)", "", words)
    )
    if _WITHOUT_TAX.search(net_words) and not _TAX_WORD.match(words):
        return Role.NET
    # "Including VAT" alone introduces the tax; after "Total" it describes the total.
    if (with_tax := _WITH_TAX.search(words)) and (with_tax.start() or not _TAX_WORD.search(words)):
        is_unit_price = _OF_ONE_ITEM.search(words) and not _OF_ALL_ITEMS.search(words)
        return Role.GROSS if only_sum_words and not is_unit_price else None
    if _TAX_WORD.search(words) and "bollo" not in words:  # Italian stamp duty is a charge.
        return Role.VAT
    for pattern, role in ((_DISCOUNT, Role.DISCOUNT), (_CHARGE, Role.CHARGE)):
        if pattern.search(words):
            return role
    if _DEDUCTION.match(words) or words in ("credit note", "gutschrift", "dobropis", "avoir"):
        return Role.PAID
    if only_sum_words:
        return Role.GROSS if _WHOLE_INVOICE.search(words) else Role.TOTAL if _SUM.search(words) else None
    return None
