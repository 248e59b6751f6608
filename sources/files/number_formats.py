"""Finds the cells of an XLSX sheet whose format changes what a number says: percentages, and codes such as 007.

The library that reads the values does not report formats.
"""

import posixpath
import re
import zipfile
from collections.abc import Callable
from functools import cache
from typing import BinaryIO
from xml.parsers import expat

PERCENT = 255
_BUILT_IN = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')

Attributes = dict[str, str]


def number_formats(file: BinaryIO, sheet: str, rows: range, columns: range) -> dict[int, bytearray]:
    """By place in `columns`, a byte for each of `rows`: PERCENT, the width that zeros pad to, or 0."""
    if not zipfile.is_zipfile(file):
        return {}
    package = _Package(file)
    styles = _styles_that_matter(package) if "xl/styles.xml" in package.paths else {}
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
    return found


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


def _styles_that_matter(package: _Package) -> dict[str, int]:
    codes, section = dict(_BUILT_IN), ""
    format_ids = []
    for tag, attributes in package.elements("xl/styles.xml"):
        if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
            section = tag
        elif (section, tag) == ("numFmts", "numFmt"):
            codes[attributes.get("numFmtId", "")] = attributes.get("formatCode", "")
        elif (section, tag) == ("cellXfs", "xf"):
            format_ids.append(attributes.get("numFmtId", "0"))
    return {
        str(style): how for style, each in enumerate(format_ids) if (how := _meaning(codes.get(each, "")))
    }


def _meaning(code: str) -> int:
    if "%" in _LITERAL.sub("", code).partition(";")[0]:
        return PERCENT
    return len(code) if re.fullmatch("0{2,99}", code) else 0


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
