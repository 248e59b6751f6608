"""Builds sample invoices as PDF and XML. The PDFs need DejaVu Sans (Debian: fonts-dejavu-core).

`Sample()` describes an invoice; `printed_pdf`, `hybrid_pdf`, `scanned_pdf`, `encrypted_pdf` and the
`*_xml` functions write it, and `sample.fields` is what a reader should find.
"""

import io
import random
import re
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import pypdfium2 as pdfium
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from chartside.invoices.fields import InvoiceFields, VatLine

FONT = "DejaVuSans"


@dataclass(frozen=True)
class Sample:
    supplier: str = "Example Supplies Ltd"
    number: str = "INV-1001"
    currency: str = "EUR"
    issue_date: date = date(2026, 3, 5)
    due_date: date = date(2026, 3, 19)
    # The name, net amount and VAT rate of each item; no two share a rate.
    items: tuple[tuple[str, str, str], ...] = (("Printer paper", "100.00", "21"),)
    credit_note: bool = False

    @property
    def lines(self):
        return [
            (name, Decimal(net), Decimal(rate), round(Decimal(net) * Decimal(rate) / 100, 2))
            for name, net, rate in self.items
        ]

    @property
    def net(self):
        return sum(net for _, net, _, _ in self.lines)

    @property
    def gross(self):
        return sum(net + vat for _, net, _, vat in self.lines)

    @property
    def fields(self):
        sign = -1 if self.credit_note else 1
        by_rate = sorted((rate, sign * net, sign * vat) for _, net, rate, vat in self.lines)
        return InvoiceFields(
            supplier=self.supplier,
            number=self.number,
            gross_amount=sign * self.gross,
            currency=self.currency,
            vat_rate=by_rate[0][0] if len(by_rate) == 1 else None,
            vat_breakdown=tuple(VatLine(*line) for line in by_rate),
            issue_date=self.issue_date,
            due_date=self.due_date,
            description="; ".join(name for name, _, _ in self.items),
        )


def pdf_of(page_plan, *, password=None, shuffled=False, turned=False):
    """Draw a plan, in which each line of text is a line of the page and "---" starts the next page.

    "<40 text" starts text at 40 points, ">555 text" ends it there, and "^18" sets the line's font size.
    `shuffled` draws the pieces in a random order; `turned` draws them sideways on a rotated page.
    """
    if FONT not in pdfmetrics.getRegisteredFontNames():
        pdfmetrics.registerFont(TTFont(FONT, f"{FONT}.ttf"))
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(595, 842), encrypt=password, invariant=True)
    for page in page_plan.split("\n---\n"):
        pieces, y = [], 810
        for line in page.splitlines():
            size = int(sized[1]) if (sized := re.match(r"\s*\^(\d+)", line)) else 9
            y -= 1.45 * size
            pieces += [(size, y, *piece) for piece in re.findall(r"([<>])(\d+) (.*?)(?= +[<>]\d+ |$)", line)]
        if shuffled:
            random.Random(1).shuffle(pieces)
        if turned:
            canvas.setPageRotation(90)
            canvas.transform(0, 1, -1, 0, 842, 0)
        for size, y, side, x, text in pieces:
            canvas.setFont(FONT, size)
            (canvas.drawString if side == "<" else canvas.drawRightString)(int(x), y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def page_plan(sample):
    title = "Credit note" if sample.credit_note else "Invoice"
    return "\n".join(
        [
            f"^20 <40 {title}",
            f"<40 Supplier <340 {title} number: <450 {sample.number}",
            f"<40 {sample.supplier} <340 Issue date: <450 {sample.issue_date}",
            f"<40 1 Sample Street, Exampleton <340 Due date: <450 {sample.due_date}",
            "\n<40 Bill to\n<40 Example Customer Ltd\n",
            "<40 Description >555 Amount",
            *(f"<40 {name} >555 {net:,}" for name, net, _, _ in sample.lines),
            f"\n<300 Subtotal >555 {sample.net:,}",
            *(f"<300 VAT {rate}% >480 {net:,} >555 {vat:,}" for _, net, rate, vat in sample.lines),
            f"<300 Total >555 {sample.gross:,} {sample.currency}",
        ]
    )


def printed_pdf(sample):
    return pdf_of(page_plan(sample))


def encrypted_pdf(sample):
    return pdf_of(page_plan(sample), password="secret")


def hybrid_pdf(sample):
    """A Factur-X invoice: the printed page with its XML attached."""
    return with_attachment(printed_pdf(sample), "factur-x.xml", factur_x_xml(sample))


def scanned_pdf(sample, *, pages=1, stamp=""):
    """A picture of the printed page, with no text but the scanner's `stamp`."""
    with closing(pdfium.PdfDocument(printed_pdf(sample))) as document:
        picture = ImageReader(document[0].render(grayscale=True).to_pil().copy())
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(595, 842), invariant=True)
    for _ in range(pages):
        canvas.drawImage(picture, 0, 0, 595, 842)
        canvas.drawString(40, 20, stamp)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def photo(format, picture=None, **options):
    file = io.BytesIO()
    (picture or Image.new("RGB", (60, 80), "white")).save(file, format, **options)
    return file.getvalue()


