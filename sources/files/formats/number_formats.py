"""Finds the cells of an XLSX sheet whose format changes what a number says: percentages, currencies, and codes.

The library that reads the values does not report formats.
"""

import posixpath
import re
import zipfile
from collections.abc import Callable
from functools import cache
from typing import BinaryIO, NamedTuple
from xml.parsers import expat

from chartside.sources.files.numbers import currency_of

_BUILT_IN = {"9": "0%", "10": "0.00%"} | dict.fromkeys(("5", "6", "7", "8", "42", "44"), "$0")
_MAX_MEANINGS = 255  # each cell's is held in one byte
_CURRENCY_TAG = re.compile(r"\[\$([^-\]0-9]{1,8})(?:-0*([^\]]*))?\]")
# The signs that several currencies share, by the tag's Windows locale.
_BY_LOCALE = {
    "$C09": "AUD",
    "$1009": "CAD",
    "$C0C": "CAD",
    "$1409": "NZD",
    "$80A": "MXN",
    "$1004": "SGD",
    "¥804": "CNY",
    "kr41D": "SEK",
    "kr414": "NOK",
    "kr406": "DKK",
}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')

Attributes = dict[str, str]
Meaning = str | int  # "%", a currency, or the width that zeros pad to


class Formats(NamedTuple):
    meanings: list[Meaning]
    cells: dict[int, bytearray]  # by column, a byte for each row: its place in `meanings`, from 1, or 0


def number_formats(file: BinaryIO, sheet: str, rows: range, columns: range) -> Formats:
    if not zipfile.is_zipfile(file):
        return Formats([], {})
    package = _Package(file)
    by_style = _styles_that_matter(package) if "xl/styles.xml" in package.paths else {}
    meanings = list(dict.fromkeys(by_style.values()))[:_MAX_MEANINGS]
    styles = {style: meanings.index(each) + 1 for style, each in by_style.items() if each in meanings}
    found: dict[int, bytearray] = {}
    row = column = -1

    def on_element(tag: str, attributes: Attributes) -> None:
        nonlocal row, column
        # A row or a cell that does not give its place follows the one before.
        if tag == "c":
            column = _column_number(attributes["r"].rstrip("0123456789")) if "r" in attributes else column + 1
            if (how := styles.get(attributes.get("s", "0"))) and row in rows and column in columns:
                if column - columns.start not in found:
                    found[column - columns.start] = bytearray(len(rows))
                found[column - columns.start][row - rows.start] = how
        elif tag == "row":
            row, column = int(attributes["r"]) - 1 if "r" in attributes else row + 1, -1

    if styles:
        package.scan(_sheet_path(package, sheet), on_element)
    return Formats(meanings, found)


class _Package:
    def __init__(self, file: BinaryIO) -> None:
        self._archive = zipfile.ZipFile(file)
        self.paths = {name.replace("\\", "/").lower(): name for name in self._archive.namelist()}

    def scan(self, path: str, on_element: Callable[[str, Attributes], None]) -> None:
        """Reports each element, by its name without a prefix."""
        parser = expat.ParserCreate()
        parser.StartElementHandler = lambda tag, attributes: on_element(tag.rpartition(":")[2], attributes)
        with self._archive.open(self.paths[path.lower()]) as part:
            parser.ParseFile(part)

    def elements(self, path: str) -> list[tuple[str, Attributes]]:
        found = []
        self.scan(path, lambda tag, attributes: found.append((tag, attributes)))
        return found


def _styles_that_matter(package: _Package) -> dict[str, Meaning]:
    codes, section = dict(_BUILT_IN), ""
    format_ids = []
    for tag, attributes in package.elements("xl/styles.xml"):
        if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
            section = tag
        elif (section, tag) == ("numFmts", "numFmt"):
            codes[attributes.get("numFmtId", "")] = attributes.get("formatCode", "")
        elif (section, tag) == ("cellXfs", "xf"):
            format_ids.append(attributes.get("numFmtId", "0"))
    found = {str(style): m for style, each in enumerate(format_ids) if (m := _meaning(codes.get(each, "")))}
    currencies = {meaning for meaning in found.values() if isinstance(meaning, str)} - {"%"}
    # A workbook's only currency changes nothing, and is not worth a second pass over the sheet.
    return {style: each for style, each in found.items() if len(currencies) > 1 or each not in currencies}


def _meaning(code: str) -> Meaning | None:
    if "%" in _LITERAL.sub("", code).partition(";")[0]:
        return "%"
    if re.fullmatch("0{2,99}", code):
        return len(code)
    if tag := _CURRENCY_TAG.search(code):
        sign = currency_of(tag[1].strip().replace("￥", "¥")) or tag[1].strip()
        return _BY_LOCALE.get(sign + (tag[2] or "").upper(), sign)
    words = re.sub(r'\[[^\]]*\]|[_*].|["\\]', "", code.partition(";")[0])
    return next(filter(None, map(currency_of, re.findall(r"[^-#0?,.() ][^-#0?,() ]*", words))), None)


def _sheet_path(package: _Package, name: str) -> str:
    sheets = {each.get("name"): each for tag, each in package.elements("xl/workbook.xml") if tag == "sheet"}
    (link,) = (value for key, value in sheets[name].items() if key.endswith(":id"))
    targets = {each.get("Id"): each for _, each in package.elements("xl/_rels/workbook.xml.rels")}
    target = targets[link]["Target"]
    return posixpath.normpath(posixpath.join("" if target.startswith("xl/") else "xl", target)).lstrip("/")


@cache
def _column_number(letters: str) -> int:
    return (
        sum(
            (ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1][:4])
        )
        - 1
    )
