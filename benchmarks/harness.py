"""What the benchmarks share: a database, servers, load, and CPU time."""

import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import aiohttp
import psutil

from chartside.db.cluster import LocalCluster

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "tests"))

from support.databases import create_database  # noqa: E402
from support.instances import server_process  # noqa: E402
from support.sources.remote_database import free_port  # noqa: E402

Work = Callable[[], Awaitable[object]]


@dataclass
class Bench:
    """One PostgreSQL with its default durability, for Chartside and for whatever it is compared with."""

    folder: Path
    cluster: LocalCluster
    cluster_url: str
    session: aiohttp.ClientSession
    misses: list[str] = field(default_factory=list)

    async def database(self) -> str:
        return str(await create_database(self.cluster_url))

    @property
    def postgres(self) -> int:
        return int((self.cluster.data / "postmaster.pid").read_text().split()[0])

    @contextmanager
    def chartside(self, database_url: str, *arguments: object, **settings: object) -> Iterator[Any]:
        with server_process(
            *arguments, database_url=database_url, home=self.folder, rate_limit="off", **settings
        ) as server:
            yield server

    @asynccontextmanager
    async def program(self, command: list[str], **options: Any) -> AsyncIterator[tuple[str, int]]:
        """Runs a server whose command has {port} in it. Gives its address and process id once it listens."""
        port = free_port()
        process = await asyncio.create_subprocess_exec(
            *(each.format(port=port) for each in command), **options
        )
        try:
            async with asyncio.timeout(120):
                while True:
                    assert process.returncode is None, f"{command} stopped"
                    with suppress(OSError):
                        (await asyncio.open_connection("127.0.0.1", port))[1].close()
                        break
                    await asyncio.sleep(0.1)
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            with suppress(ProcessLookupError):
                process.terminate()
            await process.wait()

    def graphql(self, url: str, token: str, query: str, **variables: object) -> Work:
        """One request, which must succeed. The response is not parsed, to leave the processor to the server."""
        body = json.dumps({"query": query, "variables": variables}).encode()
        headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}

        async def request() -> bytes:
            async with self.session.post(f"{url}/graphql", data=body, headers=headers) as response:
                content = await response.read()
            assert response.status == 200 and b'"errors"' not in content and b'"Failure"' not in content, (
                content[:500]
            )
            return content

        return request

    def cpu_seconds(self, pid: int) -> tuple[float, float]:
        """Of a server with its workers, and of PostgreSQL."""
        return _tree_seconds(pid), _tree_seconds(self.postgres)

    async def compare(
        self,
        contenders: Mapping[str, tuple[int, Work]],
        rounds: int = 5,
        seconds: float = 1.5,
        at_once: int = 8,
    ) -> dict[str, "Cost"]:
        """Takes turns, so that noise falls on all alike, and gives each one's median round."""
        samples: dict[str, list[Cost]] = {name: [] for name in contenders}
        for warming in [True] + [False] * rounds:
            for name, (pid, work) in contenders.items():
                before = self.cpu_seconds(pid)
                count, elapsed = await load(work, 2 * seconds if warming else seconds, at_once)
                server, postgres = (
                    (now - then) / count * 1e6
                    for now, then in zip(self.cpu_seconds(pid), before, strict=True)
                )
                if not warming:
                    samples[name].append(Cost(server, postgres, count / elapsed))
        return {
            name: sorted(costs, key=lambda cost: cost.total)[len(costs) // 2]
            for name, costs in samples.items()
        }

    def check(
        self, what: str, value: float, *, at_least: float | None = None, at_most: float | None = None
    ) -> None:
        met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
        bar = f"at least {at_least:g}" if at_least is not None else f"at most {at_most:g}"
        print(f"  {what}: {value:.2f} ({bar}){'' if met else '  MISSED'}", flush=True)
        if not met:
            self.misses.append(what)


@dataclass(frozen=True)
class Cost:
    """Microseconds of CPU for one piece of work."""

    server: float
    postgres: float
    per_second: float

    @property
    def total(self) -> float:
        return self.server + self.postgres

    def __str__(self) -> str:
        return (
            f"{self.total:8,.0f} µs (server {self.server:,.0f}, PostgreSQL {self.postgres:,.0f}); "
            f"{self.per_second:,.0f} a second"
        )


def show(title: str, costs: Mapping[str, Cost]) -> None:
    print(title)
    for name, cost in costs.items():
        print(f"  {name:<28}{cost}", flush=True)


def _tree_seconds(pid: int) -> float:
    root, total = psutil.Process(pid), 0.0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # with those of children that have ended
    return total


async def load(work: Work, seconds: float, at_once: int) -> tuple[int, float]:
    started, count = time.monotonic(), 0

    async def client() -> None:
        nonlocal count
        while time.monotonic() - started < seconds:
            await work()
            count += 1

    await asyncio.gather(*(client() for _ in range(at_once)))
    return count, time.monotonic() - started


async def median_seconds(work: Work, times: int) -> float:
    samples = []
    for _ in range(times):
        started = time.perf_counter()
        await work()
        samples.append(time.perf_counter() - started)
    return statistics.median(samples)


@asynccontextmanager
async def open_bench() -> AsyncIterator[Bench]:
    with tempfile.TemporaryDirectory(prefix="chartside-bench-") as folder:
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": str(free_port()),
            "shared_buffers": "1GB",
            "max_wal_size": "8GB",
        }
        cluster = LocalCluster(Path(folder), settings)
        with cluster as url:
            connector = aiohttp.TCPConnector(limit=0)
            async with aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout()) as session:
                yield Bench(Path(folder), cluster, url, session)


async def run(*command: object, **options: Any) -> None:
    await asyncio.to_thread(subprocess.run, list(map(str, command)), check=True, **options)
