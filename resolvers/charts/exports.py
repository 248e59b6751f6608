"""A chart as a file."""

import asyncio
from collections.abc import AsyncIterator
from enum import StrEnum
from typing import NamedTuple

from chartside.charts.drawing.pictures import to_picture
from chartside.charts.drawing.vega_lite import vega_lite
from chartside.charts.export import to_csv, to_xlsx
from chartside.charts.store import spec_of, visible_chart
from chartside.core.errors import invalid
from chartside.core.ids import Kind, check_id
from chartside.resolvers.context import Context

from .charts import chart_table


class ExportFormat(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    SVG = "svg"
    PNG = "png"


MEDIA_TYPES = {
    ExportFormat.CSV: "text/csv; charset=utf-8",
    ExportFormat.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ExportFormat.SVG: "image/svg+xml",
    ExportFormat.PNG: "image/png",
}


class Download(NamedTuple):
    filename: str
    media_type: str
    content: bytes | AsyncIterator[bytes]


def export_path(chart_id: str, kind: ExportFormat) -> str:
    return f"/files/charts/{chart_id}.{kind}"


async def export_chart(context: Context, chart_id: str, extension: str) -> Download:
    if extension not in MEDIA_TYPES:
        raise invalid("format", f"A chart is exported as {', '.join(ExportFormat)}.")
    kind = ExportFormat(extension)
    chart = await visible_chart(context.db, context.viewer, check_id(chart_id, Kind.CHART, "id"))
    table = await chart_table(context, chart)
    if kind in (ExportFormat.CSV, ExportFormat.XLSX):
        content = await asyncio.to_thread(to_csv if kind is ExportFormat.CSV else to_xlsx, table)
    elif picture := vega_lite(spec_of(chart), table, chart.name):
        content = await to_picture(picture, "svg" if kind is ExportFormat.SVG else "png")
    else:
        raise invalid("format", "A table has no picture. Export it as CSV or XLSX.")
    return Download(f"{chart.name}.{kind}", MEDIA_TYPES[kind], content)
