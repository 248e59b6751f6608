"""Target and average lines. The legend names them, where no mark can hide the words."""

from collections.abc import Sequence
from statistics import fmean

from chartside.charts.spec import NumberFormat

from .encodings import GREY
from .language import local_number
from .numbers import number_label
from .plot import Json, Plot

_DASHES = [[6, 3], [2, 2], [10, 3, 2, 3], [1, 0], [12, 6]]


def reference_records(plot: Plot, values: Sequence[float], shown: NumberFormat) -> list[Json]:
    """`values` are what an average is taken of."""
    records = []
    for line in plot.spec.reference_lines:
        if line.value is not None or values:
            value = fmean(values) if line.value is None else line.value
            word = "average" if line.value is None else "target"
            records.append(
                {"at": value, "name": line.label, "word": word, "text": number_label(value, shown)}
            )
    return records


def reference_layers(records: list[Json], channel: str) -> list[Json]:
    if not records:
        return []
    name = f"(datum.name || words[datum.word]) + ': ' + {local_number('datum.text')}"
    legend = {"title": None, "orient": "top", "symbolStrokeColor": GREY, "symbolSize": 400, "labelLimit": 280}
    encoding = {
        channel: {"field": "at", "type": "quantitative"},
        "strokeDash": {
            "field": "line",
            "type": "nominal",
            "sort": None,
            "scale": {"range": _DASHES},
            "legend": legend | {"columns": {"expr": "max(1, floor(frameWidth / 300))"}, "offset": 8},
        },
        "tooltip": {"field": "line"},
    }
    return [
        {
            "data": {"values": records},
            "transform": [{"calculate": name, "as": "line"}],
            "mark": {"type": "rule", "color": GREY, "strokeWidth": 2},
            "encoding": encoding,
        }
    ]
