"""The tools as a model is sent them."""

import json

import jsonschema

from chartside.assistant.tools.calls import definitions
from chartside.charts.formulas.functions import FUNCTIONS
from chartside.charts.spec import ChartPatch, ChartSpec

SCHEMAS = {each.name: each.parameters for each in definitions()}


async def test_the_tools_stay_under_17_kb_and_the_instructions_list_the_functions(model_world, provider):
    await model_world.editor.ask("Hello", activeChartId=model_world.chart)
    [request] = provider.requests
    sent = [
        {
            "type": "function",
            "function": {
                "name": each.name,
                "description": each.description,
                "parameters": request.tools[each.name],
            },
        }
        for each in definitions()
    ]
    size = len(json.dumps(sent, separators=(",", ":"), ensure_ascii=False).encode())
    print(f"The tools take {size:,} bytes.")
    assert size < 17_000
    assert [name for name in FUNCTIONS if name not in request.instructions] == []


def undescribed(schema):
    for name, field in schema.get("items", schema).get("properties", {}).items():
        yield from [name] * ("description" not in field)
        yield from undescribed(field)


def test_every_field_of_the_spec_is_described():
    spec = SCHEMAS["show_chart"]["properties"]["spec"]
    assert spec["properties"].keys() == ChartSpec.model_fields.keys()
    assert list(undescribed(spec)) == []


def test_a_patch_offers_every_field_and_null_to_clear_one():
    patch = SCHEMAS["change_chart"]["properties"]["patch"]
    assert patch["properties"].keys() == ChartPatch.model_fields.keys()
    jsonschema.validate({"series": None, "limit": None, "x_part": None}, patch)
