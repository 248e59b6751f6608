"""Turns a file's bytes into text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import chardet

from chartside.core.errors import invalid

from .grid import quoted

_DETECTION_BYTES = 16_384  # chardet weighs no more; past these it would only guess
_ESCAPING = ("utf-7", "unicode-escape", "raw-unicode-escape", "punycode", "idna")  # can spell a surrogate
# With the Mac, DOS and mainframe code pages in the running, a few letters often pick one wrongly.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "iso8859-2", "koi8-r"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5hkscs", "euc_jis_2004"),
)


@contextmanager
def open_text(file: BinaryIO, encoding: str | None) -> Iterator[io.TextIOWrapper]:
    """Without `encoding`, the start of the file decides. Bytes that do not fit it are refused."""
    if not encoding:
        start = file.read(_DETECTION_BYTES).removesuffix(b"\x1a")  # the end-of-file mark of DOS
        encoding = chardet.detect(start, include_encodings=_ENCODINGS)["encoding"]
    if not encoding:
        raise invalid("file", "The file is not CSV, TSV, XLSX, JSON, JSON Lines or Parquet.")
    codec = _codec(encoding)
    file.seek(0)
    try:
        with io.TextIOWrapper(file, codec, newline="") as text:
            yield text
    except UnicodeError:
        name = codec.removesuffix("-sig")
        raise invalid("encoding", f"The file is not valid {name} text. Choose its encoding.") from None


def _codec(encoding: str) -> str:
    with suppress(LookupError, ValueError):
        "a".encode(encoding)  # zlib and its like are codecs too
        name = codecs.lookup(encoding).name
        if name not in _ESCAPING:
            return "utf-8-sig" if name in ("ascii", "utf-8") else name
    raise invalid("encoding", f"{quoted(encoding)} is not a known text encoding.")
