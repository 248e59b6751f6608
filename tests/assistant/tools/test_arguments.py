"""Tools' schemas without references, and arguments whose types a model or its server got wrong."""

from decimal import Decimal
from typing import Literal

import jsonschema
import pytest
from pydantic import Field, ValidationError

from chartside.assistant.tools.calls import TOOLS
from chartside.assistant.tools.tool import Arguments, Tool


class Rule(Arguments):
    """A rule."""

    title: str
    values: list[str]
    size: Literal["S", "L"] | None = "S"


class Sample(Arguments):
    rule: Rule = Field(description="The first.")
    rules: list[Rule] = Field(default_factory=list)
    label: str | None = "kept"
    colors: list[str] | None = Field(default_factory=list)
    ratio: Decimal | int = 0
    flag: bool = True


SAMPLE = Tool("sample", "", Sample, None)
RULE = '{"title": "a", "values": []}'


@pytest.mark.parametrize("tool", [SAMPLE, *TOOLS.values()], ids=lambda tool: tool.name)
def test_a_schema_is_valid_and_has_no_references(tool):
    jsonschema.Draft202012Validator.check_schema(tool.schema)
    assert "$ref" not in str(tool.schema) and "$defs" not in str(tool.schema)


def test_inlining_keeps_a_fields_description_and_a_field_named_title():
    rule = SAMPLE.schema["properties"]["rule"]
    assert (rule["type"], rule["description"], "title" in rule["properties"]) == (
        "object",
        "The first.",
        True,
    )


@pytest.mark.parametrize(
    ("field", "given", "expected"),
    [
        ("rules", r'"[{\"title\": 7, \"values\": null}]"', [Rule(title="7", values=[])]),
        (
            "rules",
            '[{"title": "{}", "values": [0.10, 12345678901234567890123, true], "size": "null"}]',
            [Rule(title="{}", values=["0.10", "12345678901234567890123", "true"], size=None)],
        ),
        ("rules", "null", []),
        ("label", '"null"', "null"),
        ("label", '"[1]"', "[1]"),
        ("label", "null", None),
        ("colors", "null", None),
        ("ratio", "0.25", Decimal("0.25")),
        ("flag", "null", True),
        ("flag", '"false"', False),
    ],
)
def test_a_slip_is_mended_and_what_is_right_is_left_alone(field, given, expected):
    assert getattr(SAMPLE.parse(f'{{"rule": {RULE}, "{field}": {given}}}'), field) == expected


@pytest.mark.parametrize(
    "arguments",
    ['{"rule": "a rule"}', '{"rule": null}', '{"rule": ', "[" * 5000, f'{{"rule": {RULE}, "other": null}}'],
    ids=["words", "null", "cut", "deep", "unknown field"],
)
def test_anything_else_is_still_refused(arguments):
    with pytest.raises(ValidationError):
        SAMPLE.parse(arguments)
