"""Runs turns and uploads on two instances, through kills, a freeze, a lost or silent database and a full disk.

    python benchmarks/faults.py [--turns 1000] [--seed 1] [--pooler]

Then it times lists on a pool of two connections, with and without 50 stalled replies.
It brings its own cluster, model provider and servers, all on loopback, and exits with 1 if a check fails.
"""

import argparse
import asyncio
import random
import resource
import signal
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, ExitStack, suppress
from pathlib import Path

import aiohttp

from chartside.db.cluster import LocalCluster

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from fault_uploads import Uploads

from support import world
from support.client import TRANSPORTS, TURN_EVENTS, Client, eventually, mutation_document
from support.databases import execute
from support.instances import server_process
from support.pgbouncer import pgbouncer
from support.providers.provider import Call, Gate, Pause, Reply, ScriptedProvider
from support.relay import relay_to

PEOPLE = 40
MAX_RUN_SECONDS = 900
INTERRUPTED_WITHIN_SECONDS = 30
SLOWDOWN_ALLOWED = 1.5
WORDS = [f"wörd{number}📈 " for number in range(12)]
WHOLE = "".join(WORDS)
GONE = (aiohttp.ClientError, ConnectionError, TimeoutError)
LIST = "query($team: ID!) { conversations(teamId: $team, first: 20) { nodes { id title updatedAt } } }"
LATEST = "query($id: ID!) { conversation(id: $id) { latestTurn { id } } }"


class Model:
    """Forgetful: it renames the chart again in every attempt. Others rename it between, so a repeat would show."""

    def __init__(self):
        self.fresh_attempts = set()
        self.calls = Counter()

    def respond(self, request):
        asked = [each.text for each in request.messages if each.role == "user"][-1].rpartition("\n")[2]
        self.calls[asked] += 1
        if asked == "Stall":
            return Reply("Stalling", Gate())
        if asked.startswith("Rename") and asked in self.fresh_attempts:
            self.fresh_attempts.remove(asked)
            return Reply(Call("change_chart", {"patch": {"name": asked}}))
        return Reply(*(step for word in WORDS for step in (word, Pause(0.03))))


class People:
    """They use any instance, hang up and cancel at random, and retry until each request has its answer."""

    def __init__(self, session, token, chart_id, model, instances, draw):
        self.session, self.token, self.chart_id = session, token, chart_id
        self.model, self.instances, self.draw = model, instances, draw
        self.started = self.allowed = 0
        self.counts = Counter()
        self.accepted = {}  # by conversation, the requests in order
        self.attempts = Counter()  # by request
        self.streams = {}  # by turn, the status and text that its reader got

    def _client(self):
        return Client(self.session, self.draw.choice(self.instances).url, self.token)

    async def _insist(self, document, **variables):
        while True:
            with suppress(*GONE):
                async with asyncio.timeout(5):
                    body = await self._client().raw(document, **variables)
                if "errors" not in body:
                    return next(iter(body["data"].values()))
                assert body["errors"][0]["extensions"]["code"] == "UNAVAILABLE", body
            self.counts["requests repeated"] += 1
            await asyncio.sleep(0.1)

    async def _events(self, turn_id):
        """One unbroken run of events, over as many connections as it takes."""
        cursor = None
        while True:
            transport = self.draw.choice(TRANSPORTS)
            stream = self._client().subscribe(TURN_EVENTS, transport, turnId=turn_id, after=cursor)
            with suppress(*GONE, StopAsyncIteration):
                async with AsyncExitStack() as stack:
                    try:
                        results = await asyncio.wait_for(stack.enter_async_context(stream), 5)
                    except (AssertionError, aiohttp.WSMessageTypeError):
                        raise ConnectionRefusedError from None
                    while "errors" not in (result := await asyncio.wait_for(anext(results), 5)):
                        cursor = result["data"]["turnEvents"]["cursor"]
                        yield result["data"]["turnEvents"]
                        if cursor.endswith("end"):
                            return
                        if self.draw.random() < 0.15:
                            raise ConnectionAbortedError
                    assert result["errors"][0]["extensions"]["code"] == "UNAVAILABLE", result
            self.counts["reconnections"] += 1
            await asyncio.sleep(0.05)

    async def _follow(self, turn_id):
        text, cancel_at = "", self.draw.randrange(len(WHOLE)) if self.draw.random() < 0.15 else None
        async for event in self._events(turn_id):
            text += event.get("text", "")
            if cancel_at is not None and len(text) >= cancel_at:
                cancel_at = None
                await self._insist(mutation_document("cancelTurn"), id=turn_id)
        self.streams[turn_id] = (event["turn"]["status"], text)
        return event["turn"]["status"]

    def _count_attempt(self, request):
        self.started += 1
        self.attempts[request] += 1
        self.model.fresh_attempts.add(request)

    async def take_turns(self, total):
        conversation_id = None
        while self.started < total:
            if self.started >= self.allowed:
                await asyncio.sleep(0.05)
                continue
            request = f"{self.draw.choice(['Say', 'Rename'])} {self.started}"
            if self.draw.random() < 0.2:
                conversation_id = None
            self._count_attempt(request)
            where = {"conversationId": conversation_id, "activeChartId": self.chart_id}
            input = {**where, "text": request, "idempotencyKey": request}
            copies = 2 if self.draw.random() < 0.2 else 1
            sent, *twins = await asyncio.gather(
                *(self._insist(mutation_document("sendMessage"), input=input) for _ in range(copies))
            )
            turn_id, conversation_id = sent["turn"]["id"], sent["conversation"]["id"]
            assert all(each["turn"]["id"] == turn_id for each in twins)
            self.accepted.setdefault(conversation_id, []).append(request)
            while await self._follow(turn_id) != "COMPLETED" and self.started < total:
                self._count_attempt(request)
                await self._insist(mutation_document("retryTurn"), id=turn_id)
                turn_id = (await self._insist(LATEST, id=conversation_id))["latestTurn"]["id"]


