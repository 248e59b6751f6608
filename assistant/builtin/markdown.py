"""Keeps names and values from being read as Markdown."""

import re

# Anything that can start markup inside a line; what can start a block, where it comes first; and a heading's end.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&]|(?<!\w)_|_(?!\w)|^[#+=-]|#$|(?<=:)/(?=/)|(?<=www)\.")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)]( |$))")


def plain(text: str) -> str:
    return _LIST_NUMBER.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))
