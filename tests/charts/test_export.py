import csv
import io
from datetime import datetime
from decimal import Decimal

import openpyxl
import pytest

from chartside.charts.export import to_csv, to_xlsx
from chartside.core.errors import Failure
from chartside.sources.source import Column, ColumnType, Table

TYPED = Table(
    tuple(Column(kind.lower(), kind) for kind in ColumnType),
    [
        ['Žďár, "a"\nb', Decimal("-1234.50"), True, "2026-03-01", "2026-03-29T02:30:00"],
        ["007", 2**63 - 1, False, "1850-01-01", None],
        [None, Decimal("1E-7"), None, None, None],
    ],
)
FORMULAS = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", " =1"]


def texts(*values):
    return Table((Column("=header", ColumnType.TEXT),), [[value] for value in values])


def read_csv(table):
    return list(csv.reader(io.StringIO(to_csv(table).decode("utf-8-sig"), newline="")))


def read_xlsx(table):
    return list(openpyxl.load_workbook(io.BytesIO(to_xlsx(table))).active.iter_rows())


def test_csv_keeps_every_digit():
    assert read_csv(TYPED)[1:] == [
        ['Žďár, "a"\nb', "-1234.50", "true", "2026-03-01", "2026-03-29T02:30:00"],
        ["007", "9223372036854775807", "false", "1850-01-01", ""],
        ["", "0.0000001", "", "", ""],
    ]


def test_xlsx_keeps_types_where_a_spreadsheet_can():
    assert [[cell.value for cell in row] for row in read_xlsx(TYPED)] == [
        ["text", "number", "boolean", "date", "datetime"],
        ['Žďár, "a"\nb', -1234.5, True, datetime(2026, 3, 1), datetime(2026, 3, 29, 2, 30)],
        ["007", "9223372036854775807", False, "1850-01-01", None],
        [None, 1e-7, None, None, None],
    ]


def test_csv_holds_no_formula():
    assert read_csv(texts(*FORMULAS)) == [[f"'{text}"] for text in ["=header", *FORMULAS]]


def test_xlsx_text_is_never_a_formula_a_link_or_markup():
    values = [*FORMULAS, "{=1}", "https://example.com", "<r><t>a & b</t></r>", "<r></r>"]
    cells = [cell for (cell,) in read_xlsx(texts(*values))]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [
        (text, "s", None) for text in ["=header", *values]
    ]


def test_a_file_that_was_cut_short_says_so():
    table = Table((Column("day", ColumnType.DATE),), [["2026-01-01"]] * 2, truncated=True)
    assert (
        read_csv(table)[-1][0]
        == read_xlsx(table)[-1][0].value
        == "Cut short: only the first 2 rows are shown."
    )


def test_xlsx_refuses_text_that_it_would_cut():
    with pytest.raises(Failure, match=r"Row 2 .* CSV"):
        to_xlsx(texts("a", "a" * 40_000))