class Faults:
    def __init__(self, cluster, url, relay, uploads, instances, start, draw):
        self.relay, self.uploads = relay, uploads
        self.cluster, self.url, self.instances, self.start, self.draw = cluster, url, instances, start, draw
        self.recoveries = []  # tasks that give the seconds until a dead process's turns had ended

    async def _until_its_turns_end(self):
        began, (row,) = time.monotonic(), await execute(self.url, "select now()")
        older = "select from turn where status = 'RUNNING' and created_at < $1"
        while await execute(self.url, older, row["now"]):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        return time.monotonic() - began

    async def _replace(self, number):
        """The instance stays among those that people try until its successor is ready."""
        place = self.draw.randrange(2)
        self.instances[place].process.send_signal(number)
        self.recoveries.append(asyncio.create_task(self._until_its_turns_end()))
        self.instances[place] = await self.start()

    async def kill(self):
        await self._replace(signal.SIGKILL)

    async def deploy(self):
        await self._replace(signal.SIGTERM)

    async def freeze(self):
        frozen = self.instances.pop()
        frozen.process.send_signal(signal.SIGSTOP)
        self.recoveries.append(asyncio.create_task(self._until_its_turns_end()))
        await self.recoveries[-1]
        frozen.process.send_signal(signal.SIGCONT)
        self.instances.append(frozen)

    async def restart_database(self):
        await asyncio.to_thread(self.cluster.shut_down)
        await asyncio.sleep(1)
        await asyncio.to_thread(self.cluster.start)

    async def _during_an_upload(self, fault):
        struck = self.relay.when_sent(Uploads.MARKER.encode(), fault)
        while not struck.is_set():
            await self.uploads.send(self.draw.choice(self.instances))

    async def cut_uploads(self):
        """More of them on one instance than it has places for slow work."""
        for _ in range(6):
            self.relay.when_sent(Uploads.MARKER.encode(), self.relay.cut)
            await self.uploads.send(self.instances[0])

    async def silence(self):
        await self._during_an_upload(self.relay.silence)

    async def fill_disk(self):
        """A limit on the size of the instance's files stands in for it, as that needs no privileges."""
        full = self.instances[0]
        usual = resource.prlimit(full.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(full.process.pid, resource.RLIMIT_FSIZE, (1 << 20, usual[1]))
        await self.uploads.send(full, disk_full=True)
        resource.prlimit(full.process.pid, resource.RLIMIT_FSIZE, usual)

    async def strike(self, people, total):
        faults = [self.restart_database, self.kill, self.cut_uploads, self.deploy, self.silence]
        faults += [self.freeze, self.kill, self.fill_disk, self.kill]
        share = total // (len(faults) + 1)
        for number, fault in enumerate(faults, 1):
            people.allowed = share * number + share // 2
            await eventually(lambda due=share * number: people.started >= due, MAX_RUN_SECONDS)
            print(f"  {fault.__name__} at turn {people.started}", flush=True)
            async with asyncio.TaskGroup() as tasks:
                if fault in (self.restart_database, self.kill, self.deploy):
                    tasks.create_task(self.uploads.send(self.draw.choice(self.instances)))
                await fault()
            await self.uploads.check_recovery(self.instances)
        people.allowed = total


async def audit(url, people, model):
    """By name, how many times each promise was broken."""
    turns = await execute(url, "select turn.id, status, text from turn join message on message.id = reply_id")
    saved = {}
    for row in await execute(url, "select * from message where role = 'USER' order by position"):
        saved.setdefault(row["conversation_id"], []).append(row["text"])
    sent, kept = (
        Counter(text for texts in each.values() for text in texts) for each in (people.accepted, saved)
    )
    renames = Counter(
        name for (name,) in await execute(url, "select name from chart_version where version > 1")
    )
    ((shown,),) = await execute(
        url, "select count(*) from message, unnest(log) entry where entry::json->>'kind' = 'chart_change'"
    )
    ((books,),) = await execute(
        url, "select sum(cost_usd) - (select sum(usd) from team_spend) from model_call"
    )
    print(f"  {len(turns)} turns: {dict(Counter(row['status'] for row in turns))}")
    print(f"  {sent.total()} messages, {renames.total()} chart changes, {dict(people.counts)}")
    return {
        "messages lost": (sent - kept).total(),
        "messages doubled": (kept - sent).total(),
        "transcripts out of order": sum(saved.get(id) != texts for id, texts in people.accepted.items()),
        "chart changes applied twice": renames.total() - len(renames),
        "chart changes with no record": abs(renames.total() - shown),
        "model calls doubled": sum(
            model.calls[request] > count * (2 if request.startswith("Rename") else 1)
            for request, count in people.attempts.items()
        ),
        "streams unlike the saved reply": sum(people.streams.get(id) != tuple(rest) for id, *rest in turns),
        "replies unlike the model's": sum(
            text != WHOLE if status == "COMPLETED" else not WHOLE.startswith(text)
            for _, status, text in turns
        ),
        "turns failed": sum(row["status"] == "FAILED" for row in turns),
        "turns stuck": sum(row["status"] == "RUNNING" for row in turns),
        "spending unlike the sum of calls": int(books != 0),
    }


async def list_slowdown(client, team_id, provider):
    """Rounds alternate, so that a busy machine slows both alike."""

    async def time_lists(times):
        for _ in range(200):
            began = time.perf_counter()
            await client.query(LIST, team=team_id)
            times.append(1000 * (time.perf_counter() - began))

    await client.ask("Say hello", teamId=team_id)
    await time_lists([])
    usual, beside_stalled = [], []
    for _ in range(3):
        await time_lists(usual)
        sent = [await client.do("sendMessage", teamId=team_id, text="Stall") for _ in range(50)]
        await eventually(lambda: provider.open_streams == 50)
        await time_lists(beside_stalled)
        for each in sent:
            await client.do("cancelTurn", id=each["turn"]["id"])
        await eventually(lambda: provider.open_streams == 0)
    for name, times in (("no replies", usual), ("50 stalled replies", beside_stalled)):
        print(
            f"  {name}: median {statistics.median(times):.2f} ms, p99 {statistics.quantiles(times, n=100)[98]:.2f} ms"
        )
    return statistics.median(beside_stalled) / statistics.median(usual)


async def run(options, stack, async_stack, session):
    home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    cluster, model, draw = LocalCluster(home), Model(), random.Random(options.seed)
    url = stack.enter_context(cluster)
    provider = stack.enter_context(ScriptedProvider())
    provider.respond = model.respond
    ids, users = await world.build(url, session)
    token, log = users["editor"][0], stack.enter_context((home / "servers.log").open("a"))
    behind = stack.enter_context(pgbouncer(url))(url) if options.pooler else url
    relay = await async_stack.enter_async_context(relay_to(behind))
    settings = {
        "home": home,
        "database_url": relay.url,
        "model": "openai:scripted",
        "model_base_url": provider.base_url(),
        "model_price": "1,2",
        "rate_limit": "off",
    }

    def start(**more):
        return asyncio.to_thread(stack.enter_context, server_process(stderr=log, **settings | more))

    instances = await asyncio.gather(start(), start())
    people = People(session, token, ids["chart"], model, instances, draw)
    uploads = Uploads(session, token, ids["dashboard"], ids["chart"])
    faults, began = Faults(cluster, url, relay, uploads, instances, start, draw), time.monotonic()
    print("Faults")
    async with asyncio.timeout(MAX_RUN_SECONDS), asyncio.TaskGroup() as tasks:
        tasks.create_task(faults.strike(people, options.turns))
        for _ in range(PEOPLE):
            tasks.create_task(people.take_turns(options.turns))
    slowest = max(await asyncio.gather(*faults.recoveries))
    print(f"  {time.monotonic() - began:.0f} s in all; a dead process's turns ended within {slowest:.1f} s")
    broken = await audit(url, people, model) | await uploads.audit(instances[0])
    broken["late interruptions"] = int(slowest > INTERRUPTED_WITHIN_SECONDS)
    for each in instances:
        each.process.terminate()
        await asyncio.to_thread(each.process.wait)

    print("Lists, on a pool of 2")
    client = Client(session, (await start(database_url=behind, database_pool_size=2)).url, token)
    broken["lists slowed"] = int(await list_slowdown(client, ids["team"], provider) > SLOWDOWN_ALLOWED)
    errors = [
        line for line in (home / "servers.log").read_text().splitlines() if '"level":"info"' not in line
    ]
    expected = [line for line in errors if any(fault_id in line for fault_id in uploads.full_disk_faults)]
    errors = [line for line in errors if line not in expected]
    print(*errors[:5], sep="\n")
    return broken | {
        "requests that the provider refused": len(provider.rejected),
        "full disks not logged": len(uploads.full_disk_faults) - len(expected),
        "errors logged": len(errors),
    }


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pooler", action="store_true", help="behind PgBouncer, without LISTEN")
    options = parser.parse_args()
    with ExitStack() as stack:
        session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        async with session, AsyncExitStack() as async_stack:
            broken = await run(options, stack, async_stack, session)
    for name, count in broken.items():
        print(f"{count:5}  {name}")
    return int(any(broken.values()))


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
