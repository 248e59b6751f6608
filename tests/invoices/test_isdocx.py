"""ISDOC in a ZIP archive."""

from zipfile import ZIP_BZIP2, ZIP_STORED

import pytest

from chartside.invoices.files import read_file
from chartside.invoices.reading import MAX_ARCHIVE_ENTRIES, MAX_FILE_BYTES, Unreadable
from support.invoice_files import Sample, isdoc_xml, printed_pdf, zipped

SAMPLE = Sample(currency="CZK")
INVOICE = {"faktura.isdoc": isdoc_xml(SAMPLE)}
OTHER = {"older.isdoc": isdoc_xml(Sample(number="OLD-1"))}
MANIFEST = (
    '<manifest xmlns="http://isdoc.cz/namespace/2013/manifest">'
    '<maindocument filename="faktura.isdoc"/></manifest>'
)


@pytest.mark.parametrize("others", [{}, {"a.pdf": printed_pdf(Sample())}, OTHER | {"manifest.xml": MANIFEST}])
def test_the_main_document_is_read(others):
    assert read_file(zipped(others | INVOICE, ZIP_STORED), for_model=False).fields == SAMPLE.fields


def with_directory_bytes(offset, value):
    archive = zipped(INVOICE)
    start = archive.rindex(b"PK\x01\x02") + offset
    return archive[:start] + value + archive[start + len(value) :]


REFUSED = {
    "no ISDOC invoice": lambda: zipped({"a.pdf": printed_pdf(SAMPLE)}),
    "several invoices": lambda: zipped(INVOICE | OTHER),
    "manifest cannot be parsed": lambda: zipped(INVOICE | OTHER | {"manifest.xml": "<"}),
    "more than the limit of 20 MB": lambda: zipped({"a.isdoc": bytes(MAX_FILE_BYTES + 1)}),
    "more files than the limit": lambda: zipped({f"{n}": "" for n in range(MAX_ARCHIVE_ENTRIES)} | INVOICE),
    "other than Deflate": lambda: zipped(INVOICE, ZIP_BZIP2),
    "is encrypted": lambda: with_directory_bytes(8, b"\x01"),
    "is damaged": lambda: with_directory_bytes(24, b"\x10\0\0\0"),  # It understates its size.
    "cannot be opened": lambda: zipped(INVOICE)[:200],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_cause(cause):
    with pytest.raises(Unreadable, match=cause):
        read_file(REFUSED[cause](), for_model=False)
