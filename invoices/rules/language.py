"""Tells English invoices from continental ones, which write dates and thousands differently."""

import re

from chartside.invoices.layout import Layout

_CONTINENTAL = re.compile(
    "factu(?:re|ra|ur)|fa[kt]tura|avoir|rechnung|gutschrift|doklad|creditnota|nota d[ei] credito"
)


def is_english(layout: Layout) -> bool | None:
    """Judges by the document's word for "invoice". None if it has both an English and another one, or neither."""
    english = bool(re.search(r"invoice|credit note|receipt|\bbill\b", layout.key))
    continental = bool(_CONTINENTAL.search(layout.key))
    return english if english != continental else None
