"""Splits a message into tokens, and recognises plurals and typos."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from chartside.core.folding import fold

_TOKEN = re.compile(
    r"""
      (?P<quoted> "[^"\n]+" | [“„][^“”\n]+[”“] | `[^`\n]+` | (?<!\w)['‘][^\n]+?['’](?!\w) )
    | (?P<colour> \#(?:[0-9a-f]{6}|[0-9a-f]{3})\b )
    | (?P<date>   [0-9]{4}-[0-9]{2}(?:-[0-9]{2})?\b )
    | (?P<number> (?:(?<!\w)-)? (?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+) (?:\.[0-9]+)? k? (?![^\W_]) )
    | (?P<word>   [^\W_]+(?:['’][^\W_]+)? )
    | (?P<range>  (?<=[^\W_])-(?=[a-z]{1,9}[1-4]?\ [0-9]{4}\b) )  # Jun-Aug 2014
    | (?P<joiner> _ | (?<=[^\W\d])-(?=\w) | (?<=\d)-(?=[^\W\d]) )
    | (?P<sign>   [<>!=]= | \S | \n )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SIGNS = {"&": "and", "+": "and", "==": "=", "≥": ">=", "≤": "<=", "≠": "!=", "–": "-", "—": ",", "\n": ";"}
_VOWELS = frozenset("aeiou")


@dataclass(frozen=True, slots=True)
class Token:
    kind: str  # the name of a group in _TOKEN
    word: str  # folded; a quoted token keeps its quotes, so that it is never a word of the grammar
    start: int
    end: int


def _word_form(text: str) -> str:
    """Folded, and without the apostrophes and combining marks that would split a word in two."""
    return "".join(each for each in fold(text) if each != "'" and not unicodedata.combining(each))


def tokenize(text: str) -> list[Token]:
    tokens = []
    for found in _TOKEN.finditer(text):
        kind, typed = found.lastgroup or "", found.group()
        if kind != "joiner":
            word = typed if kind == "quoted" else _SIGNS.get(typed) or _word_form(typed)
            tokens.append(Token(kind, word, *found.span()))
    return tokens


def name_words(name: str) -> tuple[str, ...]:
    """The words of a name such as `temp_max`, `Opened At` or `unitPrice`."""
    return tuple(re.findall(r"[^\W_]+", _word_form(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def name_key(name: str) -> str:
    """A key for comparing names, the same however the name is typed."""
    return "".join(name_words(name))


def singulars(word: str) -> list[str]:
    """The possible singular forms of the word."""
    endings = (("s", ""), ("ses", "s"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("ies", "y"))
    return [word[: -len(end)] + stem for end, stem in endings if word.endswith(end) and len(word) > 3]


def corrected(typed: str, known: Iterable[str]) -> str:
    """The one known word that `typed` is a typo of, or else `typed` itself."""
    near = {word for word in known if _is_slip(typed, word)}
    return near.pop() if len(near) == 1 else typed


def _is_slip(typed: str, word: str) -> bool:
    # Narrower than an edit distance, which would turn "county" into "country" and "early" into "yearly".
    if len(word) < 4 or typed[:1] != word[0] or abs(len(typed) - len(word)) > 1 or not typed.isalpha():
        return False
    shorter, longer = sorted((typed, word), key=len)
    at = next((i for i, letter in enumerate(shorter) if letter != longer[i]), len(shorter))
    if len(shorter) == len(longer):
        swapped = typed[:at] + typed[at : at + 2][::-1] + typed[at + 2 :]
        vowel = len(word) >= 7 and {typed[at : at + 1], word[at : at + 1]} <= _VOWELS
        return swapped == word or (vowel and typed[at + 1 :] == word[at + 1 :])
    if longer[:at] + longer[at + 1 :] != shorter:
        return False
    doubled = longer[at] == longer[at - 1]
    faint = longer[at] in "aeiouh" and at < len(shorter)
    return len(word) >= 8 or (len(word) >= 6 and (doubled or faint))
