"""What a test tells the scripted provider to say."""

import asyncio
import threading
from dataclasses import dataclass


@dataclass(frozen=True)
class Call:
    """A tool call. Arguments given as a string go out as they are, valid or not."""

    name: str
    arguments: dict | str
    pieces: int = 1
    id: str | None = None
    index: int | None = None  # in chat completions; by default, its place among the calls


@dataclass(frozen=True)
class Thought:
    """Reasoning, which is no part of the reply."""

    text: str


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class Raw:
    """Bytes written into the stream with no framing."""

    content: bytes


class Gate:
    """Holds every stream that reaches it until `open`, which any thread may call."""

    def __init__(self):
        self.reached = False
        self._opened = False
        self._waiting = []
        self._lock = threading.Lock()

    def open(self):
        with self._lock:
            self._opened = True
            for loop, event in self._waiting:
                loop.call_soon_threadsafe(event.set)

    async def hold(self):
        waiter = (asyncio.get_running_loop(), asyncio.Event())
        with self._lock:
            self.reached = True
            if self._opened:
                return
            self._waiting.append(waiter)
        try:
            await waiter[1].wait()
        finally:
            with self._lock:
                self._waiting.remove(waiter)


CUT = object()  # ends the HTTP response properly, with no finish reason
DROP = object()  # breaks the connection; as a status, before any response
OVERLOADED = object()  # the provider's own error event, inside the stream


class Reply:
    """One response. `finish` is "stop", "length" or "filtered"; a status other than 200 sends an error."""

    def __init__(self, *steps, usage=(10, 5), status=200, retry_after=None, finish="stop", cached_tokens=0):
        self.steps = steps
        self.usage = usage
        self.status = status
        self.retry_after = retry_after
        self.finish = finish
        self.cached_tokens = cached_tokens  # how many of the input tokens
