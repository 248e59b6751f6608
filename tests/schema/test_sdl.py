from pathlib import Path

import pytest
from graphql import build_schema, find_breaking_changes, find_dangerous_changes

from chartside.server.graphql.sdl import sdl
from support.core_schema import schema

ROOT = Path(__file__).parents[2]
CONTRACT = ROOT.parent / "shared" / "contract.graphql"
RELEASED = Path(__file__).with_name("released.graphql")
UPDATE = "Run `chartside schema > schema.graphql`."


def incompatibilities(earlier):
    """A new member of a union counts too: clients match a result exhaustively."""
    old, new = build_schema(earlier), build_schema(sdl())
    risky = [
        each
        for each in find_dangerous_changes(old, new)
        if each.type.name in ("TYPE_ADDED_TO_UNION", "ARG_DEFAULT_VALUE_CHANGE")
    ]
    return [each.description for each in (*find_breaking_changes(old, new), *risky)]


def test_the_committed_schema_is_the_codes():
    assert (ROOT / "schema.graphql").read_text() == sdl(), UPDATE


def test_nothing_that_was_released_is_broken():
    assert incompatibilities(RELEASED.read_text()) == []


@pytest.mark.skipif(not CONTRACT.exists(), reason="the contract is not beside the repository")
def test_the_schema_holds_the_whole_contract():
    assert incompatibilities(CONTRACT.read_text()) == []


def test_a_removed_field_counts_as_breaking():
    assert incompatibilities(sdl() + "extend type Chart { gone: Int }") == ["Field Chart.gone was removed."]


def test_every_type_field_and_argument_has_a_description():
    missing = []
    for name, type_ in schema.type_map.items():
        described = {name: type_}
        for field_name, field in getattr(type_, "fields", {}).items():
            described[f"{name}.{field_name}"] = field
            described |= {
                f"{name}.{field_name}({each})": argument
                for each, argument in getattr(field, "args", {}).items()
            }
        missing += [
            path for path, each in described.items() if not each.description and not path.startswith("__")
        ]
    assert missing == []
