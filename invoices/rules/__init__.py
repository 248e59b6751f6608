"""Reads the printed text of an invoice with no model."""

from chartside.invoices.fields import InvoiceFields, checked_fields
from chartside.invoices.layout import Layout

from .dates import issue_and_due_dates
from .dollars import dollar_of_supplier
from .figures import read_figures
from .heading import Kind, cancels_credit_note, invoice_number, kind_of_document
from .items import description
from .money import document_currency
from .supplier import supplier_name
from .total import invoice_total
from .vat import vat_lines


def read_by_rules(layout: Layout) -> InvoiceFields:
    figures = read_figures(layout)
    kind = kind_of_document(layout, figures)
    total = invoice_total(figures)
    sign_is_unknown = kind is Kind.CORRECTION and total is not None and total.value > 0
    is_negative = total is not None and total.value < 0
    supplier = supplier_name(layout, figures)
    issue_date, due_date = issue_and_due_dates(layout)
    return checked_fields(
        supplier=supplier,
        number=invoice_number(layout, kind),
        total=total.value if total and not sign_is_unknown else None,
        is_negative=kind is Kind.CREDIT_NOTE or is_negative,
        sign_in_doubt=kind is Kind.CREDIT_NOTE and (is_negative or cancels_credit_note(layout)),
        currency=document_currency(
            layout, total.currency if total else None, lambda: dollar_of_supplier(layout, supplier)
        ),
        vat_lines=vat_lines(layout, figures, total) if total else (),
        issue_date=issue_date,
        due_date=due_date,
        description=description(layout, figures),
    )
