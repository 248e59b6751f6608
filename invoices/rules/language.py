"""English and the continental languages write dates and thousands differently."""

import re

from chartside.invoices.layout import Layout

_CONTINENTAL = re.compile(
    "factu(?:re|ra|ur)|fa[kt]tura|avoir|rechnung|gutschrift|doklad|creditnota|nota d[ei] credito"
)


def is_english(layout: Layout) -> bool | None:
    """By what the document calls itself; None if it does so in both ways, or in neither."""
    english = bool(re.search(r"invoice|credit note|receipt|\bbill\b", layout.key))
    continental = bool(_CONTINENTAL.search(layout.key))
    return english if english != continental else None
