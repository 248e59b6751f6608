"""URLs as hosting companies write them, against a cluster with TLS and passwords."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from chartside.db.cluster import LocalCluster
from chartside.db.connection import connect
from support.databases import create_database, execute, name_of
from support.instances import environment
from support.sources.remote_database import HOST, free_port


def certificate(folder, name):
    command = f"""openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={name}
        -addext subjectAltName=IP:{HOST} -keyout {name}.key -out {name}.crt"""
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return Path(folder, f"{name}.crt")


@pytest.fixture(scope="module")
async def hosted(tmp_path_factory):
    port = free_port()
    settings = {"listen_addresses": HOST, "port": str(port), "fsync": "off", "shared_buffers": "16MB"}
    cluster = LocalCluster(tmp_path_factory.mktemp("hosted"), settings)
    with tempfile.TemporaryDirectory() as folder, cluster as url:
        authority = certificate(folder, "server")
        for name in ("server.crt", "server.key"):
            os.chown(shutil.copy(Path(folder, name), cluster.data), cluster.data.stat().st_uid, -1)
        for statement in ("alter system set ssl = on", "alter user chartside password 'hunter2'"):
            await execute(url, statement)
        cluster.shut_down()
        cluster.start()
        yield url, port, authority


@pytest.fixture
async def url(hosted, monkeypatch, tmp_path):
    """Of an empty database whose certificate the system trusts."""
    cluster_url, port, authority = hosted
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    monkeypatch.setenv("HOME", str(tmp_path))
    return f"postgres://chartside:hunter2@{HOST}:{port}/{name_of(await create_database(cluster_url))}"


@pytest.mark.parametrize(
    "query",
    [
        "sslmode=require&channel_binding=require&connect_timeout=15&options=-c%20work_mem%3D8MB",
        "pgbouncer=true&connection_limit=1&pool_timeout=0&schema=public&supa=base-pooler.x&sslaccept=strict",
        "sslmode=verify-full&sslrootcert=system&keepalives=1&gssencmode=disable&target_session_attrs=read-write",
        "ssl=true&application_name=My+App&search_path=public,+extensions",
    ],
)
async def test_hosted_urls_serve_migrations_doctor_and_backups(url, hosted, command, tmp_path, query):
    file, other = tmp_path / "backup.zip", name_of(await create_database(hosted[0]))
    for arguments, base in (
        (("user", "add", "owner@example.com", "--team", "Acme"), url),
        (("backup", file), url),
        (("restore", file), url.replace(name_of(url), other)),
    ):
        result = await command(*arguments, database_url=f"{base}?{query}")
        assert result.status == 0, result.output
    examined = (await command("doctor", database_url=f"{url}?{query}")).output
    assert "is the latest" in examined
    assert ("no channel binding" in examined) == ("channel_binding" in query)


@pytest.mark.parametrize("query", ["ssl=true", "sslmode=no-verify", "sslmode=disable&ssl=require"])
async def test_every_way_to_ask_for_tls_gets_it(url, query):
    connection = await connect(f"{url}?{query}")
    assert await connection.fetchval("select ssl from pg_stat_ssl where pid = pg_backend_pid()")
    await connection.close()


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("sslmode=require&channel_binding=require", "certificate verify failed.*no channel binding"),
        ("sslmode=disable&channel_binding=require", "certificate verify failed"),
        ("sslaccept=strict", "certificate verify failed"),
        ("sslrootcert=system", "certificate verify failed"),
        ("sslmode=verify-full&sslrootcert=/missing.pem", "sslrootcert, /missing.pem, cannot be read"),
        ("channel_binding=required", "channel_binding must be one of"),
        ("gssencmode=require", "gssencmode"),
        ("require_auth=scram-sha-256", "require_auth"),
        ("schema=private", "schema other than public"),
        ("connect_timeout=soon", "connect_timeout"),
    ],
)
async def test_what_cannot_be_honoured_is_refused_by_name(url, command, monkeypatch, tmp_path, query, cause):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate(tmp_path, "stranger")))
    for arguments in (("user", "add", "a@example.com", "--team", "Acme"), ("backup", tmp_path / "file")):
        result = await command(*arguments, database_url=f"{url}?{query}")
        assert (result.status, "hunter2" in result.output) == (1, False)
        assert re.search(cause, result.output)


def test_a_parameter_that_the_server_does_not_know_is_refused_by_name(url, tmp_path):
    # In a process of its own: the command ends while asyncpg is still closing TLS, and only an exit frees that socket.
    program = Path(sys.executable).with_name("chartside")
    settings = {**os.environ, **environment(home=tmp_path / "home", database_url=f"{url}?sslmod=require")}
    for arguments in (("user", "add", "a@example.com", "--team", "Acme"), ("backup", tmp_path / "file")):
        result = subprocess.run(
            [program, *arguments], env=settings, capture_output=True, text=True, check=False
        )
        output = result.stdout + result.stderr
        assert (result.returncode, "hunter2" in output) == (1, False)
        assert 'parameter "sslmod"' in output
