"""What Vega draws from a chart's spec."""

import json
from xml.etree import ElementTree

import pytest

from chartside.charts.drawing.frame import sized
from chartside.sources.source import Column, ColumnType, Table

vl_convert = pytest.importorskip("vl_convert")


def table(columns, rows, **settings):
    """Columns are written "x:TEXT v", and hold numbers unless they say otherwise."""
    named = (each.partition(":") for each in columns.split())
    return Table(
        tuple(Column(name, ColumnType(kind or "NUMBER")) for name, _, kind in named), rows, **settings
    )


def plain(spec):
    return json.loads(json.dumps(spec, default=float, allow_nan=False))


def marks(spec, role="mark", kind=None):
    """The items that Vega draws in one role, each with its mark's type."""

    def walk(node):
        for item in node.get("items", []):
            if node.get("role") == role:
                yield {**item, "type": node["marktype"]}
            yield from walk(item)

    items = walk(vl_convert.vegalite_to_scenegraph(plain(sized(spec)))["scenegraph"])
    return [item for item in items if kind in (None, item["type"])]


def words(spec, role="mark"):
    return [item["text"] for item in marks(spec, role, "text") if item["text"] and item.get("opacity", 1)]


def note_codes(spec):
    return [note["code"] for note in spec["usermeta"]["notes"]]


def descriptions(spec):
    """What a screen reader says of each mark."""
    svg = ElementTree.fromstring(vl_convert.vegalite_to_svg(plain(sized(spec))))
    groups = (each for each in svg.iter() if "role-mark" in each.get("class", ""))
    return [
        mark.get("aria-label") for group in groups for mark in group if ", " in mark.get("aria-label", "")
    ]
