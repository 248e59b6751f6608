"""A conversation's title before a person gives it one."""

import regex

from chartside.core.text import MAX_NAME_LENGTH

DEFAULT_TITLE = "New conversation"
_LENGTH = 60


def title_from(text: str) -> str:
    """About 60 visible characters of a first message, ending at a word where one is near."""
    line = " ".join(text.split())
    if len(line) <= _LENGTH:
        return line
    # Bounded, as one visible character can be any number of code points.
    visible = regex.findall(r"\X", line[: MAX_NAME_LENGTH - 1])
    if len(line) < MAX_NAME_LENGTH and len(visible) <= _LENGTH:
        return line
    kept = visible[: min(_LENGTH, len(visible) - 1)]
    if visible[len(kept)] != " " and " " in kept[-12:]:
        del kept[len(kept) - kept[::-1].index(" ") :]
    return "".join(kept).rstrip() + "…"
