"""Looks at every value of a column, to find its type and the conventions that it could follow."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import compress

from .cells import REMEMBERED_VALUES, VALUES, Cell, Kind, classify
from .dates import iso_type, split_clocks
from .grid import NATIVE_BYTE, unpack
from .options import DecimalMark

SHAPE = bytes.maketrans(b"12345678", b"99999999")
"""Numbers of one shape (120.5 and 340.7 are 990.9) are read alike, and a column has few shapes."""


class Survey:
    def __init__(self) -> None:
        self.counts: Counter[Kind] = Counter()
        self.details: dict[Kind, set[str]] = {kind: set() for kind in VALUES}
        # One value for each way in which conventions fit and agree.
        self.examples: dict[Kind, dict[object, bytes]] = {kind: {} for kind in VALUES}
        self.blank = True
        self.has_commas = False
        self.plain = True  # every value is already as PostgreSQL reads it
        self._wordy = False
        self._moments: set[bytes] = set()

    def add(self, packed: bytes) -> None:
        if self._wordy or not packed.strip(b"\0"):
            return
        self.blank = False
        if self._moments and self._moments.issuperset(values := list(filter(None, packed.split(b"\0")))):
            self.counts[Kind.MOMENT] += len(values)
            return
        if not self.counts[Kind.NUMBER] and (sql_type := iso_type(packed)):
            self.counts[Kind.MOMENT] += sum(map(bool, packed.split(b"\0")))
            self.details[Kind.MOMENT].add(sql_type)
            return
        if halves := split_clocks(packed):
            days, times = halves
            self.plain = False
            if any(times):
                self.details[Kind.MOMENT].add("timestamp")
            self._add_each(Counter(days.split(b"\0")))
            return
        shapes = packed.translate(SHAPE).split(b"\0")
        others = set()
        for shape, count in Counter(shapes).items():
            cell = classify(shape)
            if cell.kind is not Kind.NUMBER:
                others.add(shape)
                continue
            self.plain &= cell.readings.get(DecimalMark.POINT) == unpack(shape.lstrip(NATIVE_BYTE))
            self.has_commas |= b"," in shape
            if cell.detail or shape.strip(b"0.," + NATIVE_BYTE):  # a bare zero suits any unit
                self.details[Kind.NUMBER].add(cell.detail)
            self._note(cell, count, partial(_first_of_shape, packed, shapes, shape))
        others.discard(b"")
        if others:
            self.plain = False
            self._add_each(Counter(compress(packed.split(b"\0"), map(others.__contains__, shapes))))

    def _add_each(self, values: Counter[bytes]) -> None:
        plenty = max(200, (self.counts.total() + values.total()) // 10)
        for value, count in values.items():
            if value in self._moments:
                self.counts[Kind.MOMENT] += count
                continue
            cell = classify(value)
            if cell.kind is Kind.MOMENT:
                self.details[Kind.MOMENT].add(cell.detail)
                if len(self._moments) < REMEMBERED_VALUES:
                    self._moments.add(value)
            self._note(cell, count, partial(bytes, value))
            if not cell.readings and self.counts[Kind.WORDS] + self.counts[Kind.CODE] > plenty:
                self._wordy = True
                return

    def _note(self, cell: Cell, count: int, value: Callable[[], bytes]) -> None:
        self.counts[cell.kind] += count
        if cell.readings:
            results = list(cell.readings.values())
            pattern = (*cell.readings, *map(results.index, results))
            if pattern not in self.examples[cell.kind]:
                self.examples[cell.kind][pattern] = value()

    @property
    def kind(self) -> Kind:
        kind = max(VALUES, key=self.counts.__getitem__)
        fitting, odd, details = self.counts[kind], self.odd(kind), self.details[kind]
        if self._wordy or not fitting or odd > (max(1, fitting // 100) if fitting >= 4 else 0):
            return Kind.WORDS
        # Dollars and euros, or 5% and 0.05, must not be added up.
        mixed_units = len(details - {""}) > 1 or {"%", ""} <= details
        if kind is Kind.NUMBER and (self.counts[Kind.CODE] or mixed_units):
            return Kind.WORDS
        if "timestamptz" in details and len(details) > 1:
            return Kind.WORDS
        return kind

    def odd(self, kind: Kind) -> int:
        return self.counts.total() - self.counts[Kind.MISSING] - self.counts[kind]


def _first_of_shape(packed: bytes, shapes: list[bytes], shape: bytes) -> bytes:
    return packed.split(b"\0")[shapes.index(shape)]
