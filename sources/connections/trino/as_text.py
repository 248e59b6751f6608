"""SQL that shows a value of any Trino type as text. Arrays, maps and rows are shown as JSON."""

from sqlglot import exp

from chartside.sources.dialect import Sql, call

from .type_names import TrinoType

# Trino casts these to JSON itself. It refuses most others, even inside an array or a row.
_JSON_VALUES = frozenset(
    {"boolean", "tinyint", "smallint", "integer", "bigint", "real", "double", "decimal", "varchar", "json"}
)


def as_text(value: Sql, kind: TrinoType) -> Sql:
    match kind.name:
        case "varchar":
            return value
        case "char":
            return call("rtrim", exp.cast(value, "text"), exp.Literal.string(" "))
        case "varbinary":
            return call("to_hex", value)
        case "json" | "array" | "map" | "row":
            return call("json_format", _as_json(value, kind, 0))
    return exp.cast(value, "text")


def _as_json(value: Sql, kind: TrinoType, depth: int) -> Sql:
    # Each depth has its own variable, so that an inner lambda cannot hide an outer one's.
    variable = exp.to_identifier(f"e{depth}")
    each = exp.column(variable)

    def transform(items: Sql, body: Sql) -> Sql:
        return call("transform", items, exp.Lambda(this=body, expressions=[variable.copy()]))

    if kind.name == "array":
        value = transform(value, _as_json(each, kind.parts[0], depth + 1))
    elif kind.name == "map":
        keys = transform(call("map_keys", value), as_text(each, kind.parts[0]))
        values = transform(call("map_values", value), _as_json(each, kind.parts[1], depth + 1))
        value = call("map", keys, values)
    elif kind.name == "row":
        value = exp.case().when(value.is_(exp.null()).not_(), _row_of_json(value, kind, depth))
    elif kind.name not in _JSON_VALUES:
        value = as_text(value, kind)
    return exp.Cast(this=value, to=exp.DataType.build("json"))


def _row_of_json(row: Sql, kind: TrinoType, depth: int) -> Sql:
    fields, declared = [], []
    for place, part in enumerate(kind.parts, 1):
        # By place, since a field may have no name.
        field = exp.Bracket(this=row.copy(), expressions=[exp.Literal.number(place)], offset=1)
        fields.append(_as_json(field, part, depth))
        name = exp.to_identifier(part.field_name or f"field{place}", quoted=True)
        declared.append(exp.ColumnDef(this=name, kind=exp.DataType.build("json")))
    named = exp.DataType(this=exp.DataType.Type.STRUCT, expressions=declared, nested=True)
    return exp.Cast(this=call("ROW", *fields), to=named)
