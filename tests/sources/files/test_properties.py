"""Any table survives being saved, and any input ends in a table or a refusal."""

import csv
import io
import json
import random
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chartside.core.errors import Failure
from chartside.sources.files.cells import Kind, classify
from chartside.sources.files.dates import parse_moment
from chartside.sources.files.formats import delimited
from chartside.sources.files.grid import tidy
from chartside.sources.files.numbers import parse_number

PIECES = [
    *[
        "0",
        "1",
        "5",
        "9",
        "00",
        "12",
        "13",
        "31",
        "000",
        "234",
        "2026",
        "9999",
        "0001",
        ".",
        ",",
        "-",
        "+",
        "/",
        ":",
        "(",
        ")",
        "'",
        "e",
        "E",
        "T",
        "Z",
        "%",
        "$",
        "€",
        "Kč",
        "Jan",
        "mai",
        "pm",
        "٣",
        "²",
        "５",
        "−",
    ],
    *(" ", "\u00a0", "2026-01-31", "1/2/", "T10:00", " 23:59:59", "+05:30", "n/a", "true"),
]
amounts = st.decimals(-(10**15), 10**15, places=2) | st.decimals(-999, 999, places=3)
days = st.dates(date(1000, 1, 1))
words = st.text('ab ,;|\t"\n\\é', max_size=8).map(lambda text: f"x{text}x")
LOCALES = [
    (",", "POINT", "", "YMD", "{:%Y-%m-%d}"),
    (",", "POINT", ",", "MDY", "{0.month}/{0.day}/{0.year}"),
    (";", "COMMA", ".", "DMY", "{:%d.%m.%Y}"),
    ("\t", "COMMA", "\u00a0", "DMY", "{:%d %b %Y}"),
    (";", "POINT", "'", "DMY", "{:%d/%m/%Y}"),
]


@settings(max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(words, amounts, days), min_size=1, max_size=8),
    st.sampled_from(LOCALES),
    st.sampled_from(["{}", "{} €"]),
    st.sampled_from(["\r\n", "\n"]),
)
def test_a_saved_table_is_read_back_or_asked_about(read, rows, locale, money, line_end):
    separator, mark, group, order, day_format = locale
    marks = str.maketrans({",": group, ".": "." if mark == "POINT" else ","})
    writer = csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=line_end)
    writer.writerow(names := ["name", "amount", "when"])
    for name, amount, day in rows:
        writer.writerow([name, money.format(f"{amount:,f}".translate(marks)), day_format.format(day)])
    columns = zip(*((name, amount, day.isoformat()) for name, amount, day in rows), strict=True)
    expected = dict(zip(names, map(list, columns), strict=True))
    assert read(text.getvalue(), decimal_mark=mark, date_order=order) == expected
    try:
        assert read(text.getvalue()) == expected
    except Failure as failure:
        assert failure.field in ("decimalMark", "dateOrder")


def scrambled(draw):
    return "".join(draw.choices(PIECES, k=draw.randint(1, 6))).strip()


def test_what_the_parsers_accept_is_well_formed():
    draw, numbers, moments = random.Random(1), 0, 0
    for text in (scrambled(draw) for _ in range(40_000)):
        if number := parse_number(text):
            numbers += all(Decimal(reading).is_finite() for reading in number.readings.values())
        moment = parse_moment(text)
        if moment:
            moments += all(map(datetime.fromisoformat, moment.readings.values()))
    assert min(numbers, moments) > 100


def stored_form(text, among_times=False):
    """What the rules say that one value is, under a decimal comma and with the day first."""
    cell = classify(text)
    if cell.kind is Kind.NUMBER:
        return Decimal(cell.reading("COMMA"))
    moment = datetime.fromisoformat(cell.reading("DMY"))
    if cell.detail == "date" and not among_times:
        return moment.date().isoformat()
    return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()


def test_any_spelling_is_stored_as_the_rules_read_it(read):
    draw = random.Random(2)
    values = {text for _ in range(30_000) if parse_number(text := scrambled(draw)) or parse_moment(text)}
    values = {text for text in values if classify(text).readings.keys() & {"COMMA", "DMY"}}
    record = {f"v{index}": value for index, value in enumerate(draw.sample(sorted(values), 200))}
    table = read(json.dumps([record]), decimal_mark="COMMA", date_order="DMY")
    assert table == {name: [stored_form(value)] for name, value in record.items()}


def any_number(draw):
    return Decimal(draw.randrange(-(10 ** draw.randint(1, 9)), 10**9)).scaleb(-draw.randrange(5))


def any_time(draw):
    return datetime(2025, 1, 1, 0, 0, 1) + timedelta(
        minutes=draw.randrange(10**5), milliseconds=draw.random()
    )


