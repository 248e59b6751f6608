"""How a column's values are typed."""

from decimal import Decimal as D

import duckdb
import pytest

from chartside.sources.uploads.file_format import stored_type


@pytest.fixture(scope="session")
def column(read):
    def column(*values, **settings):
        return read("key;value\n" + "".join(f"k;{value}\n" for value in values), **settings)["value"]

    return column


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1,234.50", "1234.50"),
        ("1.234,50", "1234.50"),
        ("1\u00a0234,5", "1234.5"),
        ("1\u202f234\u202f567", "1234567"),
        ("1’234.5", "1234.5"),
        ("12,34,567.8", "1234567.8"),
        ("0,125", "0.125"),
        ("1234.567", "1234.567"),
        (".5", "0.5"),
        ("+7", "7"),
        ("−7,5", "-7.5"),
        ("7.5-", "-7.5"),
        ("($40.00)", "-40"),
        ("$ (40.00)", "-40"),
        ("-€3", "-3"),
        ("$1,234", "1234"),
        ("12 000,25 Kč", "12000.25"),
        ("CHF 12.50", "12.5"),
        ("12,5 %", "12.5"),
        ("1.5E-3", "0.0015"),
        ("1,5e+3", "1500"),
        ("１２．５", "12.5"),
        ("12345678901234567890.123456789012345678901", "12345678901234567890.123456789012345678901"),
    ],
)
def test_number(column, text, number):
    assert column(text, "", "n/a", "NaN", "-inf", "#DIV/0!") == [D(number), *[None] * 5]


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        *(
            (text, "2026-01-31")
            for text in [
                "2026-01-31",
                "2026/1/31",
                "31/01/2026",
                "1/31/2026",
                "31.1.2026",
                "31. 1. 2026",
                "1/31/26",
                "31-Jan-26",
                "31JAN2026",
                "Jan 31 2026",
                "Saturday, January 31st, 2026",
                "31. Januar 2026",
                "31 de enero de 2026",
                "31. ledna 2026",
                "2026年1月31日",
                "2026-01-31 00:00:00",
                "1/31/2026 12:00 AM",
            ]
        ),
        ("2026-03", "2026-03-01"),
        ("März 2026", "2026-03-01"),
        ("05/05/2026", "2026-05-05"),
        ("12/31/69", "1969-12-31"),
        ("1/31/2026 1:05 PM", "2026-01-31T13:05:00"),
        ("2026-01-31 10:00:00.123456789", "2026-01-31T10:00:00.123456"),
        ("2026-01-31T01:00:00+05:30", "2026-01-30T19:30:00+00:00"),
        ("Sat, 31 Jan 2026 10:00:00 GMT", "2026-01-31T10:00:00+00:00"),
    ],
)
def test_date(column, text, iso):
    assert column(text) == [iso]
    assert column(text, "n/a") == [iso, None]


@pytest.mark.parametrize(
    "values",
    [
        ["007", "12"],
        [*map(str, range(1, 3000)), "0042"],
        [*map(str, range(1, 3000)), "C5363"],
        ["+420601123456", "+420601123457"],
        ["12E3", "45E6"],
        ["NA", "DE", "None", "-"],
        ["1.2.10", "1.3.11"],
        ["10²", "10³"],
        ["5%", "0.05"],
        ["2026-02-30"],
        ["2026-01-31T10:00Z", "2026-01-31T10:00"],
        ["2026-01-31T10:00+23:00"],
        ["0001-01-01T00:00+05:00"],
        ["1", "2", "many"],
        ["=1+1", "\\N x", "\\.", "a\tb"],
    ],
    ids=lambda values: values[-1],
)
def test_stays_text(column, values):
    assert column(*values) == values


def test_sql_types(parse):
    parsed = parse(
        "a,b,c,d,e,f\nx,1,TRUE,2026-01-31,2026-01-31 10:00,2026-01-31T10:00Z\ny,2,false,,2026-02-01,\n"
    )
    types = ["text", "numeric", "boolean", "date", "timestamp", "timestamptz"]
    assert [(column.key, column.sql_type) for column in parsed.columns] == [
        (f"c{index}", sql_type) for index, sql_type in enumerate(types)
    ]
    assert parsed.preview(2).rows[1] == ["y", 2, False, None, "2026-02-01T00:00:00", None]


