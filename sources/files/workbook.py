"""Reads one sheet of a workbook."""

import math
import zipfile
import zlib
from datetime import date, time, timedelta
from decimal import Decimal
from typing import BinaryIO
from xml.parsers.expat import ExpatError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from chartside.core.errors import Failure, invalid

from . import limits
from .grid import NATIVE, Grid, OnProgress, Row, quoted
from .layout import find_table
from .number_formats import PERCENT, number_formats

_DAMAGE = (zipfile.BadZipFile, zlib.error, ExpatError, EOFError, LookupError, ValueError, RuntimeError)


def read_workbook(file: BinaryIO, wanted: str | None, on_progress: OnProgress) -> Grid:
    try:
        if zipfile.is_zipfile(file):
            limits.check_unpacked(sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
        sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        if wanted is None:
            visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            sheet = _first_table(workbook, visible)
        elif wanted in names:
            sheet = _load(workbook, wanted)
        else:
            listed = ", ".join(map(quoted, names[:50]))
            raise invalid("sheet", f"The workbook has no sheet {quoted(wanted)}. Its sheets are {listed}.")
    except PasswordError:
        raise invalid("file", "The workbook has a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile):
        raise _damaged() from None
    if sheet.end is None:
        raise invalid("sheet", f"The sheet {quoted(sheet.name)} is empty.")
    if sheet.width > limits.COLUMNS or sheet.width * sheet.height > limits.SHEET_CELLS:
        raise _too_large(sheet.name)
    height = sheet.end[0] + 1
    top, left = sheet.start or (0, 0)
    try:
        formats = number_formats(file, sheet.name, range(top, height), range(left, left + sheet.width))
    except _DAMAGE:
        raise _damaged() from None

    def as_row(numbered: tuple[int, list[object]]) -> Row:
        number, cells = numbered
        on_progress(number / height)
        row = [cell if type(cell) is str else _text(cell) for cell in cells]
        for column, shown in formats.items() if number >= top else ():
            if (how := shown[number - top]) and row[column].startswith(NATIVE):
                row[column] = _as_shown(row[column], how)
        return row

    grid = find_table(map(as_row, enumerate(sheet.iter_rows())))  # type: ignore[arg-type]
    grid.sheets, grid.sheet = names, sheet.name
    return grid


def _load(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise _too_large(name) from None
        raise


def _damaged() -> Failure:
    return invalid("file", "The file is a damaged workbook, or an archive that is not one.")


def _too_large(name: str) -> Failure:
    return invalid(
        "file",
        f"The sheet {quoted(name)} spans more than {limits.COLUMNS:,} columns or {limits.SHEET_CELLS:,} "
        "cells, which is the limit. Clear any stray cell far from the table.",
    )


def _first_table(workbook: CalamineWorkbook, names: list[str]) -> CalamineSheet:
    """Passes over covers and notes: sheets of one row or one column."""
    tallest = None
    for name in names:
        sheet = _load(workbook, name)
        if sheet.width > 1 and sheet.height > 1:
            return sheet
        if tallest is None or sheet.height > tallest.height:
            tallest = sheet
    if tallest is None:
        raise invalid("sheet", "The workbook has no visible sheet of cells.")
    return tallest


def _as_shown(native: str, how: int) -> str:
    digits = native.removeprefix(NATIVE)
    if how == PERCENT:
        return f"{NATIVE}{Decimal(digits).scaleb(2):f}%"
    return digits.zfill(how) if digits.isdecimal() and len(digits) < how else native


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, int | float):
        if not math.isfinite(cell):
            return ""
        # A spreadsheet shows and saves 15 digits; the rest is the noise of binary arithmetic.
        return f"{NATIVE}{int(cell)}" if cell % 1 == 0 and abs(cell) < 2**53 else f"{NATIVE}{cell:.15g}"
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
