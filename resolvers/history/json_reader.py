"""Reads a JSON file of any size piece by piece, with limits on each piece."""

import codecs
from collections.abc import Iterator
from typing import Any, BinaryIO

import ijson

MAX_BYTES = 32 * 2**20
MAX_VALUES = 500_000
_MAX_DEPTH = 32
_MAX_MEMBERS = 100
_SMALLEST_READ, _LARGEST_READ = 2**14, 2**20

Event = tuple[str, Any]


class InvalidContent(ValueError):
    """What is wrong with the piece being read, in words that follow its name: "is not a list"."""


class JsonReader:
    """Walk the large containers with `members` and `items`, and read each piece in them with `value`.

    All three take the first event of what they read. Malformed JSON raises ijson.JSONError or ValueError.
    """

    def __init__(self, file: BinaryIO, use_float: bool = True) -> None:
        self.bytes_read = 0
        self._piece_start = 0
        self._values_left = 0
        self._events = self._parse(file, use_float)

    def document(self) -> Iterator[Event]:
        """Yields once, and then checks that nothing follows."""
        return self._events

    def members(self, first: Event) -> Iterator[tuple[str, Event]]:
        if first[0] != "start_map":
            raise InvalidContent("is not an object")
        for count, (event, key) in enumerate(self._events, 1):
            if event == "end_map":
                return
            if count > _MAX_MEMBERS:
                raise InvalidContent(f"has more than {_MAX_MEMBERS} members")
            yield key, next(self._events)

    def items(self, first: Event, name: str) -> Iterator[Event]:
        if first[0] != "start_array":
            raise InvalidContent(f"has {name} that are not a list")
        for each in self._events:
            if each[0] == "end_array":
                return
            yield each

    def value(self, first: Event) -> Any:
        self._values_left = MAX_VALUES
        value = self._build(first, 0)
        self._piece_start = self.bytes_read
        return value

    def _build(self, first: Event, depth: int) -> Any:
        self._values_left -= 1
        if self._values_left < 0:
            raise InvalidContent(f"has more than {MAX_VALUES:,} values")
        event, value = first
        if event != "start_map" and event != "start_array":
            return value
        if depth == _MAX_DEPTH:
            raise InvalidContent(f"has more than {_MAX_DEPTH} levels of nesting")
        if event == "start_array":
            return [self._build(each, depth + 1) for each in self.items(first, "items")]
        return {key: self._build(each, depth + 1) for key, each in self.members(first)}

    def _parse(self, file: BinaryIO, use_float: bool) -> Iterator[Event]:
        file.seek(3 if file.read(3) == codecs.BOM_UTF8 else 0)
        events = ijson.sendable_list()
        parser = ijson.basic_parse_coro(events, use_float=use_float)
        size = _SMALLEST_READ
        while chunk := file.read(size):
            if self.bytes_read - self._piece_start > MAX_BYTES:
                raise InvalidContent(f"is larger than {MAX_BYTES // 2**20} MB")
            self.bytes_read += len(chunk)
            parser.send(chunk)
            # The parser scans an unfinished string again with every chunk, so a long one gets larger chunks.
            size = _SMALLEST_READ if events else min(2 * size, _LARGEST_READ)
            yield from events
            events.clear()
        parser.close()
        yield from events
