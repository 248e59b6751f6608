"""A model server for the benchmarks. It answers at once; asked to "stream", it sends its clock 50 times a second."""

import signal
import sys
import time
from collections.abc import Iterator
from typing import Any

import harness  # noqa: F401

from support.providers.provider import Pause, Reply, ScriptedProvider

CHUNKS, INTERVAL = 500, 0.02


def _clock() -> Iterator[object]:
    started = time.monotonic()
    for number in range(1, CHUNKS + 1):
        yield Pause(max(0, started + number * INTERVAL - time.monotonic()))
        yield f"{time.monotonic():.4f} "


def main(port: int) -> None:
    with ScriptedProvider(port) as provider:

        def respond(request: Any) -> Reply:
            provider.requests.clear()
            reply = Reply("Revenue grew in the north.")
            if request.messages[-1].text == "stream":
                reply.steps = _clock()
            return reply

        provider.respond = respond
        signal.pause()


if __name__ == "__main__":
    main(int(sys.argv[1]))
