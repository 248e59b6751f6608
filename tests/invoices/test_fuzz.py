"""Whatever is done to a file, it is refused with a cause or gives fields that can be stored."""

import random
import re
from contextlib import suppress

import pytest

from chartside.invoices.files import read_file
from chartside.invoices.layout import Cell, Layout
from chartside.invoices.reading import Unreadable
from chartside.invoices.rules import read_by_rules
from support.invoice_files import (
    Sample,
    factur_x_xml,
    hybrid_pdf,
    isdoc_xml,
    photo,
    printed_pdf,
    ubl_xml,
    zipped,
)
from support.invoice_layouts import load_layouts

ODD_TEXT = [
    "0",
    "0,00",
    "0 %",
    "-",
    "(",
    "İß",
    "e\u0301",
    "٣٤",
    "²",
    "\ud800",
    "\0",
    "9" * 40,
    "1 " * 90,
    ":",
    "$",
]


def assert_storable(fields):
    for text in filter(None, (fields.supplier, fields.number, fields.currency, fields.description)):
        assert b"\0" not in text.encode() and len(text) <= 500
    amounts = [fields.gross_amount, *(part for line in fields.vat_breakdown for part in (line.net, line.vat))]
    assert all(abs(amount) < 10**12 and amount == round(amount, 4) for amount in filter(None, amounts))
    assert all(0 <= line.rate <= 100 for line in fields.vat_breakdown)


def test_rules_on_scrambled_pages():
    chance = random.Random(1)
    pages = [
        [re.findall(r"[<>](\d+) (.*?)(?= +[<>]\d+ |$)", line) for line in plan.splitlines()]
        for plan, _ in load_layouts().values()
    ]
    texts = [text for page in pages for line in page for _, text in line] + ODD_TEXT * 20
    for _ in range(1000):
        cells = []
        for number, line in enumerate(chance.choice(pages)):
            for x, text in line:
                if chance.random() < 0.2:
                    other = chance.choice(texts)
                    text = chance.choice([other, text + other, f"{other} {text}", text[: len(text) // 2 + 1]])
                height = chance.choice([0, 10, 10, 10, 10, 10, 30])
                cells.append(Cell(text, int(x), int(x) + 4 * len(text), 13 * number, height))
        assert_storable(read_by_rules(Layout([cells])))


@pytest.mark.parametrize(
    "piece", ["1 ", "1,00 ", "a", "total ", "zahlbar ", "invoice ", "1.1.2026 ", "- ", "5% "]
)
def test_rules_on_one_endless_line_and_on_endless_rows(piece):
    assert_storable(read_by_rules(Layout([[Cell(piece * 5000 + "1,00", 0, 500, 0, 10)]])))
    rows = [Cell(f"{piece}{n},00", 100 * (n % 2), 100 * (n % 2) + 50, 12 * (n // 2), 10) for n in range(2000)]
    assert_storable(read_by_rules(Layout([rows])))


@pytest.mark.parametrize(
    "original", [zipped({"a.isdoc": isdoc_xml(Sample())}), *map(photo, ["JPEG", "PNG", "WEBP"])], ids=range(4)
)
def test_damaged_archives_and_photos(original):
    chance, refused = random.Random(3), 0
    for _ in range(500):
        content = bytearray(original)
        for _ in range(chance.randint(1, 3)):
            content[chance.randrange(-min(len(content), 150), min(len(content), 150))] = chance.randrange(256)
        try:
            read_file(bytes(content), for_model=True)
        except Unreadable:
            refused += 1
    assert refused > 10


@pytest.mark.parametrize("write", [factur_x_xml, ubl_xml, isdoc_xml, printed_pdf, hybrid_pdf])
def test_damaged_files(write):
    chance, original, read = random.Random(2), write(Sample()), 0
    values = [text.encode(errors="replace") for text in ODD_TEXT] + [b"", b"<a/>", b"&#0;", b"99999999"]
    for _ in range(100 if original.startswith(b"%PDF") else 500):
        content = original
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(content))
            start, end = start, start + chance.randint(0, 30)
            if chance.random() < 0.7 and (
                value := re.compile(rb'(?<=[>"])[^<>"\n]+(?=[<"])').search(content, start)
            ):
                start, end = value.span()
            content = content[:start] + chance.choice(values) + content[end:]
        with suppress(Unreadable):
            assert_storable(read_file(content, for_model=False).fields)
            read += 1
    assert read > 10
