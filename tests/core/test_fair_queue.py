import asyncio
import random
from collections import Counter

import pytest

from chartside.core.errors import Failure
from chartside.core.fair_queue import FairQueue


async def test_teams_take_turns():
    queue, order = FairQueue(1), []

    async def job(team):
        async with queue.turn(team):
            order.append(team)
            await asyncio.sleep(0)

    await asyncio.gather(*map(job, "aaaabbc"))
    assert "".join(order) == "abcabaa"


async def test_waiting_has_a_deadline():
    queue = FairQueue(2, wait_seconds=0.01)
    async with queue.turn("a"):
        with pytest.raises(Failure, match="busy"):
            async with queue.turn("a"):
                pass
        async with queue.turn("b"):
            pass


async def test_cancelled_jobs_never_cost_or_add_a_slot():
    rng, queue, running = random.Random(0), FairQueue(3), Counter()

    async def job(team):
        async with queue.turn(team):
            running[team] += 1
            try:
                assert running.total() <= 3
                assert running[team] <= 2
                for _ in range(rng.randrange(4)):
                    await asyncio.sleep(0)
            finally:
                running[team] -= 1

    jobs = [asyncio.create_task(job(rng.choice("abc"))) for _ in range(300)]
    while waiting := [each for each in jobs if not each.done()]:
        rng.choice(waiting[:10]).cancel()
        await asyncio.sleep(0)
    assert all(each.cancelled() or each.exception() is None for each in jobs)
    assert 0 < sum(each.cancelled() for each in jobs) < 300
    async with asyncio.timeout(5), queue.turn("a"), queue.turn("a"), queue.turn("b"):
        pass
