"""Invoice drafts and saved invoices."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any

import strawberry
from strawberry import ID, Maybe

from chartside.core.errors import ErrorCode
from chartside.db.queries.invoices import InvoiceDraftStatus
from chartside.invoices.fields import ReadMethod
from chartside.resolvers import relations
from chartside.resolvers.invoices import invoice_drafts, invoice_fields, invoices
from chartside.resolvers.invoices.extract_invoices import extract_invoices
from chartside.schema.common import IDEMPOTENCY_KEY, INPUT, DeleteResult, Id, Node, connection, result
from chartside.schema.fields import Info, derived, described, enum, later, mutation, resolved
from chartside.schema.scalars import Upload, file_of

enum(InvoiceDraftStatus, "How a draft stands.")
enum(
    ReadMethod,
    "How an invoice was read.",
    XML="Exactly, from Factur-X, ZUGFeRD, ISDOC or UBL.",
    MODEL="By the language model.",
    RULES="From the PDF's text, by rules.",
)
enum(
    invoice_fields.InvoiceDoubt,
    "Something in a draft that a person should check.",
    DUE_BEFORE_ISSUE="The due date is before the issue date.",
    UNKNOWN_CURRENCY="The currency is not an ISO 4217 code.",
    CREDIT_NOTE_SIGN="It is a credit note that may give a credit or reverse one. Changing the amount settles it.",
)

_FIELDS = {
    "supplier": "Who issued it.",
    "number": "The supplier's number for it.",
    "gross_amount": "The total, VAT included. Negative for a credit note.",
    "currency": "An ISO 4217 code.",
    "vat_rate": "In percent. Null where there are several.",
    "issue_date": "When it was issued.",
    "due_date": "The last day to pay.",
    "description": "What was bought.",
}


@strawberry.type(description="What was charged at one VAT rate.")
class VatLine:
    rate: Decimal = described("In percent.")
    net: Decimal | None = described("The amount taxed.")
    vat: Decimal | None = described("The tax.")


@strawberry.type(description="A file that gave no draft.")
class InvoiceProblem:
    filename: str = described("Its name.")
    code: ErrorCode = described("What kind of failure it is.")
    message: str = described("Names the file and the cause.")


@strawberry.interface(
    description="What a draft and a saved invoice share. A field that could not be read is null, never a guess."
)
class InvoiceContents:
    supplier: str | None = described(_FIELDS["supplier"])
    number: str | None = described(_FIELDS["number"])
    gross_amount: Decimal | None = described(_FIELDS["gross_amount"])
    currency: str | None = described(_FIELDS["currency"])
    vat_rate: Decimal | None = described(_FIELDS["vat_rate"])
    issue_date: date | None = described(_FIELDS["issue_date"])
    due_date: date | None = described(_FIELDS["due_date"])
    description: str | None = described(_FIELDS["description"])
    read_method: ReadMethod = described("How its file was read.")
    filename: str = described("Its file's name.")
    created_at: datetime = described("When it was read, or saved.")
    vat_breakdown = derived(list[VatLine], invoice_fields.vat_breakdown, "One line for each rate.")
    missing_fields = derived(
        list[str], invoice_fields.missing_fields, "The names of the fields that are empty, for marking."
    )
    file_path = derived(
        str,
        lambda row: invoices.file_path(row.id),
        "Where to GET its file, from the server's root. A draft keeps its file only while it is open.",
    )


@strawberry.type(
    description="An invoice in the books. It belongs to one dashboard, and is a row of its dataset Invoices."
)
class Invoice(InvoiceContents, Node):
    dashboard_id: ID = described("Its dashboard's id.")
    viewer_can_edit: bool = described("Whether the viewer may correct and delete it.")
    dashboard = resolved(later("charts.dashboards.Dashboard"), relations.dashboard, "Its dashboard.")


@strawberry.type(
    description="An invoice that was read in a conversation. It is not in the books until it is saved."
)
class InvoiceDraft(InvoiceContents, Node):
    status: InvoiceDraftStatus = described("How it stands.")
    duplicate: bool = described(
        "It is open, and a saved invoice that the viewer sees, or an earlier open draft in this "
        "conversation, has its supplier and number."
    )
    doubts = derived(
        list[invoice_fields.InvoiceDoubt],
        invoice_fields.doubts,
        "What to check. It can be saved regardless.",
    )
    invoice = resolved(
        Invoice | None, relations.invoice, "What it was saved as, while that exists and the viewer sees it."
    )
    default_dashboard = resolved(
        later("charts.dashboards.Dashboard") | None,
        invoice_drafts.default_dashboard,
        "Where saveInvoice puts it by default. Null if the viewer may edit no dashboard.",
    )


def drafts_field() -> Any:
    return resolved(
        list[InvoiceDraft],
        lambda context, row: invoice_drafts.drafts(context, row.draft_ids),
        "In the files' order.",
    )


@strawberry.type(
    description="Files were read, and two messages saved: the person's, and a summary that holds the drafts."
)
class InvoicesExtracted:
    conversation: later("conversations.conversations.Conversation") = described("The conversation.")  # type: ignore[valid-type]
    problems: list[InvoiceProblem] = described("The files that gave no draft.")
    drafts = drafts_field()


@strawberry.input(description="Files to read.")
class ExtractInvoicesInput:
    conversation_id: ID = described("The conversation.")
    files: list[Upload] = described(
        "1 to 20 PDFs, invoice XML or .isdocx files, or photos, each of 20 MB at most."
    )
    text: str | None = described("The person's words, saved with the files' names.")
    idempotency_key: str | None = described(IDEMPOTENCY_KEY)


@strawberry.input(description="Corrections. A field that is left out is kept, and null clears it.")
class InvoiceFieldsInput:
    supplier: Maybe[str | None] = described(_FIELDS["supplier"])
    number: Maybe[str | None] = described(_FIELDS["number"])
    gross_amount: Maybe[Decimal | None] = described(_FIELDS["gross_amount"])
    currency: Maybe[str | None] = described(_FIELDS["currency"])
    vat_rate: Maybe[Decimal | None] = described("In percent. Changing it replaces the breakdown.")
    issue_date: Maybe[date | None] = described(_FIELDS["issue_date"])
    due_date: Maybe[date | None] = described(_FIELDS["due_date"])
    description: Maybe[str | None] = described(_FIELDS["description"])

    def given(self) -> dict[str, Any]:
        return {name: each.value for name, each in vars(self).items() if each is not None}


@strawberry.input(description="Corrections to an open draft.")
class UpdateInvoiceDraftInput:
    draft_id: ID = described("The draft.")
    fields: InvoiceFieldsInput = described("The corrections.")


@strawberry.input(description="A draft to put in the books. It needs an amount and a currency.")
class SaveInvoiceInput:
    draft_id: ID = described("The draft.")
    dashboard_id: ID | None = described(
        "One that the viewer may edit; by default the draft's defaultDashboard."
    )
    fields: InvoiceFieldsInput | None = described("Last corrections.")
    allow_duplicate: bool | None = described(
        "Without it, a saved invoice with the same supplier and number is INVALID_INPUT on this field."
    )


@strawberry.input(description="Corrections to a saved invoice.")
class UpdateInvoiceInput:
    invoice_id: ID = described("The invoice.")
    fields: InvoiceFieldsInput = described("The corrections.")


InvoiceConnection = connection(Invoice, "saved invoices")
InvoiceDraftResult = result("InvoiceDraftResult", InvoiceDraft)


@strawberry.type
class InvoiceMutations:
    @mutation(
        result("ExtractInvoicesResult", InvoicesExtracted),
        "Reads invoices into drafts. One bad file does not spoil the others; if all are bad, nothing is saved.",
        cost=10_000,
    )
    async def extract_invoices(self, info: Info, input: Annotated[ExtractInvoicesInput, INPUT]) -> object:
        files = [file_of(each, "files") for each in input.files]
        return await extract_invoices(
            info.context, input.conversation_id, files, input.text, input.idempotency_key
        )

    @mutation(InvoiceDraftResult, "Keeps corrections to an open draft.")
    async def update_invoice_draft(
        self, info: Info, input: Annotated[UpdateInvoiceDraftInput, INPUT]
    ) -> object:
        return await invoice_drafts.update(info.context, input.draft_id, input.fields.given())

    @mutation(
        InvoiceDraftResult, "Puts a draft in the books, with its file. Saving it again changes nothing."
    )
    async def save_invoice(self, info: Info, input: Annotated[SaveInvoiceInput, INPUT]) -> object:
        changes = input.fields.given() if input.fields else {}
        return await invoice_drafts.save(
            info.context, input.draft_id, input.dashboard_id, changes, bool(input.allow_duplicate)
        )

    @mutation(InvoiceDraftResult, "Discards an open draft, and deletes its file.")
    async def discard_invoice_draft(self, info: Info, id: Id) -> object:
        return await invoice_drafts.discard(info.context, id)

    @mutation(result("InvoiceResult", Invoice), "Corrects a saved invoice.")
    async def update_invoice(self, info: Info, input: Annotated[UpdateInvoiceInput, INPUT]) -> object:
        return await invoices.update(info.context, input.invoice_id, input.fields.given())

    @mutation(DeleteResult, "Deletes a saved invoice and its file.")
    async def delete_invoice(self, info: Info, id: Id) -> object:
        return await invoices.delete(info.context, id)
