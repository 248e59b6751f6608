"""Turns a file's bytes into text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, BinaryIO

from chartside.core.errors import invalid

from .grid import quoted

_SAMPLE_BYTES = 65_536
_ESCAPING = ("utf-7", "unicode-escape", "raw-unicode-escape", "punycode", "idna")  # can spell a surrogate
_WORD = re.compile(rb"[\x40-\xff]+")
_ENOUGH_LETTERS = 4
_TIE = 0.8  # a rival this likely is worth a question
# With the Mac, DOS and mainframe code pages in the running, a few letters often pick one wrongly.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "iso8859-2", "koi8-r"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5hkscs", "euc_jis_2004"),
)


@contextmanager
def open_text(file: BinaryIO, encoding: str | None) -> Iterator[IO[str]]:
    encoding = encoding or _detect(_sample(file))
    file.seek(0)
    try:
        with io.TextIOWrapper(file, _codec(encoding), newline="") as text:
            yield text
    except UnicodeError:
        raise invalid("encoding", f"The file is not valid {encoding} text. Choose its encoding.") from None


def _codec(encoding: str) -> str:
    with suppress(LookupError, ValueError):
        "a".encode(encoding)  # zlib and its like are codecs too
        name = codecs.lookup(encoding).name
        if name not in _ESCAPING:
            return "utf-8-sig" if name == "utf-8" else name
    raise invalid("encoding", f"{quoted(encoding)} is not a known text encoding.")


def _sample(file: BinaryIO) -> bytes:
    """The words that tell encodings apart, wherever in the file they are. Plain ASCII has none."""
    start = file.read(_SAMPLE_BYTES)
    if b"\0" in start[:64] or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return start
    file.seek(0)
    telling = b""
    while len(telling) < _SAMPLE_BYTES and (block := file.read(_SAMPLE_BYTES) + file.readline(1 << 22)):
        if not block.isascii():
            telling += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
    # Plain text around them would outvote them, but the first few words help with a lone £.
    words = dict.fromkeys(word for word in _WORD.findall(telling) if not word.isascii())
    context = [word for word in _WORD.findall(start[:64]) if word.isascii()][:2]
    return b" ".join([b"", *words, *context, b""]) if words else b""


def _detect(sample: bytes) -> str:
    if not sample:
        return "utf-8"
    import chardet

    guesses = chardet.detect_all(
        sample, ignore_threshold=True, max_bytes=len(sample), include_encodings=_ENCODINGS
    )
    best = guesses[0]["encoding"]
    if best is None:
        raise invalid("file", "The file is not CSV, TSV, XLSX, JSON, JSON Lines or Parquet.")
    rivals = [
        guess["encoding"] for guess in guesses if guess["confidence"] >= guesses[0]["confidence"] * _TIE
    ]
    if len(set(sample) - set(range(128))) < _ENOUGH_LETTERS and not best.lower().startswith("utf"):
        rivals.append("Windows-1252")  # too little to rule out the commonest
    for rival in filter(None, rivals):
        words = (sample.decode(name, "replace").split(" ") for name in (best, rival))
        if pair := next((pair for pair in zip(*words, strict=False) if pair[0] != pair[1]), None):
            raise invalid(
                "encoding",
                f"The text could be {quoted(pair[0])} ({best}), {quoted(pair[1])} ({rival}) "
                "or something else. Choose the encoding, or save the file as UTF-8.",
            )
    return best
