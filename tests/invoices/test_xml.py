"""Reading invoice XML, plain and attached to a PDF."""

from dataclasses import replace
from decimal import Decimal

import pytest

from chartside.invoices.fields import ReadMethod
from chartside.invoices.files import read_file
from chartside.invoices.reading import Finished, Unreadable
from support.invoice_files import (
    Sample,
    factur_x_xml,
    isdoc_xml,
    printed_pdf,
    ubl_xml,
    with_attachment,
    zugferd_1_xml,
)

CZECH = Sample(supplier="Příklad & syn s.r.o.", currency="CZK")
TWO_RATES = Sample(items=(("Paper", "1000.00", "21"), ("Books", "50.00", "12")))
FORMATS = pytest.mark.parametrize("write", [factur_x_xml, zugferd_1_xml, ubl_xml, isdoc_xml])


def read(content):
    return read_file(content, for_model=False).fields


@FORMATS
@pytest.mark.parametrize("sample", [CZECH, TWO_RATES, replace(TWO_RATES, credit_note=True)])
def test_every_field_is_read(write, sample):
    assert read_file(write(sample), for_model=True) == Finished(sample.fields, ReadMethod.XML)


@FORMATS
def test_attached_xml_wins_over_the_printed_page(write):
    pdf = with_attachment(printed_pdf(Sample()), "terms.xml", b"<terms/>")
    name = "invoice.isdoc" if write is isdoc_xml else "ZUGFeRD-invoice.XML"
    assert read(with_attachment(pdf, name, write(CZECH))) == CZECH.fields


@pytest.mark.parametrize("xml", [factur_x_xml(CZECH)[:900], factur_x_xml(CZECH).replace(b"121.00", b"")])
def test_a_broken_attachment_leaves_the_printed_page(xml):
    pdf = with_attachment(printed_pdf(Sample()), "factur-x.xml", xml)
    assert read_file(pdf, for_model=False) == Finished(Sample().fields, ReadMethod.RULES)


@pytest.mark.parametrize(
    ("encoding", "declared", "start"),
    [
        ("utf-8-sig", "UTF-8", ""),
        ("utf-8", "UTF-8", "\r\n "),
        ("utf-8-sig", "UTF-8", "\r\n "),
        ("utf-16", "UTF-16", ""),
        ("cp1250", "windows-1250", ""),
    ],
)
def test_xml_is_read_however_it_was_saved(encoding, declared, start):
    text = start + isdoc_xml(CZECH).decode().replace("UTF-8", declared).replace("\n", "\r\n")
    assert read(text.encode(encoding)) == CZECH.fields


@FORMATS
@pytest.mark.parametrize(
    ("credit_note", "net", "sign", "in_doubt"),
    [(True, "100", -1, False), (True, "-100", 1, True), (False, "-100", -1, False)],
)
def test_a_credit_note_reverses_the_sign_of_its_total(write, credit_note, net, sign, in_doubt):
    fields = read(write(Sample(items=(("Paper", net, "21"),), credit_note=credit_note)))
    (line,) = fields.vat_breakdown
    assert (fields.gross_amount, line.net, line.vat) == (121 * sign, 100 * sign, 21 * sign)
    assert fields.sign_in_doubt == in_doubt


def in_envelope(*documents):
    return (
        b'<StandardBusinessDocument xmlns="http://www.unece.org/cefact/namespaces/StandardBusinessDocumentHeader">'
        b"<StandardBusinessDocumentHeader><HeaderVersion>1.0</HeaderVersion></StandardBusinessDocumentHeader>"
        b"%b</StandardBusinessDocument>" % b"".join(each.split(b"?>")[-1] for each in documents)
    )


@pytest.mark.parametrize("write", [ubl_xml, factur_x_xml])
@pytest.mark.parametrize("sample", [CZECH, replace(TWO_RATES, credit_note=True)])
def test_an_invoice_is_read_from_its_peppol_envelope(write, sample):
    assert read(in_envelope(write(sample))) == sample.fields


@pytest.mark.parametrize(
    "documents", [[], [b"<Order/>"], [ubl_xml(CZECH)] * 2, [in_envelope(ubl_xml(CZECH))]], ids=range(4)
)
def test_an_envelope_must_hold_one_invoice(documents):
    with pytest.raises(Unreadable, match="holds no single invoice"):
        read(in_envelope(*documents))


def test_a_self_billed_invoice_is_positive():
    assert read(factur_x_xml(CZECH).replace(b">380<", b">389<")).gross_amount == 121


def test_an_isdoc_total_includes_its_rounding():
    sample = replace(CZECH, items=(("Paper", "100.50", "12"),))
    assert read(isdoc_xml(sample, rounding="0.44")).gross_amount == Decimal("113.00")


@pytest.mark.parametrize("written", ["1,210", "NaN", "1e3", "1_0", "9" * 13, "1.23456", ""])
def test_an_amount_that_is_no_plain_decimal_is_empty(written):
    fields = read(factur_x_xml(CZECH).replace(b"121.00", written.encode()))
    assert fields == replace(CZECH.fields, gross_amount=None)


def test_entities_are_never_expanded():
    xml = (
        factur_x_xml(CZECH)
        .replace(b"?>", b'?><!DOCTYPE a [<!ENTITY e "text">]>')
        .replace(b"INV-1001", b"&e;")
    )
    with pytest.raises(Unreadable, match="DOCTYPE"):
        read(xml)
