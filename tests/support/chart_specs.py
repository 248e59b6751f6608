"""Short ways to write chart specs in tests."""

from chartside.charts.spec import ChartSpec, Filter, Measure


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
