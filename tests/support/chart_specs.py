"""Short ways to write chart specs and sources in tests."""

import secrets

from chartside.charts.spec import ChartSpec, Filter, Measure
from chartside.sources.connections.catalog import read_relations


def chart(type, x=None, *measures, where=(), **settings):
    """Measures are written "SUM amount", "COUNT" or "RAW amount"; filters as (column, operator, *values)."""
    parts = [measure.partition(" ") for measure in measures or ["COUNT"]]
    return ChartSpec(
        type=type,
        x=x,
        measures=[
            Measure(column=name or None, aggregate=None if how == "RAW" else how) for how, _, name in parts
        ],
        filters=[
            Filter(column=column, operator=operator, values=values) for column, operator, *values in where
        ],
        **settings,
    )


async def source_of(fetch, select):
    """A new table with the rows of a query."""
    name = f"t{secrets.token_hex(6)}"
    await fetch(f"CREATE TABLE {name} AS {select}", ())
    [source] = await read_relations(fetch, ("public", name))
    return source
