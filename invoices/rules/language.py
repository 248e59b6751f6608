"""English and the continental languages write dates and thousands differently."""

import re

from chartside.invoices.layout import Layout


def is_english(layout: Layout) -> bool | None:
    """By what the document calls itself; None if it does so in both ways, or in neither."""
    english = bool(re.search(r"invoice|credit note|receipt|\bbill\b", layout.key))
    continental = bool(re.search("facture|avoir|rechnung|gutschrift|faktura|doklad", layout.key))
    return english if english != continental else None
