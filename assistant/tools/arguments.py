"""Tools' arguments as models need them: schemas with no references, and tolerance for common slips in types."""

import json
from dataclasses import dataclass
from typing import Any

import orjson

Schema = dict[str, Any]

_NAMED_SCHEMAS = ("properties", "patternProperties")
_NESTED_SCHEMAS = ("items", "prefixItems", "additionalProperties", "propertyNames", "anyOf", "oneOf", "allOf")
# A title only repeats a name, and a discriminator points into the definitions.
_LEFT_OUT = ("$ref", "$defs", "title", "discriminator")


def inline_schema(schema: Schema) -> Schema:
    """Replaces each `$ref` by its definition, since Ollama and vLLM do not follow them. It must not be recursive."""
    definitions = schema.get("$defs", {})

    def inline(node: Any) -> Any:
        if isinstance(node, list):
            return [inline(each) for each in node]
        if not isinstance(node, dict):
            return node
        inlined = inline(definitions[node["$ref"].rpartition("/")[2]]) if "$ref" in node else {}
        for key, value in node.items():
            if key in _NAMED_SCHEMAS:
                inlined[key] = {name: inline(each) for name, each in value.items()}
            elif key not in _LEFT_OUT:
                inlined[key] = inline(value) if key in _NESTED_SCHEMAS else value
        return inlined

    inlined: Schema = inline(schema)
    return inlined


def coerce_arguments(arguments: str, schema: Schema) -> str:
    """Accepts JSON inside a string, a number for a string, and null for a list or for what may be left out.

    `schema` is inlined. Anything else that is wrong stays as it is, for validation to name.
    """
    try:
        coerced = _coerce(_parse(arguments), schema)
        return orjson.dumps(
            coerced,
            default=lambda number: orjson.Fragment(number.text),
            option=orjson.OPT_PASSTHROUGH_DATACLASS,
        ).decode()
    except (ValueError, RecursionError, orjson.JSONEncodeError):
        return arguments


@dataclass(frozen=True, slots=True)
class _Number:
    """A number as it was written, so that no digit is lost."""

    text: str


def _parse(text: str) -> Any:
    return json.loads(text, parse_int=_Number, parse_float=_Number, parse_constant=_Number)


def _options(schema: Schema, json_type: str) -> list[Schema]:
    """The alternatives of a schema that allow a type."""
    if alternatives := schema.get("anyOf") or schema.get("oneOf"):
        return [option for each in alternatives for option in _options(each, json_type)]
    allowed = schema.get("type", json_type)
    return [schema] if json_type in (allowed if isinstance(allowed, list) else [allowed]) else []


def _coerce(value: Any, schema: Schema) -> Any:
    if isinstance(value, str) and not any(
        value in each.get("enum", [value]) for each in _options(schema, "string")
    ):
        try:
            value = _parse(value)
        except ValueError:
            return value
    match value:
        case dict() if options := _options(schema, "object"):
            best = max(options, key=lambda option: len(value.keys() & option.get("properties", {}).keys()))
            return _coerce_object(value, best)
        case list() if options := _options(schema, "array"):
            return [_coerce(each, options[0].get("items", {})) for each in value]
        case None if _options(schema, "array") and not _options(schema, "null"):
            return []
        case _Number() if _options(schema, "string") and not (
            _options(schema, "number") + _options(schema, "integer")
        ):
            return value.text
        case bool() if _options(schema, "string") and not _options(schema, "boolean"):
            return json.dumps(value)
    return value


def _coerce_object(value: dict[str, Any], schema: Schema) -> dict[str, Any]:
    others = schema.get("additionalProperties")
    coerced = {}
    for name, given in value.items():
        field = schema.get("properties", {}).get(name, others if isinstance(others, dict) else {})
        if given is not None or _options(field, "null") or name in schema.get("required", ()):
            coerced[name] = _coerce(given, field)
    return coerced
