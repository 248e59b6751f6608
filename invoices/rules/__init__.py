"""Reads the printed text of an invoice in English, Czech, German or French, with no model."""

from chartside.invoices.fields import InvoiceFields, checked_fields
from chartside.invoices.layout import Layout

from .dates import issue_and_due_dates
from .figures import read_figures
from .heading import Kind, invoice_number, kind_of_document
from .items import description
from .money import document_currency
from .supplier import supplier_name
from .total import invoice_total
from .vat import vat_lines


def read_by_rules(layout: Layout) -> InvoiceFields:
    figures = read_figures(layout)
    kind = kind_of_document(layout, figures)
    total = invoice_total(figures)
    sign_in_doubt = kind is Kind.CORRECTION and total is not None and total.value > 0
    issue_date, due_date = issue_and_due_dates(layout)
    return checked_fields(
        supplier=supplier_name(layout, figures),
        number=invoice_number(layout, kind),
        total=total.value if total and not sign_in_doubt else None,
        is_credit_note=kind is Kind.CREDIT_NOTE or (total is not None and total.value < 0),
        currency=document_currency(layout, total.currency if total else None),
        vat_lines=vat_lines(layout, figures, total) if total else (),
        issue_date=issue_date,
        due_date=due_date,
        description=description(layout, figures),
    )
