"""A chart's table as the records that Vega-Lite draws: one for each mark.

Field names are fixed. Column names and cells appear only as data and as literal titles, because
Vega-Lite pastes field names and tooltip titles into expressions.
"""

from datetime import datetime
from typing import Any

from chartside.charts.periods import shifted
from chartside.charts.shape import DATES, effective, sort_order
from chartside.charts.spec import ChartSort, ChartSpec
from chartside.charts.traits import TRAITS
from chartside.sources.source import Cell, ColumnType, Table

from .labels import category_label, value_label

Json = dict[str, Any]

MAX_EMPTY_PERIODS = 400


class Plot:
    """Records hold x, label (x as text), series, order (the series' place), value, text and tooltip."""

    def __init__(self, spec: ChartSpec, table: Table) -> None:
        self.spec = spec = effective(spec)
        self.traits = TRAITS[spec.type]
        self.table = table
        self.x = table.columns[0]
        self.series = table.columns[1] if spec.series is not None else None
        self._first_measure = 1 if self.series is None else 2
        self.measures = table.columns[self._first_measure :]
        if self.traits.parts_of_whole or (self.traits.colors_by_value and self.series is not None):
            self.measures = self.measures[:1]
        self.sort = sort_order(spec, self.x)
        self._series_names = self._name_series()
        self.series_names = list(self._series_names.values())
        self.records = self._records()

    @property
    def is_split(self) -> bool:
        return self.series is not None or len(self.measures) > 1

    @property
    def is_continuous(self) -> bool:
        """Whether x has a place on a scale of numbers or of time."""
        return self.x.type is ColumnType.NUMBER or self.x.type in DATES

    @property
    def x_title(self) -> str:
        return self.x.name if self.spec.x_label is None else self.spec.x_label

    @property
    def value_title(self) -> str | None:
        if self.spec.y_label is not None:
            return self.spec.y_label
        return self.measures[0].name if len(self.measures) == 1 else None

    def places(self) -> list[Cell]:
        """The cells along x. A run of periods keeps a place for those that have no rows."""
        cells = list(dict.fromkeys(row[0] for row in self.table.rows))
        grain = self.spec.time_grain
        known = sorted(cell for cell in cells if isinstance(cell, str))
        if grain and known and self.sort in (ChartSort.X_ASCENDING, ChartSort.X_DESCENDING):
            run, last = [datetime.fromisoformat(known[0])], datetime.fromisoformat(known[-1])
            while run[-1] < last and len(run) < len(known) + MAX_EMPTY_PERIODS:
                run.append(shifted(run[-1], 1, grain))
            if run[-1] == last:
                run.sort(reverse=self.sort is ChartSort.X_DESCENDING)
                return [*(each.isoformat() for each in run), *(cell for cell in cells if cell is None)]
        return cells

    def _name_series(self) -> dict[tuple[Cell, int], str]:
        if self.series is None:
            return {(None, place): measure.name for place, measure in enumerate(self.measures)}
        names = {}
        for cell in sorted({row[1] for row in self.table.rows}, key=_legend_order):
            label = category_label(cell, self.series)
            for place, measure in enumerate(self.measures):
                names[cell, place] = label if len(self.measures) == 1 else f"{label} · {measure.name}"
        return names

    def _records(self) -> list[Json]:
        orders = {key: order for order, key in enumerate(self._series_names)}
        records = []
        for row in self.table.rows:
            label = category_label(row[0], self.x, self.spec.time_grain)
            # The colon keeps a column called "image" or "title" from being special to vega-tooltip.
            tooltip = {f"{self.x.name}:": label}
            if self.series is not None:
                tooltip[f"{self.series.name}:"] = category_label(row[1], self.series)
            for place in range(self._first_measure + len(self.measures), len(row)):
                undrawn = self.table.columns[place]
                tooltip[f"{undrawn.name}:"] = value_label(row[place], undrawn)
            for place, measure in enumerate(self.measures):
                key = (None if self.series is None else row[1], place)
                value = row[self._first_measure + place]
                text = value_label(value, measure)
                records.append(
                    {
                        "x": self._position(row[0]),
                        "label": label,
                        "series": self._series_names[key],
                        "order": orders[key],
                        "value": value,
                        "text": text,
                        "tooltip": {**tooltip, f"{measure.name}:": text},
                    }
                )
        return records

    def _position(self, cell: Cell) -> Cell:
        """Wall time is drawn as if it were UTC, on a UTC scale. JavaScript reads a bare date so already."""
        return f"{cell}Z" if cell is not None and self.x.type is ColumnType.DATETIME else cell


def _legend_order(cell: Cell) -> tuple[Any, ...]:
    return (cell is None, cell.casefold() if isinstance(cell, str) else cell, cell)
