"""What a person can say about a file that fits more than one reading."""

from dataclasses import dataclass
from enum import StrEnum


class DateOrder(StrEnum):
    DMY = "DMY"
    MDY = "MDY"
    YMD = "YMD"


class DecimalMark(StrEnum):
    POINT = "POINT"
    COMMA = "COMMA"


@dataclass(frozen=True, slots=True)
class ReadOptions:
    sheet: str | None = None
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    encoding: str | None = None
