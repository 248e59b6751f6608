import json
from dataclasses import replace

import jsonschema
import pytest

from chartside.invoices.fields import MAX_DESCRIPTION_LENGTH, InvoiceFields
from chartside.invoices.model_answer import TOOL_SCHEMA, fields_from_arguments
from support.invoice_files import Sample

ANSWER = {
    "supplier": "Example Supplies Ltd",
    "number": "INV-1001",
    "is_credit_note": False,
    "gross_amount": "121.00",
    "currency": "EUR",
    "vat_breakdown": [{"rate": "21", "net": "100.00", "vat": "21.00"}],
    "issue_date": "2026-03-05",
    "due_date": "2026-03-19",
    "description": "Printer paper",
}


def read(**changes):
    return fields_from_arguments(json.dumps(ANSWER | changes))


def test_an_answer_that_fits_the_schema_gives_every_field():
    jsonschema.validate(ANSWER, TOOL_SCHEMA)
    assert read() == Sample().fields


@pytest.mark.parametrize("amount", ["121.00", "-121.00", 121, -121.0])
def test_a_credit_note_is_negative(amount):
    expected = replace(Sample(credit_note=True).fields, sign_in_doubt=float(amount) < 0)
    assert read(is_credit_note=True, gross_amount=amount) == expected


def test_a_number_does_not_pass_through_a_float():
    assert (
        str(fields_from_arguments('{"gross_amount": 999999999999.9999}').gross_amount) == "999999999999.9999"
    )


def test_several_rates_leave_the_rate_empty():
    fields = read(vat_breakdown=[{"rate": "21%", "net": "1"}, {"rate": 12}, {"rate": "21.0", "net": 2}])
    assert fields.vat_rate is None
    assert [(line.rate, line.net) for line in fields.vat_breakdown] == [(12, None), (21, 3)]


@pytest.mark.parametrize("second", [{"rate": "reduced"}, {"rate": "120"}, "12"])
def test_one_unusable_rate_does_not_make_the_other_the_only_one(second):
    fields = read(vat_breakdown=[{"rate": "21"}, second])
    assert (fields.vat_rate, fields.vat_breakdown) == (None, ())


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("gross_amount", value) for value in ("1,210", "about 5", float("nan"), 1e300, True, [1])),
        *(("issue_date", value) for value in ("03/04/2026", "2026-02-30", "0001-01-01", "2026-03-051")),
        *(("supplier", value) for value in ("", " N/A ", "\0", {"name": "x"})),
        ("currency", "euros"),
        ("number", "7" * 101),
    ],
)
def test_an_unusable_field_is_empty_and_the_rest_are_kept(field, value):
    assert read(**{field: value}) == replace(Sample().fields, **{field: None})


def test_text_is_made_storable():
    fields = read(supplier="Ex\0ample\ud800\n\u202eLtd", description="a" * 9000)
    assert (fields.supplier, len(fields.description)) == ("Ex ample Ltd", MAX_DESCRIPTION_LENGTH)


@pytest.mark.parametrize("arguments", ["", "null", "[1]", '{"supplier": "Ex', "[" * 100_000], ids=len)
def test_an_unusable_answer_gives_no_fields(arguments):
    assert fields_from_arguments(arguments) == InvoiceFields()
