"""Which currency a bare "$" means. Only the supplier's own address decides."""

import re
from collections.abc import Iterator

from chartside.invoices.layout import Cell, Layout

from .supplier import names_customer

_ADDRESS_LINES = 6
_US_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|P[AR]|RI|S[CD]|T[NX]|UT"
    "|V[AT]|W[AIVY]"
)


def _country(names: str, *other_signs: str) -> re.Pattern[str]:
    """A country's name counts only where it ends a part of the address, unlike in "Canada Square"."""
    return re.compile("|".join([rf"\b(?i:{names})(?: \d+)?(?=$| ?[,|·•-])", *other_signs]))


_COUNTRIES = {
    "USD": _country(r"usa|u\.s\.a\.?|united states(?: of america)?", rf"\w,? (?:{_US_STATES}),? \d{{5}}\b"),
    "CAD": _country("canada", r"\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b"),
    "AUD": _country("australia", r"\b(?:NSW|VIC|QLD|SA|WA|TAS|ACT|NT),? \d{4}\b", r"\bABN:? \d"),
    "NZD": _country("new zealand", r"\bNZBN\b"),
    "SGD": _country("singapore"),
    "HKD": _country("hong kong"),
    "MXN": _country("(?<!new )m[eé]xico", r"\bRFC:? [A-Z]"),
    "ARS": _country("argentina", r"\bCUIT\b"),
    "CLP": _country("chile"),
    "COP": _country("colombia"),
}


def dollar_of_supplier(layout: Layout, supplier: str | None) -> str | None:
    """None if the supplier's country is not printed, or has no currency written "$"."""
    lines = [line.text for line in _address(layout, supplier)] if supplier else []
    found = [code for code, country in _COUNTRIES.items() if any(map(country.search, lines))]
    return found[0] if len(found) == 1 else None


def _address(layout: Layout, supplier: str) -> Iterator[Cell]:
    """The lines from each mention of the supplier's name down to a gap, or to the customer's label."""
    for name in layout.cells:
        if supplier not in name.text:
            continue
        if name.text != supplier:
            rest = name.text.partition(supplier)[2]
            yield Cell(rest, name.left, name.right, name.y, name.height)
        last = name
        for line in layout.block_below(name, _ADDRESS_LINES):
            is_apart = line.y - last.y > 1.9 * max(line.height, last.height)
            if is_apart or names_customer(line):
                break
            yield (last := line)
