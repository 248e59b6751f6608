"""The order of a chart's series, in its legend and across a pivot table."""

from itertools import pairwise

from chartside.charts.results.ordering import ranks
from chartside.charts.spec import ChartSpec
from chartside.sources.source import Cell, Table


def series_in_order(spec: ChartSpec, table: Table) -> list[Cell]:
    """The rows' order within each x, which knows of enums and fiscal years. No x need have every series."""
    rank = ranks((row[1] for row in table.rows), table.columns[1])
    waiting = sorted({row[1] for row in table.rows}, key=lambda cell: (cell == table.rest_label, rank[cell]))
    if spec.measures[0].aggregate is None and spec.measures[0].formula is None:
        return waiting
    earlier: dict[Cell, set[Cell]] = {}
    for row, following in pairwise(table.rows):
        if row[0] == following[0]:
            earlier.setdefault(following[1], set()).add(row[1])
    ordered: list[Cell] = []
    seen: set[Cell] = set()
    path = waiting[::-1]
    while path:
        cell = path[-1]
        if cell not in seen:
            seen.add(cell)
            path += sorted(earlier.get(cell, set()) - seen, key=rank.__getitem__, reverse=True)
        else:
            ordered.append(path.pop())
    return list(dict.fromkeys(ordered))
