"""Text from a model, made fit for PostgreSQL."""

import re

from chartside.core import text as core_text

# Every escape matches, so that the second backslash of a doubled one never starts another.
_ESCAPE = re.compile(r"\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\u0000)|(\\ud[89a-f]\w\w)|\\.", re.IGNORECASE)


def storable(text: str) -> str:
    """Drops NUL, where other text gets a replacement character."""
    return core_text.storable(text, nul="")


def storable_json(text: str) -> str:
    """Storable as it is and once parsed, without needing to be valid JSON."""
    return _ESCAPE.sub(lambda found: "" if found[1] else "\ufffd" if found[2] else found[0], storable(text))


class TextJoiner:
    """Holds back the first half of a surrogate pair until the next piece brings the second."""

    def __init__(self) -> None:
        self._held = ""

    def feed(self, piece: str) -> str:
        text, self._held = self._held + piece, ""
        if "\ud800" <= text[-1:] <= "\udbff":
            text, self._held = text[:-1], text[-1]
        return storable(text)

    def flush(self) -> str:
        return storable(self._held)
