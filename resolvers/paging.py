"""What all paged lists share."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import repeat
from typing import Any, Generic, NamedTuple, TypeVar

from chartside.core.errors import invalid

DEFAULT_PAGE = 20
MAX_PAGE_SIZE = 100

Row = TypeVar("Row")
Match = TypeVar("Match")


class PageRequest(NamedTuple):
    first: int | None = None
    after: str | None = None
    last: int | None = None
    before: str | None = None

    def size(self) -> int:
        if self.first is not None and self.last is not None:
            raise invalid("last", "Give first or last, not both.")
        name, size = ("last", self.last) if self.first is None else ("first", self.first)
        if size is None:
            return DEFAULT_PAGE
        if not 1 <= size <= MAX_PAGE_SIZE:
            raise invalid(name, f"{name} must be between 1 and {MAX_PAGE_SIZE}, not {size}.")
        return size

    def backward(self, by_default: bool = False) -> bool:
        """Whether the page is taken from the end of the range."""
        if self.first is not None or self.last is not None:
            return self.first is None
        if self.after is not None or self.before is not None:
            return self.after is None
        return by_default


class Edge(NamedTuple, Generic[Row, Match]):
    cursor: str
    node: Row
    match: Match  # where a search found the node


_make_edge = partial(tuple.__new__, Edge)


class Page(Generic[Row]):
    """Serves as both a Relay connection and its PageInfo. Cursors are made only when asked for."""

    __slots__ = ("_cursor", "has_next_page", "has_previous_page", "matches", "nodes")

    nodes: Sequence[Row]
    has_previous_page: bool
    has_next_page: bool

    def __init__(
        self, nodes: Sequence[Row], cursor: Callable[[Row], str], has_previous: bool, has_next: bool
    ) -> None:
        self.nodes = nodes
        self.matches: Iterable[object] = repeat(None)
        self._cursor = cursor
        self.has_previous_page = has_previous
        self.has_next_page = has_next

    @property
    def edges(self) -> list[Edge[Row, Any]]:
        return list(
            map(_make_edge, zip(map(self._cursor, self.nodes), self.nodes, self.matches, strict=False))
        )

    @property
    def page_info(self) -> "Page[Row]":
        return self

    @property
    def start_cursor(self) -> str | None:
        return self._cursor(self.nodes[0]) if self.nodes else None

    @property
    def end_cursor(self) -> str | None:
        return self._cursor(self.nodes[-1]) if self.nodes else None


def numbered_range(
    request: PageRequest, count: int, number: Callable[[str, str], int], from_end: bool
) -> range:
    """The page of a list whose items are numbered 1 to `count`; `number` turns a cursor into such a number."""
    size = request.size()
    first = 1 if request.after is None else number(request.after, "after") + 1
    last = count if request.before is None else min(count, number(request.before, "before") - 1)
    if request.backward(from_end):
        return range(max(first, last - size + 1), last + 1)
    return range(first, min(last, first + size - 1) + 1)
