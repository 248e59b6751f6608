"""A private PostgreSQL cluster in a folder: socket only, started by its first user and stopped by its last."""

import fcntl
import hashlib
import os
import pwd
import shutil
import signal
import socket
import stat
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from .programs import SetupError, postgres_folder

_START_SECONDS = 300  # recovery after a crash can be long
_MAX_SOCKET_FOLDER_LENGTH = 85
_SETTINGS = {
    "listen_addresses": "",
    "port": "5432",
    "unix_socket_directories": ".",  # the data folder, which only its owner can enter
    "shared_buffers": "256MB",
    "max_wal_size": "2GB",
    "max_locks_per_transaction": "1024",  # upgrading from 0.1.0 drops a table for each upload
    # A failing row or statement could quote a message.
    "log_error_verbosity": "terse",
    "log_min_error_statement": "panic",
}


def _try_lock(file: IO[Any]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class LocalCluster:
    def __init__(self, home: Path, settings: Mapping[str, str] | None = None) -> None:
        self.home = home.absolute()
        self.data = self.home / "postgres" / "data"
        self.log = self.home / "postgres.log"
        self._settings = {**_SETTINGS, **(settings or {})}
        self._use: IO[str] | None = None
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> str:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> str:
        """Starts the cluster unless it runs, and returns its URL. Safe to repeat."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._alone():
            if self._use is None:
                self._use = (self.home / "users.lock").open("a")
                fcntl.flock(self._use, fcntl.LOCK_SH)
            if not self.data.exists():
                self._create()
            self._run_until_ready()
        host = quote(str(self._socket_folder()), safe="/")
        return f"postgresql://chartside@/postgres?host={host}&port={self._settings['port']}"

    def stop(self) -> None:
        """Stops using the cluster, and shuts it down unless another process still uses it."""
        if self._use is None:
            return
        with self._alone(), self._use:
            if _try_lock(self._use):
                self.shut_down()
        self._use = None

    def shut_down(self) -> None:
        """Stops the cluster, whoever uses it."""
        with (self.home / "running.lock").open("a") as running:
            if not _try_lock(running):
                with suppress(IndexError, ProcessLookupError):
                    os.kill(int(self._status_lines()[0]), signal.SIGINT)
                fcntl.flock(running, fcntl.LOCK_EX)
        if self._child:
            self._child.wait()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with (self.home / "control.lock").open("a") as control:
            fcntl.flock(control, fcntl.LOCK_EX)
            yield

    def _status_lines(self) -> list[str]:
        try:
            return (self.data / "postmaster.pid").read_text().splitlines()
        except FileNotFoundError:
            return []

    def _create(self) -> None:
        folder = self.data.parent
        if not folder.exists():
            folder.mkdir(mode=0o700)
        if os.geteuid() == 0 and folder.stat().st_uid == 0:
            accounts = {account.pw_name: account for account in pwd.getpwall()}
            account = accounts.get("postgres") or accounts["nobody"]
            os.chown(folder, account.pw_uid, account.pw_gid)
        # Made under another name, so that a kill halfway leaves no broken cluster.
        unfinished = folder / f"unfinished-{os.getpid()}"
        for leftover in folder.glob("unfinished-*"):
            shutil.rmtree(leftover, ignore_errors=True)
        locale = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
        options = ["--username=chartside", "--auth-local=trust", "--auth-host=scram-sha-256"]
        options += ["--encoding=UTF8", f"--locale={locale}"]
        if self._settings.get("fsync") == "off":
            options.append("--no-sync")
        if self._spawn(postgres_folder() / "initdb", unfinished.name, options).wait():
            raise self._failure("could not be created")
        unfinished.rename(self.data)

    def _run_until_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        started = False
        while time.monotonic() < deadline:
            # Every PostgreSQL process inherits this lock. Unlike a process id, it cannot go stale.
            with (self.home / "running.lock").open("a") as running:
                if _try_lock(running):
                    if self._child:
                        self._child.wait()
                    if started:
                        raise self._failure("did not start")
                    for stale in [self.data / "postmaster.pid", *self.data.glob(".s.PGSQL.*")]:
                        stale.unlink(missing_ok=True)
                    program = postgres_folder(int((self.data / "PG_VERSION").read_text())) / "postgres"
                    options = [f"--{name}={value}" for name, value in self._settings.items()]
                    self._child = self._spawn(program, self.data.name, options, running.fileno())
                    started = True
            if self._accepts_connections():
                return
            time.sleep(0.01)
        raise self._failure(f"was not ready after {_START_SECONDS} seconds")

    def _accepts_connections(self) -> bool:
        if [line.strip() for line in self._status_lines()[7:8]] != ["ready"]:
            return False
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(f"{self._socket_folder()}/.s.PGSQL.{self._settings['port']}") == 0

    def _spawn(
        self, program: Path, data_name: str, options: list[str], *keep: int
    ) -> subprocess.Popen[bytes]:
        folder = self.data.parent
        handle = os.open(folder, os.O_RDONLY)
        identity: dict[str, Any] = {}
        if os.geteuid() == 0:
            owner = folder.stat()
            identity = {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}
            if sys.platform == "linux":
                # PostgreSQL won't run as root, and its account may lack access to parent folders: use a handle.
                folder = Path(f"/proc/self/fd/{handle}")
        try:
            with self.log.open("a") as log:
                return subprocess.Popen(
                    [program, "-D", folder / data_name, *options],
                    cwd="/",
                    env={"PATH": os.defpath, "LC_ALL": "C"},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=(handle, *keep),
                    start_new_session=True,
                    **identity,
                )
        except PermissionError as error:
            raise SetupError(f"The local database's account may not run {program}.") from error
        finally:
            os.close(handle)

    def _socket_folder(self) -> Path:
        """The data folder, or a short link to it where its path cannot be a socket's."""
        path = os.fsencode(self.data)
        if len(path) <= _MAX_SOCKET_FOLDER_LENGTH and b"," not in path:
            return self.data
        links = Path(f"/tmp/chartside-{os.geteuid()}")
        links.mkdir(mode=0o700, exist_ok=True)
        found = links.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
            raise SetupError(f"{links} is not private. Remove it, or choose a shorter CHARTSIDE_HOME.")
        link = links / hashlib.sha256(path).hexdigest()[:16]
        with suppress(FileExistsError):
            link.symlink_to(self.data)
        return link

    def _failure(self, what: str) -> SetupError:
        last_lines = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
        return SetupError(f"The local database {what}. The end of {self.log}:\n{last_lines}")
