"""Text as search compares it: without case or accents, and cut into tokens.

A token is a word, or any one other character: a punctuation mark, or a sign of a script that is written
without spaces. A search term matches a run of tokens, the last of which may go on.
"""

import unicodedata

import regex

MAX_INDEXED_LENGTH = 80_000  # keeps a message's terms within PostgreSQL's limit on a tsvector

# The last three belong to no one script: kana's voicing marks, which folding splits off, and its long vowel.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3099\u309aー"
_WORD_CHARACTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_TOKEN = regex.compile(rf"({_WORD_CHARACTER}{{1,100}}){_WORD_CHARACTER}*|\S", regex.V1)
is_word_character = regex.compile(_WORD_CHARACTER, regex.V1).match
_ACCENT_OR_INVISIBLE = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f\p{Cf}]")
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})


class _Folded(dict[int, str]):
    """Character by character, so that a match can be traced back to its place in the text."""

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).casefold())
        folded = _ACCENT_OR_INVISIBLE.sub("", plain).translate(_STROKED)
        if code <= 0xFFFF:
            self[code] = folded
        return folded


FOLDED = _Folded()


def fold(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(FOLDED)


def tokens_of(text: str) -> list[str]:
    return [found[1] or found[0] for found in _TOKEN.finditer(fold(text))]


def indexed_form(text: str) -> str:
    """Each token after one space."""
    return "".join([f" {token}" for token in tokens_of(text[:MAX_INDEXED_LENGTH])])
