"""Text as search compares it: without case or accents, and cut into tokens.

A token is a word, or any one other character: a punctuation mark, or a sign of a script that is written
without spaces. A search term matches a run of tokens, and its last token matches as a prefix.
"""

import regex

from chartside.core.folding import fold

MAX_INDEXED_LENGTH = 80_000  # keeps a message's terms within PostgreSQL's limit on a tsvector

# The last three belong to no one script: kana's voicing marks, which folding splits off, and its long vowel.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3099\u309aー"
_WORD_CHARACTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_TOKEN = regex.compile(rf"({_WORD_CHARACTER}{{1,100}}){_WORD_CHARACTER}*|\S", regex.V1)
is_word_character = regex.compile(_WORD_CHARACTER, regex.V1).match


def tokens_of(text: str) -> list[str]:
    return [found[1] or found[0] for found in _TOKEN.finditer(fold(text))]


def indexed_form(text: str) -> str:
    """The tokens, each preceded by a space."""
    return "".join([f" {token}" for token in tokens_of(text[:MAX_INDEXED_LENGTH])])
