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


_TAX = "vat|tax|taxes|gst|hst|pst|qst|tps|tvq|mwst|ust|umsatzsteuer|mehrwertsteuer|steuern?|dph|dane?|tva"
_TAX_WORD = _any(rf"{_TAX}|steuerbetrag|umsatzsteuerbetrag|mehrwertsteuerbetrag")
_WITH_TAX = _any(
    rf"(?:incl|including|inclusive|inc|with|inkl|inklusive|einschl|mit|vc|vcetne|s)(?: \w+)? (?:{_TAX})"
    r"|ttc|tvac|toutes taxes comprises|taxes comprises|gross|brutto\w*|\w+brutto"
)
_WITHOUT_TAX = _any(
    rf"(?:excl|excluding|exclusive|ex|before|without|w o|pre|net of|ohne|exkl|vor|bez|hors|avant) (?:{_TAX})"
    r"|ht|htva|netto\w*|\w+netto|nett?|sub ?total|sous total|zwischensumme|mezisoucet|zaklad|taxable|base"
    r"|positionssumme|warenwert"
)
_DUE = _any(
    r"due|payable|to pay|to be paid|please pay|balance|outstanding|residual|remaining|zahlbetrag|zu zahlen\w*"
    r"|zahlungsbetrag|restbetrag|offener|falliger|k uhrade|k platbe|k zaplaceni|uhradit|zbyva|doplatek"
    r"|a payer|a regler|solde|reste|restant|(?:montant|total|somme) due?"
)
_PAID = _any(
    r"(?<!to be )paid|payments?|deposits?|prepaid|prepayments?|advance|received|retainer|applied|previous"
    r"|forward|\w*anzahlung\w*|abschlagszahlung\w*|abschlagsrechnung\w*|vorauszahlung\w*|bezahlt|gezahlt"
    r"|erhalten\w*|zalo[hz]\w*|uhrazen\w*|zaplacen\w*|acomptes?|deja|regle|verse|paye|arrhes"
    r"|kreditkarte|credit card|carte bancaire|kartou|ubertrag|odpocet|abzgl abschlag|abschlag vom|skonto"
)
_DEDUCTION = _any(r"less|minus|abzgl|abzuglich|moins")
_DEADLINE = re.compile(r" (?:by|on|bis(?: zum)?|am|do|(?:avant )?le) ")
_ROUNDING = _any(r"rounding|rundung\w*|zaokrouhleni|arrondi")
_DISCOUNT = _any(r"discount|rebate|\w*rabatt|\w*nachlass|abschlage?|sleva|remise|escompte|rabais")
_CHARGE = _any(
    r"shipping|delivery|freight|postage|carriage|handling|surcharge|tip|versand\w*|porto|fracht\w*"
    r"|verpackung|zuschlage?|doprava|postovne|balne|port|livraison|transport"
)
_WHOLE_INVOICE = _any(
    r"grand total|invoice (?:total|amount|value)|total invoice|credit note total|rechnungs\w+|endbetrag"
    r"|endsumme|gutschrifts?(?:betrag|summe)|total general|(?:total|montant)(?: de la)? facture"
    r"|fakturovan\w+"
)
_SUM = _any(r"total|totals|totaux|summe|gesamt|gesamt(?:betrag|summe|preis)|insgesamt|celkem|celkova|soucet")
# A sum's label may hold only these words, or it is the total of something else: hours, weight, a page.
_SUM_WORD = _any(
    rf"{_WHOLE_INVOICE.pattern}|{_WITH_TAX.pattern}|{_WITHOUT_TAX.pattern}|{_DUE.pattern}|{_SUM.pattern}"
    rf"|{_TAX}|amount|sum|value|price|month|period|current|new|invoice|credit|credited|refund|note|now|this"
    r"|the|of|in|for|to|be|your|our|charges|charged|betrag|der|ihr|gutschrift|castka|cena|hodnota|faktury|k"
    r"|vraceni|dobropisu|dokladu|za|v|montant|somme|de|la|l|en|a|facture|avoir|deduire|rembourser"
)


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
        return Role.GROSS if only_sum_words else None
    if _TAX_WORD.search(words):
        return Role.VAT
    for pattern, role in ((_DISCOUNT, Role.DISCOUNT), (_CHARGE, Role.CHARGE)):
        if pattern.search(words):
            return role
    if _DEDUCTION.match(words) or words in ("credit note", "gutschrift", "dobropis", "avoir"):
        return Role.PAID
    if only_sum_words:
        return Role.GROSS if _WHOLE_INVOICE.search(words) else Role.TOTAL if _SUM.search(words) else None
    return None
