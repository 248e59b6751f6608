"""Keeps reasoning out of an answer when it ends in `</think>` and has no opening tag.

Some chat templates put `<think>` in the prompt. A server with no reasoning parser then streams the reasoning as
ordinary text. Text that was passed on cannot be taken back, so it is held while it may still prove to be reasoning.
"""

import re

_CLOSING_TAG = "</think>"
_FAMILIES_WITH_SUCH_TEMPLATES = re.compile(
    r"qwq|qwen-?3|deepseek|\br1\b|glm|minimax|nemotron|exaone|think|reason", re.IGNORECASE
)


def may_omit_opening_tag(model_name: str) -> bool:
    """A first guess. After that, each response shows what to expect of the next."""
    return bool(_FAMILIES_WITH_SUCH_TEMPLATES.search(model_name))


class ThinkTagFilter:
    """Filters the text of one response."""

    def __init__(self, *, expect_tag: bool) -> None:
        self.found_tag = False
        self._holding = expect_tag
        self._held: list[str] = []
        self._tail = ""  # the tag can be split between pieces
        self._skip_spaces = False

    def feed(self, piece: str) -> str:
        if not self.found_tag:
            recent = self._tail + piece
            _, tag, answer = recent.partition(_CLOSING_TAG)
            self._tail, self.found_tag = recent[-len(_CLOSING_TAG) :], bool(tag)
            if self._holding and not tag:
                self._held.append(piece)
                return ""
            if self._holding:
                piece, self._held, self._holding, self._skip_spaces = answer, [], False, True
        if self._skip_spaces:
            piece = piece.lstrip()
            self._skip_spaces = not piece
        return piece

    def release(self) -> str:
        """Stops waiting for the tag, and returns what was held."""
        text, self._held, self._holding = "".join(self._held), [], False
        return text
