"""Takes back chosen changes to a chart, and keeps whatever else has changed since.

A chart is compared setting by setting: its name, its dataset, each field of its spec, and each column's filters.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from .spec import ChartSpec, Filter


class ChangeStanding(StrEnum):
    STANDS = "STANDS"
    UNDONE = "UNDONE"
    OVERWRITTEN = "OVERWRITTEN"


class Design(NamedTuple):
    """A chart's name, spec and dataset, as a version stores them."""

    name: str
    spec: ChartSpec
    dataset_id: str


class Change(NamedTuple):
    before: Design
    after: Design


Settings = dict[tuple[str, str], Any]
_NAME, _DATASET = ("name", ""), ("dataset", "")


def _settings(design: Design) -> Settings:
    settings: Settings = {("spec", field): value for field, value in design.spec if field != "filters"}
    for rule in design.spec.filters:
        key = ("filters", rule.column)
        settings[key] = settings.get(key, frozenset()) | {rule}
    return settings | {_NAME: design.name, _DATASET: design.dataset_id}


def _design(settings: Settings, filter_order: Sequence[Filter]) -> Design:
    fields = {field: value for (kind, field), value in settings.items() if kind == "spec"}
    filters = [
        rule for rule in dict.fromkeys(filter_order) if rule in (settings.get(("filters", rule.column)) or ())
    ]
    return Design(
        settings[_NAME], ChartSpec.model_construct(**fields, filters=tuple(filters)), settings[_DATASET]
    )


def without(present: Design, changes: Sequence[Change]) -> Design | None:
    """The design without these changes, given oldest first. None if a later change overwrote one of them."""
    settings = _settings(present)
    overwritten = set()
    for change in reversed(changes):
        before, after = _settings(change.before), _settings(change.after)
        for key in before.keys() | after.keys():
            if before.get(key) == after.get(key):
                continue
            if settings.get(key) == before.get(key):
                overwritten.discard(key)  # back where it began, whatever came between
            elif settings.get(key) == after.get(key):
                settings[key] = before.get(key)
            else:
                overwritten.add(key)
    if overwritten:
        return None
    designs = [*(change.before for change in changes), present]
    result = _design(settings, [rule for design in designs for rule in design.spec.filters])
    return present if _settings(result) == _settings(present) else result


def standing(present: Design, changes: Sequence[Change]) -> ChangeStanding:
    result = without(present, changes)
    if result is None:
        return ChangeStanding.OVERWRITTEN
    return ChangeStanding.UNDONE if result == present else ChangeStanding.STANDS
