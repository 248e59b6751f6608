"""Importing very large histories through the API: time, memory, and how long other requests wait."""

import asyncio
import json
import time
from collections.abc import Iterable

import psutil
from harness import Bench

from chartside.db.access import Role
from support.client import Client
from support.world import add_user

MEMORY_TARGET_MB = 150
WAIT_TARGET_MS = 250


def history_file(texts: Iterable[str]) -> bytes:
    now = "2026-01-01T00:00:00Z"
    plain = {
        "redacted": False,
        "turnStatus": None,
        "rating": None,
        "ratingComment": None,
        "sources": [],
        "log": [],
    }
    messages = [
        {"role": ("USER", "ASSISTANT")[place % 2], "text": text, "createdAt": now, **plain}
        for place, text in enumerate(texts)
    ]
    conversation = {"id": "a", "title": "Long", "createdAt": now, "updatedAt": now, "messages": messages}
    return json.dumps({"format": "chartside-history", "version": 1, "conversations": [conversation]}).encode()


async def measure(bench: Bench, name: str, file: bytes, expected: str) -> None:
    url = await bench.database()
    with bench.chartside(url) as server:
        token, _, team = await add_user(url, "owner@example.com", "Acme", Role.OWNER)
        client, process = Client(bench.session, server.url, token), psutil.Process(server.process.pid)
        ping = bench.graphql(server.url, token, "{ __typename }")
        await ping()
        memory, cpu, start = process.memory_info().rss, bench.cpu_seconds(process.pid)[0], time.perf_counter()
        upload = asyncio.create_task(client.upload("importHistory", {"file": ("h.json", file)}, teamId=team))
        peak, wait = memory, 0.0
        while not upload.done():
            asked = time.perf_counter()
            await ping()
            wait, peak = max(wait, time.perf_counter() - asked), max(peak, process.memory_info().rss)
            await asyncio.wait([upload], timeout=0.02)
        assert (await upload)["__typename"] == expected, await upload
        seconds, cpu = time.perf_counter() - start, bench.cpu_seconds(process.pid)[0] - cpu
    print(f"{name}: {len(file) / 1e6:.0f} MB in {seconds:.1f} s, with {cpu:.1f} s of the server's CPU")
    bench.check(f"{name}, added memory in MB", (peak - memory) / 1e6, at_most=MEMORY_TARGET_MB)
    bench.check(f"{name}, longest other request in ms", wait * 1000, at_most=WAIT_TARGET_MS)


async def history_import(bench: Bench) -> None:
    long = history_file(f"Message {number}" for number in range(490_000))
    await measure(bench, "490,000 messages", long, "HistoryImported")
    near_limit = history_file(["Hello", "x" * 30_000_000])
    await measure(bench, "One message near the limit", near_limit, "HistoryImported")
    await measure(bench, "One message past the limit", history_file(["x" * 137_000_000]), "Failure")
