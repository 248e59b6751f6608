"""Bars, lines, areas and points along x, in any mix, against one value axis or two."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from chartside.charts.shape import DATES, stacking
from chartside.charts.spec import MeasureMark, NumberFormat, Stacking
from chartside.charts.traits import Mark

from . import value_labels
from .encodings import DETAILS, MAX_POINTS, category_axis, milliseconds, number_axis, position, series_color
from .numbers import PERCENT
from .plot import Json, Plot
from .references import reference_layers, reference_records
from .stacks import share_each_x, stack

_MARKS = {MeasureMark.BAR: Mark.BAR, MeasureMark.LINE: Mark.LINE}
_BACK_TO_FRONT = (Mark.AREA, Mark.BAR, Mark.LINE, Mark.POINT)
_BAR_SHARE = 0.75  # of its place along x


def cartesian(plot: Plot) -> Json:
    return _Cartesian(plot).draw()


class _Cartesian:
    """Adds start, end and, for bars, slot (their place side by side) to the plot's records."""

    def __init__(self, plot: Plot) -> None:
        self.plot, measures = plot, plot.spec.measures
        self.along, self.across = ("y", "x") if plot.traits.horizontal else ("x", "y")
        self.marks = [_MARKS[each.mark] if each.mark else plot.traits.mark for each in measures]
        self.second = [each.second_axis and not all(m.second_axis for m in measures) for each in measures]
        self.stacking = stacking(plot.spec, plot.measures)
        self.stacked = [
            mark is plot.traits.mark and self.stacking is not Stacking.NONE for mark in self.marks
        ]
        if self.stacking is Stacking.PERCENT:
            shared = [
                stacked and not second for stacked, second in zip(self.stacked, self.second, strict=True)
            ]
            if any(shared) and (sum(shared) > 1 or (plot.series and not plot.panels)):
                self.stacked, self.second = shared, [not each for each in shared]
            else:
                plot.note("no_series_to_share", "A 100% stack needs a series, so the values are shown.")
                self.stacking = Stacking.STACKED
        if plot.traits.bins and plot.is_continuous:
            self.x = position(plot)
        elif Mark.BAR in self.marks or plot.traits.horizontal:
            self.x = category_axis(plot, plot.traits.horizontal)
            self.x["scale"]["type"] = "band"
            plot.needs["bars"] = self.along
        else:
            self.x = position(plot)
        self.is_binned = bool(plot.table.bin_width) and self.x["type"] == "quantitative"
        self._place()
        self.labelled = value_labels.shows_values(plot)

    def _records(self, places: Sequence[bool]) -> list[Json]:
        return [record for record in self.plot.records if places[record["measure"]]]

    def _place(self) -> None:
        plot = self.plot
        if self.stacking is Stacking.PERCENT:
            share_each_x(plot, self._records(self.stacked))
            others = self._records(self.second)
            plot.records = self._records(self.stacked)
            plot.drop_negatives()
            plot.records += others
        has_bands = any(s and mark is Mark.AREA for s, mark in zip(self.stacked, self.marks, strict=True))
        # Rows with their own numbers or moments along x need not line up, so only these have gaps.
        has_gaps = not plot.is_continuous or plot.spec.time_grain or plot.spec.x_part or plot.is_years
        needs_filling = has_bands or (has_gaps and {Mark.LINE, Mark.AREA} & set(self.marks))
        if needs_filling and not plot.fill_gaps() and has_bands:
            plot.note("too_many_to_stack", "There are too many series to stack.")
            self.stacked = [False] * len(self.marks)
        piled = []
        for record in plot.records:
            place = record["measure"]
            record["slot"] = (self.second[place], -1 if self.stacked[place] else record["order"])
            record["pile"] = (record["slot"], record["label"], record["group"] if plot.panels else "")
            # Rows that share an x and a series would hide each other as bars, so those are piled too.
            if self.stacked[place] or self.marks[place] is Mark.BAR:
                piled.append(record)
            else:
                record |= {"start": 0, "end": record["value"]}
        stack(piled, "pile")
        bars = self._records([mark is Mark.BAR for mark in self.marks])
        slots = {slot: place for place, slot in enumerate(sorted({record["slot"] for record in bars}))}
        self.slots = len(slots) or 1
        for record in plot.records:
            record["slot"] = slots.get(record["slot"], 0)
            del record["pile"]
        if self.is_binned:
            width = float(plot.table.bin_width or 0) / self.slots
            for record in plot.records:
                left = float(record["x"]) + record["slot"] * width
                record |= {"left": left, "right": left + width, "x": left + width / 2}

    def draw(self) -> Json:
        if self.labelled:
            self._space_labels()
        axes = [self._axis(second) for second in sorted(set(self.second))]
        if len(axes) == 1:
            return {"layer": axes[0]}
        return {
            "layer": [{"layer": each} for each in axes],
            "resolve": {"scale": {self.across: "independent"}},
        }

    def _axis(self, second: bool) -> list[Json]:
        plot = self.plot
        places = [place for place, each in enumerate(self.second) if each == second]
        records = [
            r for r in self._records([each == second for each in self.second]) if r["value"] is not None
        ]
        as_shares = self.stacking is Stacking.PERCENT and not second
        shown = PERCENT if as_shares else plot.formats[places[0]]
        if not as_shares and len({(plot.formats[p].style, plot.formats[p].currency) for p in places}) > 1:
            shown = NumberFormat()  # one measure's unit would mislabel the others
        title = plot.measures[places[0]].name if len(places) == 1 else None
        if plot.spec.y_label is not None and not second:
            title = plot.spec.y_label
        references = [] if second else reference_records(plot, self._averaged(records, places[0]), shown)
        ends = [float(record["end"]) for record in records] + [each["at"] for each in references]
        axis = number_axis(title, shown, ends, self.across)
        if second:
            axis |= {"orient": "right" if self.across == "y" else "top", "grid": False}
        scale: Json = {"domain": [0, 1]} if as_shares else {}
        if all(self.marks[place] is Mark.POINT for place in places):
            scale = {"zero": False, "padding": 10}
        if self.labelled:
            scale |= {"nice": False, **self._room_for_labels(records)}
        value = {"field": "end", "type": "quantitative", "stack": None, "axis": axis, "scale": scale}
        span = max([*ends, 1 if as_shares else 0]) - min([*ends, 0]) or 1
        layers = []
        for mark in _BACK_TO_FRONT:
            if drawn := [place for place in places if self.marks[place] is mark]:
                only = (
                    [{"filter": f"indexof({drawn}, datum.measure) >= 0"}]
                    if len(set(self.marks)) > 1 or any(self.second)
                    else []
                )
                stacked = self.stacked[drawn[0]]
                made = (
                    self._bars(value, stacked, span, as_shares)
                    if mark is Mark.BAR
                    else self._lines(value, mark, stacked, f"measure_{drawn[0]}")
                )
                layers += [layer | {"transform": [*only, *layer.get("transform", [])]} for layer in made]
        return layers + reference_layers(references, self.across)

    def _averaged(self, records: list[Json], place: int) -> list[float]:
        """The heights of the stacks, or else the first measure's values."""
        if not self.stacked[place] or self.stacking is Stacking.PERCENT:
            return [float(each.get("share") or each["value"]) for each in records if each["measure"] == place]
        heights: dict[tuple[str, str], float] = defaultdict(float)
        for each in records:
            if self.stacked[each["measure"]]:
                heights[each["label"], each["group"] if self.plot.panels else ""] += float(each["value"])
        return list(heights.values())

    def _thickness(self, inside: bool = False) -> str:
        """Of a bar, in pixels. A label that is not inside it may take some of the gap too."""
        plot = self.plot
        count = len(plot.labels) or 1
        if self.is_binned and plot.records:
            edges = [record[side] for record in plot.records for side in ("left", "right")]
            count = round((max(edges) - min(edges)) / float(plot.table.bin_width or 1)) or 1
        room = plot.height if plot.traits.horizontal else plot.width if inside else "plotWidth"
        return f"({room} / {count * self.slots} * {_BAR_SHARE if inside or self.slots > 1 else 0.95})"

    def _room_for_labels(self, records: list[Json]) -> Json:
        """Keeps the ends of the value axis free, so that no label runs off the picture or into an axis."""
        plot = self.plot
        beyond = [
            r for r in records if self.marks[r["measure"]] is Mark.BAR and not self._is_inside(r["measure"])
        ]
        width = value_labels.widest(beyond) + 4
        if plot.traits.horizontal:
            room = f"min({width}, {plot.width} / 3)"
        else:
            room = (
                f"({self._thickness()} >= {width - 4} ? 16 : min({width}, {plot.height} / 3))"
                if beyond
                else "16"
            )
        low = room if any(record["value"] < 0 for record in beyond) else "0"
        if plot.traits.horizontal:
            return {"range": [{"expr": low}, {"expr": f"{plot.width} - {room}"}]}
        return {"range": [{"expr": f"{plot.height} - {low}"}, {"expr": room}]}

    def _is_inside(self, place: int) -> bool:
        return self.stacked[place] and self.plot.is_split

    def _bars(self, value: Json, stacked: bool, span: float, as_shares: bool) -> list[Json]:
        plot, along, across = self.plot, self.along, self.across
        where: Json = {along: self.x}
        if self.slots > 1 and not self.is_binned:
            where[f"{along}Offset"] = {
                "field": "slot",
                "type": "ordinal",
                "scale": {"domain": list(range(self.slots))},
            }
        bar = {
            **where,
            across: value,
            f"{across}2": {"field": "start"},
            "color": series_color(plot),
            **DETAILS,
        }
        mark: Json = {"type": "bar"}
        if self.is_binned:
            bar |= {"x": self.x | {"field": "left"}, "x2": {"field": "right"}}
            mark = {"type": "rect", "x2Offset": -0.5 if len(plot.labels) <= MAX_POINTS else 0}
        if plot.table.partial_periods:
            faded = 0.85 if self.labelled and stacked and plot.is_split else 0.55  # labels need their ground
            mark |= {
                "fillOpacity": {"expr": f"datum.partial ? {faded} : 1"},
                "stroke": {"expr": "datum.partial ? 'gray' : null"},
                "strokeDash": [3, 2],
            }
        valued = {"filter": "isValid(datum.value)"}
        layers = [{"transform": [valued], "mark": mark, "encoding": bar}]
        if self.labelled and stacked and plot.is_split:
            middle = {"calculate": "(datum.start + datum.end) / 2", "as": "middle"}
            label = value_labels.inside_bars(plot, self._thickness(inside=True), span * 1.15, as_shares)
            encoding = {**where, across: value | {"field": "middle"}}
            layers.append({"transform": [valued, middle], "mark": label, "encoding": encoding})
        elif self.labelled:
            bars = self._records([each is Mark.BAR for each in self.marks])
            label = value_labels.beyond_bars(plot, self._thickness(), value_labels.widest(bars))
            layers.append({"transform": [valued], "mark": label, "encoding": {**where, across: value}})
        return layers

    def _lines(self, value: Json, mark: Mark, stacked: bool, name: str) -> list[Json]:
        plot = self.plot
        where = {self.along: self.x, self.across: value}
        colored = {**where, "color": series_color(plot)}
        path = {"invalid": "break-paths-show-domains"}
        layers: list[Json] = []
        if mark is Mark.AREA:
            area = {"type": "area", "opacity": 0.8 if stacked else 0.25, **path}
            layers.append({"mark": area, "encoding": {**colored, "y2": {"field": "start"}}})
        if mark is not Mark.POINT and not stacked:
            line = {"type": "line", "strokeWidth": 2, "strokeJoin": "round", **path}
            if plot.traits.horizontal:
                line["orient"] = "horizontal"
            solid: Json = {"mark": line, "encoding": colored}
            if plot.table.partial_periods:  # the dashes show only where the solid line stops
                layers.append({"mark": line | {"strokeDash": [3, 3]}, "encoding": colored})
                solid["transform"] = [{"calculate": "datum.partial ? null : datum.end", "as": "whole"}]
                solid["encoding"] = colored | {self.across: value | {"field": "whole"}}
            layers.append(solid)
        point: Json = {"type": "circle", "size": 36, "opacity": 1}
        if mark is Mark.POINT:
            point |= {"size": 20 if len(plot.records) > 1000 else 60, "opacity": 0.7}
        elif len(plot.labels) > MAX_POINTS:
            # Points that would crowd the line are invisible, but still show the tooltip.
            self._find_lone_points()
            point["opacity"] = {"expr": "datum.alone || datum.partial ? 1 : 0"}
        if plot.table.partial_periods:
            ring = "scale('color', datum.series)" if plot.is_split else f"'{series_color(plot)['value']}'"
            point |= {
                "fillOpacity": {"expr": "datum.partial ? 0.15 : 1"},
                "stroke": {"expr": f"datum.partial ? {ring} : null"},
                "size": {"expr": f"datum.partial ? 80 : {point['size']}"},
            }
        valued = [{"filter": "isValid(datum.value)"}]
        layers.append({"transform": valued, "mark": point, "encoding": {**colored, **DETAILS}})
        if self.labelled and not plot.traits.horizontal:
            layers.append(value_labels.above_points(plot, name) | {"transform": valued, "encoding": where})
        return layers

    def _find_lone_points(self) -> None:
        """A value between two gaps has no line to show it."""
        places = self._positions()
        lines: dict[tuple[str, int], list[Json]] = {}
        for record in sorted(self.plot.records, key=lambda each: places[each["label"]]):
            lines.setdefault((record["group"], record["measure"]), []).append(record)
        for line in lines.values():
            for is_gap, run in groupby(line, key=lambda each: each["value"] is None):
                first, *others = run
                if not is_gap and not others:
                    first["alone"] = True

    def _positions(self) -> dict[str, float]:
        """Each label's place along x, from 0 to 1."""
        cells = list(self.plot.labels)
        if self.x["type"] == "ordinal":
            places = [(place + 0.5) / len(cells) for place in range(len(cells))]
        else:
            is_time = self.plot.x.type in DATES
            places = value_labels.fractions(
                [milliseconds(str(c)) if is_time else float(c or 0) for c in cells]
            )
        return dict(zip(self.plot.labels.values(), places, strict=True))

    def _space_labels(self) -> None:
        places, panels = self._positions(), dict[str, list[value_labels.Point]]()
        for second in set(self.second):
            records = self._records([each == second for each in self.second])
            records = [record for record in records if record["value"] is not None]
            zero = () if self.plot.traits.mark is Mark.POINT else (0,)
            heights = value_labels.fractions([float(record["end"]) for record in records], *zero)
            for record, height in zip(records, heights, strict=True):
                panel = record["group"] if self.plot.panels else ""
                panels.setdefault(panel, []).append((record, places[record["label"]], height))
        for points in panels.values():
            bars = [point for point in points if self.marks[point[0]["measure"]] is Mark.BAR]
            others = [point for point in points if self.marks[point[0]["measure"]] is not Mark.BAR]
            value_labels.space_out(sorted(others, key=lambda point: (point[0]["order"], point[1])), bars)
