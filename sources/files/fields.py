"""Rewrites a packed column as the fields of PostgreSQL's COPY text format, where empty means NULL."""

import dataclasses

from .cells import REMEMBERED_VALUES, Kind, classify
from .dates import day_from_number, iso_type, split_clocks
from .grid import NATIVE_BYTE
from .options import DecimalMark
from .survey import SHAPE

_COMMA_TO_POINT = bytes.maketrans(b",", b".")
_DECORATION = {
    mark: bytes(set(range(1, 256)) - set(b"-0123456789" + kept))
    for mark, kept in ((DecimalMark.POINT, b"."), (DecimalMark.COMMA, b","))
}


@dataclasses.dataclass(frozen=True, slots=True)
class Plan:
    """How one stored column is made from one column of the file."""

    position: int
    kind: Kind
    convention: str = ""
    plain: bool = False
    odd_for: Kind | None = None  # keeps only the values that are not of this kind
    numbered_days: bool = False  # the numbers stand for dates
    _rewritten: dict[bytes, bytes] = dataclasses.field(default_factory=dict)

    def fields(self, packed: bytes) -> list[bytes]:
        if self.numbered_days:
            return [day_from_number(field) or b"" for field in self._numbers(packed)]
        if self.odd_for:
            values = packed.split(b"\0")
            odd = {value for value in set(values) if classify(value).kind not in (self.odd_for, Kind.MISSING)}
            packed = b"\0".join(value if value in odd else b"" for value in values)
        if self.kind is Kind.WORDS:
            for character, escape in ((b"\\", b"\\\\"), (b"\t", b"\\t"), (b"\n", b"\\n"), (b"\r", b"\\r")):
                packed = packed.replace(character, escape)
        if self.kind is Kind.WORDS or (self.plain and self.convention != DecimalMark.COMMA):
            return packed.replace(NATIVE_BYTE, b"").split(b"\0")
        if self.kind is Kind.NUMBER:
            return self._numbers(packed)
        values = packed.split(b"\0")
        if self.kind is Kind.MOMENT and iso_type(packed):
            return values
        if self.kind is Kind.MOMENT and (halves := split_clocks(packed)):
            days, times = halves
            return list(map(bytes.__add__, self._each(days.split(b"\0")), times))
        return self._each(values)

    def _each(self, values: list[bytes]) -> list[bytes]:
        if len(self._rewritten) > REMEMBERED_VALUES:
            self._rewritten.clear()
        self._rewritten.update(
            {value: self.field(value) for value in set(values).difference(self._rewritten)}
        )
        return list(map(self._rewritten.__getitem__, values))

    def field(self, value: bytes) -> bytes:
        kind, readings, _ = classify(value)
        if kind is not self.kind:
            return b""
        return (readings.get(self.convention) or next(iter(readings.values()))).encode()

    def _numbers(self, packed: bytes) -> list[bytes]:
        """Strips the whole column of its decoration at once, then mends the shapes that this gets wrong."""
        shapes = packed.translate(SHAPE).split(b"\0")
        right = {shape: self.field(shape) for shape in set(shapes)}
        wrong, decoration = min(
            (
                ({s for s in right if s.translate(_COMMA_TO_POINT, decoration) != right[s]}, decoration)
                for decoration in _DECORATION.values()
            ),
            key=lambda attempt: len(attempt[0]),
        )
        fields = packed.translate(_COMMA_TO_POINT, decoration).split(b"\0")
        if wrong:
            values = packed.split(b"\0")
            for index in [index for index, shape in enumerate(shapes) if shape in wrong]:
                fields[index] = self.field(values[index])
        return fields