REGIONAL = str.maketrans(",.", ".,")
SPELLINGS = {
    "plain": lambda draw: f"{any_number(draw):f}".replace(".", ","),
    "grouped": lambda draw: f"{any_number(draw):,f}".translate(REGIONAL) + draw.choice([" kr.", "", " "]),
    "both marks": lambda draw: f"{any_number(draw):,.2f}".translate(draw.choice([REGIONAL, {}])),
    "signs": lambda draw: draw.choice(["({})", "{}-", "−{}", "+{}", "-€{}"]).format(draw.randrange(10**6)),
    "exponents": lambda draw: f"{any_number(draw):e}",
    "floats": lambda draw: repr(draw.uniform(-1, 1) * 10.0 ** draw.randint(-8, 5)),
    "wide": lambda draw: repr(draw.choice([0, 1, -1]) * draw.random() * 10.0 ** draw.randint(-40, 40)),
    "iso": lambda draw: any_time(draw).isoformat(draw.choice("T ")) + draw.choice(["", " "]),
    "nanoseconds": lambda draw: f"{any_time(draw):%F %T}{draw.choice('.,')}{draw.randrange(10**9):09}",
    "offsets": lambda draw: f"{any_time(draw):%FT%R}" + draw.choice(["Z", "+05:30", "-0800", " UTC", "+01"]),
    "twelve hours": lambda draw: any_time(draw).strftime(draw.choice(["%-d/%-m/%Y %-I:%M %p", "%F %I:%M%P"])),
    "named months": lambda draw: f"{any_time(draw):%a, %d %b %Y at %-H:%M:%S.%f} GMT",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_long_column_is_stored_as_the_rules_read_each_value(read, spelling):
    draw = random.Random(4)
    values = [SPELLINGS[spelling](draw) for _ in range(3_000)]
    expected = [stored_form(value, among_times=True) for value in values]
    strays = ["2026-02-30 10:00", "12" if isinstance(expected[0], str) else "2026-01-31 10:00"]
    values[47], values[94], values[500], values[501] = *strays, "n/a", ""
    expected[47] = expected[94] = expected[500] = expected[501] = None
    content = "k;v\n" + "".join(f"k;{value}\n" for value in values)
    mark = None if spelling in ("both marks", "exponents", "floats", "wide") else "COMMA"
    table = read(content, decimal_mark=mark, date_order="DMY")
    assert table["v"] == expected
    assert {row: text for row, text in enumerate(table["v (text)"]) if text} == {47: strays[0], 94: strays[1]}


def test_text_is_tidied_alike_in_python_and_in_sql(read):
    draw = random.Random(5)
    letters = "aež京й\u0301\u212b\u00a0\u202f\u2003\u3000\x1c\x85 \t\n'\0"
    values = ["".join(draw.choices(letters, k=draw.randint(1, 4))) for _ in range(2_000)]
    table = read(json.dumps([{"v": value} for value in values]))
    assert table["v"] == [tidy(value) or None for value in values]


def test_duckdb_and_python_split_a_file_alike(read, monkeypatch):
    def outcome(content, end_lines):
        monkeypatch.setattr(delimited, "_END_LINES", end_lines)
        try:
            return read(content, encoding="utf-8")
        except Failure as failure:
            return failure.message

    draw = random.Random(6)
    for _ in range(30):
        pieces = ['"', '"', '""', '"x"', ",", ",", " ", "\n", "\r\n", "\r", "y", "\\", "#", "a,b\n", ",\n"]
        odd = "".join(draw.choices(pieces, k=draw.randint(1, 5)))
        row = draw.choice(["{}\n", "p,{}\n", "{},q\n", 'p,"{}"\n']).format(odd)
        before = draw.randrange(105, 150)
        content = "a,b\n" + "p,q\n" * before + row + "p,q\n" * (170 - before)
        assert outcome(content, 40) == outcome(content, 1_000), repr(row)


def test_damaged_files_end_in_a_table_or_a_refusal(read):
    draw, tables = random.Random(3), 0
    originals = [path.read_bytes() for path in sorted(Path(__file__).with_name("samples").glob("*.csv"))]
    originals += [b'[{"a": 1.5, "b": {"c": [1, "x"]}}, {"a": null}]', b'[["a", "b"], [1, 2], ["Total", 2]]']
    for _ in range(150):
        content = bytearray(draw.choice(originals))
        for _ in range(draw.randint(1, 4)):
            at = draw.randrange(len(content) + 1)
            content[at : at + draw.randrange(6)] = draw.choices(
                b'\0\n\r",;\t []{}:1.-#\x1a', k=draw.randrange(4)
            )
        with suppress(Failure):
            tables += bool(read(bytes(content), encoding="cp1250"))
    assert tables > 30
