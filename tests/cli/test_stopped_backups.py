"""A backup that does not finish leaves nothing behind."""

import asyncio
import resource
import signal
import subprocess
from contextlib import asynccontextmanager

import pytest

from chartside.db import connection
from support.instances import COMMAND, environment
from support.programs import started
from support.relay import relay_to


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups"


@asynccontextmanager
async def backup_under_way(world, file):
    """Its pg_dump hangs in the middle of the rows."""
    async with relay_to(world.database_url) as relay:
        dumping = relay.when_sent(b"COPY public.message ", relay.silence)
        env = environment(database_url=relay.url)
        async with started(COMMAND, "backup", file, env=env, preexec_fn=_with_default_signals) as process:
            await dumping.wait()
            yield process


def _with_default_signals():
    """A shell's background jobs inherit an ignored SIGINT."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
async def test_a_stopped_backup_removes_its_draft(world, folder, number):
    async with backup_under_way(world, folder / "backup.zip") as process:
        assert len(list(folder.iterdir())) == 1
        process.send_signal(number)
        assert await process.wait() == 128 + number
        assert list(folder.iterdir()) == []


async def test_the_next_backup_removes_a_killed_one_and_spares_a_running_one(world, folder, command):
    async with backup_under_way(world, folder / "killed.zip") as process:
        (draft,) = folder.iterdir()
        process.send_signal(signal.SIGSTOP)
        await command("backup", folder / "first.zip", database_url=world.database_url)
        assert draft.exists()
        process.kill()
    await command("backup", folder / "second.zip", database_url=world.database_url)
    assert sorted(each.name for each in folder.iterdir()) == ["first.zip", "second.zip"]


async def test_a_backup_on_a_full_disk_says_so_and_leaves_nothing(world, folder):
    done = await asyncio.to_thread(
        subprocess.run,
        [COMMAND, "backup", folder / "backup.zip"],
        env=environment(database_url=world.database_url),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "cannot be written: File too large" in done.stderr) == (1, True)
    assert list(folder.iterdir()) == []


async def test_a_backup_ends_when_the_database_goes_silent(world, folder, command, monkeypatch):
    monkeypatch.setattr(connection, "TICK_SECONDS", 0.1)
    async with relay_to(world.database_url) as relay:
        relay.when_sent(b"COPY public.message ", relay.silence)
        result = await command("backup", folder / "backup.zip", database_url=relay.url)
    assert (result.status, "went silent" in result.output, list(folder.iterdir())) == (1, True, [])