@pytest.mark.parametrize(
    ("values", "precision", "scale", "stored"),
    [
        (["1.50", "-20.00"], 3, 1, [D("1.5"), -20]),
        (["0", "0.00"], 1, 0, [0, 0]),
        (["0.05", "0.007"], 3, 3, [D("0.05"), D("0.007")]),
        (["1.5e3", "25e-1"], 5, 1, [1500, D("2.5")]),
        (["9" * 31], 31, 0, [10**31 - 1]),
        (["1e+30", "-0.5", "0"], 32, 1, [str(10**31), "-5", "0"]),
    ],
)
def test_numbers_are_stored_in_the_narrowest_type(parse, values, precision, scale, stored):
    parsed = parse("k,v\n" + "".join(f"k,{value}\n" for value in values))
    column = parsed.columns[1]
    assert (column.precision, column.scale) == (precision, scale)
    with duckdb.connect() as database:
        rows = database.sql(f"SELECT c1 FROM read_parquet('/dev/fd/{parsed.file.fileno()}')")
        assert str(rows.types[0]) == stored_type(column).replace(" ", "")
        assert [value for (value,) in rows.fetchall()] == stored


def test_one_late_time_keeps_a_column_from_being_dates(column):
    midnights = ["2026-01-31 00:00"] * 2_000
    assert column(*midnights)[-1] == "2026-01-31"
    assert column(*midnights, "2026-01-31 00:01")[-1] == "2026-01-31T00:01:00"


def test_a_late_odd_value_is_kept_beside_its_column(read):
    table = read("day,amount\n" + "2026-01-31,5\n" * 20_000 + "2026-02-30,about 7\n")
    assert {name: values[-2:] for name, values in table.items()} == {
        "day": ["2026-01-31", None],
        "amount": [5, None],
        "day (text)": [None, "2026-02-30"],
        "amount (text)": [None, "about 7"],
    }


def test_a_late_value_settles_the_whole_column(column):
    assert column(*["03/04/2026"] * 20_000, "03/13/2026")[0] == "2026-03-04"
    assert column(*["1.234"] * 20_000, "0,5")[0] == 1234
    assert column(*["1"] * 20_000, "0.5")[-1] == D("0.5")


def test_the_date_order_holds_beside_times(column, refusal):
    values = ["3/4/2026 9:05 PM", "", "3/4/2026", "3/13/2026 12:00 AM"]
    assert column(*values) == ["2026-03-04T21:05:00", None, "2026-03-04T00:00:00", "2026-03-13T00:00:00"]
    assert refusal("at,n\n3/4/2026 9:05 PM,1\n").startswith("dateOrder")


def test_two_readings_are_refused_until_an_option_settles_them(read, refusal):
    content = "city;size\nBrno;1.234\nZlín;12\n"
    assert refusal(content) == (
        "decimalMark: In column 'size', '1.234' could be 1.234 (decimal point, POINT) "
        "or 1234 (decimal comma, COMMA). Choose the decimal mark."
    )
    assert read(content, decimal_mark="POINT")["size"] == [D("1.234"), 12]
    assert read(content, decimal_mark="COMMA")["size"] == [1234, 12]


def test_short_years_have_three_readings(read, refusal):
    content = "day,n\n01/02/03,1\n"
    assert all(iso in refusal(content) for iso in ("2003-02-01", "2003-01-02", "2001-02-03"))
    assert read(content, date_order="YMD")["day"] == ["2001-02-03"]


def test_an_option_that_cannot_apply_is_not_guessed_around(refusal):
    assert refusal("day,n\n01/02/2026,1\n", date_order="YMD").startswith("dateOrder")


def test_a_column_of_both_orders_settles_nothing(read, refusal):
    content = "day,n\n13/01/2026,1\n01/13/2026,2\n03/04/2026,3\n"
    assert "'03/04/2026'" in refusal(content)
    assert "Row 3 has '01/13/2026'" in refusal(content, date_order="DMY")


def test_another_column_settles_it(read):
    assert read("a;b;c;d\n1.234;0,5;01/02/2026;13/02/2026\n") == {
        "a": [1234],
        "b": [D("0.5")],
        "c": ["2026-02-01"],
        "d": ["2026-02-13"],
    }


def test_commas_between_fields_speak_for_the_decimal_point(read, refusal):
    assert read("a,b\nx,1.234\n")["b"] == [D("1.234")]
    assert refusal('a,b\nx,"1,234"\n').startswith("decimalMark")
    assert refusal('a,b\n"0,5",1.234\n').startswith("decimalMark")


def test_numbers_are_dates_only_under_the_name_of_one(read):
    assert read("Date,order_date,Sales to date,Day\n46053,20260131,46053,31\n") == {
        "Date": ["2026-01-31"],
        "order_date": ["2026-01-31"],
        "Sales to date": [46053],
        "Day": [31],
    }


def test_text_that_looks_the_same_is_the_same(column):
    assert column("Cafe\u0301 Nord", " Café\u00a0Nord ", "Café Nord\0\0") == ["Café Nord"] * 3
