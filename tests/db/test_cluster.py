"""The private PostgreSQL cluster."""

import os
import pwd
import signal
import stat
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import aiohttp
import psutil
import pytest

from chartside.db.cluster import LocalCluster
from chartside.db.programs import SetupError
from support.client import Client, eventually
from support.databases import execute
from support.instances import run_command, server_process

QUICK = {"fsync": "off", "shared_buffers": "16MB"}
AS_ANOTHER_USER = """
import os, sys
from pathlib import Path
from chartside.db.cluster import LocalCluster

if os.geteuid() == 0:
    os.setgroups([]), os.setgid(int(sys.argv[2])), os.setuid(int(sys.argv[1]))
with LocalCluster(Path(sys.argv[3]), {"fsync": "off"}) as url:
    print(url, flush=True)
    sys.stdin.read()
"""


def postmaster(home):
    return psutil.Process(int((home / "postgres/data/postmaster.pid").read_text().split()[0]))


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("name", ["it's 100% a hömé & more+", "a long, long name " * 12])
async def test_it_is_private_at_any_path_below_closed_folders(tmp_path, name):
    parent = tmp_path / "closed"
    parent.mkdir(mode=0o700)
    home = parent / name
    modes = [mode(folder) for folder in home.parents]

    with LocalCluster(home, QUICK) as url:
        server = postmaster(home)
        assert await execute(url, "select current_setting('listen_addresses')") == [("",)]
        assert server.net_connections("tcp") == []
        assert server.uids().effective != 0
        assert [mode(folder) for folder in (home, home / "postgres", home / "postgres/data")] == [0o700] * 3

    assert [mode(folder) for folder in home.parents] == modes
    await eventually(lambda: has_ended(server))


async def test_an_ordinary_user_runs_it_as_themselves():
    account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, account.pw_uid, account.pw_gid)
        os.chmod(folder, 0o751)
        arguments = [sys.executable, "-c", AS_ANOTHER_USER, str(account.pw_uid), str(account.pw_gid), folder]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(arguments, **pipes) as user:  # noqa: ASYNC220
            assert await execute(user.stdout.readline().strip(), "select 1") == [(1,)]
            assert postmaster(Path(folder)).uids().effective == account.pw_uid
        assert (user.returncode, mode(Path(folder))) == (0, 0o751)


async def test_the_last_user_stops_it_and_a_broken_one_says_why(tmp_path):
    (tmp_path / "postgres/unfinished-1").mkdir(parents=True)  # as a kill during its creation leaves it
    first, second = LocalCluster(tmp_path, QUICK), LocalCluster(tmp_path, QUICK)
    with second as url:
        with first as same_url:
            server = postmaster(tmp_path)
        assert (same_url, await execute(url, "select 1")) == (url, [(1,)])
    await eventually(lambda: has_ended(server))
    assert [each.name for each in (tmp_path / "postgres").iterdir()] == ["data"]

    with (first.data / "postgresql.conf").open("a") as configuration:
        configuration.write("no_such_setting = 1\n")
    with pytest.raises(SetupError, match=r"(?s)did not start.*no_such_setting"):
        first.start()
    (first.data / "PG_VERSION").write_text("99\n")
    with pytest.raises(SetupError, match="PostgreSQL 99, which made the local database"):
        first.start()
    first.stop()


async def test_nothing_is_lost_when_postgresql_or_the_server_is_killed(tmp_path):
    async with aiohttp.ClientSession() as session:

        async def is_ready():
            async with session.get(f"{server.url}/readyz") as response:
                return response.status == 200

        async def dashboards():
            (team,) = (await user.at(server).query("{ viewer { teams { dashboards { name } } } }"))["teams"]
            return [each["name"] for each in team["dashboards"]]

        with server_process(home=tmp_path) as server:
            added = run_command("user", "add", "owner@example.com", "--team", "Acme", home=tmp_path)
            user = Client(session, server.url, added.stdout.strip())
            (team,) = (await user.query("{ viewer { teams { id } } }"))["teams"]
            for name, with_children in (("First", False), ("Second", True)):
                await user.do("createDashboard", teamId=team["id"], name=name)
                killed = postmaster(tmp_path)
                processes = [killed, *killed.children()]
                for process in processes if with_children else [killed]:
                    with suppress(psutil.NoSuchProcess):
                        process.send_signal(signal.SIGKILL)
                await eventually(lambda processes=processes: all(map(has_ended, processes)))
                await eventually(is_ready, 60)
                assert postmaster(tmp_path).pid != killed.pid
            await user.do("createDashboard", teamId=team["id"], name="Third")
            survivor = postmaster(tmp_path)
            server.process.kill()

        with server_process(home=tmp_path) as server:
            assert await dashboards() == ["First", "Second", "Third"]
    await eventually(lambda: has_ended(survivor))
