"""Any table survives being saved, and any input ends in a table or a refusal."""

import csv
import io
import json
import random
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import asyncpg
from hypothesis import given, settings
from hypothesis import strategies as st

from chartside.core.errors import Failure
from chartside.sources.files.dates import iso_type, parse_moment
from chartside.sources.files.load import store_table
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


@settings(max_examples=150)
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
        if sql_type := iso_type(text.encode()):
            assert moment, text
            assert moment.sql_type == sql_type, text
            assert datetime.fromisoformat(moment.readings["YMD"]) == datetime.fromisoformat(text)
    assert min(numbers, moments) > 100


async def test_postgresql_takes_whatever_is_read(parse, empty_database):
    draw = random.Random(2)
    values = [text for _ in range(30_000) if parse_number(text := scrambled(draw)) or parse_moment(text)]
    values = draw.sample(sorted(set(values)), 600)
    content = json.dumps([{f"v{index}": value for index, value in enumerate(values)}])
    parsed = parse(content, decimal_mark="COMMA", date_order="DMY")
    connection = await asyncpg.connect(empty_database)
    try:
        async with connection.transaction():
            await store_table(connection, parsed, "public", "fuzzed")
        stored = list(await connection.fetchrow("SELECT * FROM fuzzed"))[1:]
    finally:
        await connection.close()
    assert [v.isoformat() if isinstance(v, date) else v for v in stored] == parsed.preview(1).rows[0]


def test_damaged_files_end_in_a_table_or_a_refusal(read):
    draw, tables = random.Random(3), 0
    originals = [path.read_bytes() for path in sorted(Path(__file__).with_name("samples").glob("*.csv"))]
    originals += [b'[{"a": 1.5, "b": {"c": [1, "x"]}}, {"a": null}]', b'[["a", "b"], [1, 2], ["Total", 2]]']
    for _ in range(500):
        content = bytearray(draw.choice(originals))
        for _ in range(draw.randint(1, 4)):
            at = draw.randrange(len(content) + 1)
            content[at : at + draw.randrange(6)] = draw.choices(
                b'\0\n\r",;\t []{}:1.-#\x1a', k=draw.randrange(4)
            )
        with suppress(Failure):
            tables += bool(read(bytes(content), encoding="cp1250"))
    assert tables > 100
