"""Short ways to write chart specs in tests, and to compute one."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from chartside.charts.periods import ISO_CALENDAR
from chartside.charts.spec import ChartSpec, Filter, Measure
from chartside.charts.validation import validate


def measure(short, **settings):
    """Written "SUM amount", "COUNT", "RAW amount" or "= sum(a) / sum(b)"."""
    how, _, rest = short.partition(" ")
    if how == "=":
        return Measure(formula=rest, **settings)
    return Measure(column=rest or None, aggregate=None if how == "RAW" else how, **settings)


def chart(type, x=None, *measures, where=(), having=(), fields=None, **settings):
    """Filters are written (column, operator, *values), and fields as a dictionary."""

    def rules(shorts):
        return [
            Filter(column=column, operator=operator, values=values) for column, operator, *values in shorts
        ]

    return ChartSpec(
        type=type,
        x=x,
        measures=[measure(each) if isinstance(each, str) else each for each in measures or ["COUNT"]],
        filters=rules(where),
        result_filters=rules(having),
        fields=[{"name": name, "formula": formula} for name, formula in (fields or {}).items()],
        **settings,
    )


async def computed(reader, source, spec, zone="UTC", now=None, calendar=ISO_CALENDAR, columns=None):
    now = now or datetime.now(UTC)
    plan = validate(spec, columns or source.relation.columns, now.astimezone(ZoneInfo(zone)).date())
    return await reader.compute(source, plan, zone, now, calendar)