def zipped(files, method=ZIP_DEFLATED):
    file = io.BytesIO()
    with ZipFile(file, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_attachment(pdf, name, content):
    file = io.BytesIO()
    with closing(pdfium.PdfDocument(pdf)) as document:
        document.new_attachment(name).set_data(content)
        document.save(file)
    return file.getvalue()


def without_attachments(pdf):
    file = io.BytesIO()
    with closing(pdfium.PdfDocument(pdf)) as document:
        while document.count_attachments():
            document.del_attachment(0)
        document.save(file)
    return file.getvalue()


def _element(path, *content):
    """Nested elements: _element("a/b", 1) is <a><b>1</b></a>."""
    xml = "".join(map(str, content))
    for step in reversed(path.split("/")):
        xml = f"<{step}>{xml}</{step.split()[0]}>"
    return xml + "\n"


def _document(root, namespaces, *content):
    declaration = '<?xml version="1.0" encoding="UTF-8"?>'
    return f"{declaration}\n<{root} {namespaces}>\n{''.join(content)}</{root}>\n".encode()


def factur_x_xml(sample):
    """Factur-X, which is also ZUGFeRD 2."""
    e, standard = _element, "urn:un:unece:uncefact:data:standard"
    day = 'udt:DateTimeString format="102"'
    return _document(
        "rsm:CrossIndustryInvoice",
        f'xmlns:rsm="{standard}:CrossIndustryInvoice:100" xmlns:udt="{standard}:UnqualifiedDataType:100" '
        f'xmlns="{standard}:ReusableAggregateBusinessInformationEntity:100"',
        e(
            "rsm:ExchangedDocument",
            e("ID", escape(sample.number)),
            e("TypeCode", 381 if sample.credit_note else 380),
            e(f"IssueDateTime/{day}", f"{sample.issue_date:%Y%m%d}"),
        ),
        e(
            "rsm:SupplyChainTradeTransaction",
            *(
                e("IncludedSupplyChainTradeLineItem/SpecifiedTradeProduct/Name", escape(name))
                for name, _, _ in sample.items
            ),
            e(
                "ApplicableHeaderTradeAgreement",
                e("SellerTradeParty/Name", escape(sample.supplier)),
                e("BuyerTradeParty/Name", "Example Customer Ltd"),
            ),
            e(
                "ApplicableHeaderTradeSettlement",
                e("InvoiceCurrencyCode", sample.currency),
                *(
                    e(
                        "ApplicableTradeTax",
                        e("CalculatedAmount", vat),
                        e("BasisAmount", net),
                        e("RateApplicablePercent", rate),
                    )
                    for _, net, rate, vat in sample.lines
                ),
                e(f"SpecifiedTradePaymentTerms/DueDateDateTime/{day}", f"{sample.due_date:%Y%m%d}"),
                e(
                    "SpecifiedTradeSettlementHeaderMonetarySummation",
                    e("TaxBasisTotalAmount", sample.net),
                    e("GrandTotalAmount", sample.gross),
                    e("TotalPrepaidAmount", "10.00"),
                    e("DuePayableAmount", sample.gross - 10),
                ),
            ),
        ),
    )


def zugferd_1_xml(sample):
    xml = factur_x_xml(sample)
    for current, first in (
        (
            b"urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100",
            b"urn:ferd:CrossIndustryDocument:invoice:1p0",
        ),
        (b"CrossIndustryInvoice", b"CrossIndustryDocument"),
        (b"rsm:ExchangedDocument", b"rsm:HeaderExchangedDocument"),
        (b"rsm:SupplyChain", b"rsm:SpecifiedSupplyChain"),
        (b"ApplicableHeader", b"ApplicableSupplyChain"),
        (b"HeaderMonetary", b"Monetary"),
        (b"RateApplicable", b"Applicable"),
    ):
        xml = xml.replace(current, first)
    return xml


def ubl_xml(sample):
    e, standard = _element, "urn:oasis:names:specification:ubl:schema:xsd"
    kind = "CreditNote" if sample.credit_note else "Invoice"
    money = f'currencyID="{sample.currency}"'
    return _document(
        kind,
        f'xmlns="{standard}:{kind}-2" xmlns:a="{standard}:CommonAggregateComponents-2" '
        f'xmlns:b="{standard}:CommonBasicComponents-2"',
        e("b:ID", escape(sample.number)),
        e("b:IssueDate", sample.issue_date),
        e("b:DocumentCurrencyCode", sample.currency),
        e("a:AccountingSupplierParty/a:Party/a:PartyLegalEntity/b:RegistrationName", escape(sample.supplier)),
        e("a:PaymentMeans/b:PaymentDueDate", sample.due_date),
        e(
            "a:TaxTotal",
            *(
                e(
                    "a:TaxSubtotal",
                    e(f"b:TaxableAmount {money}", net),
                    e(f"b:TaxAmount {money}", vat),
                    e("a:TaxCategory/b:Percent", rate),
                )
                for _, net, rate, vat in sample.lines
            ),
        ),
        e(
            "a:LegalMonetaryTotal",
            e(f"b:TaxInclusiveAmount {money}", sample.gross),
            e(f"b:PayableAmount {money}", sample.gross - 10),
        ),
        *(e(f"a:{kind}Line/a:Item/b:Name", escape(name)) for name, _, _ in sample.items),
    )


def isdoc_xml(sample, *, rounding="0"):
    """In any currency but crowns, each amount is also given in crowns, at 25 to one."""
    e, is_foreign = _element, sample.currency != "CZK"

    def money(name, amount):
        return e(f"{name}Curr", amount) + e(name, amount * 25) if is_foreign else e(name, amount)

    return _document(
        "Invoice",
        'xmlns="http://isdoc.cz/namespace/2013" version="6.0.2"',
        e("DocumentType", 2 if sample.credit_note else 1),
        e("ID", escape(sample.number)),
        e("IssueDate", sample.issue_date),
        e("LocalCurrencyCode", "CZK"),
        e("ForeignCurrencyCode", sample.currency) * is_foreign,
        e("AccountingSupplierParty/Party/PartyName/Name", escape(sample.supplier)),
        e("InvoiceLines", *(e("InvoiceLine/Item/Description", escape(name)) for name, _, _ in sample.items)),
        e(
            "TaxTotal",
            *(
                e(
                    "TaxSubTotal",
                    money("TaxableAmount", net),
                    money("TaxAmount", vat),
                    e("TaxCategory/Percent", rate),
                )
                for _, net, rate, vat in sample.lines
            ),
        ),
        e(
            "LegalMonetaryTotal",
            money("TaxInclusiveAmount", sample.gross),
            money("PayableRoundingAmount", Decimal(rounding)),
            money("PayableAmount", sample.gross + Decimal(rounding) - 10),
        ),
        e("PaymentMeans/Payment/Details/PaymentDueDate", sample.due_date),
    )
