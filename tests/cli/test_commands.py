"""The command line's errors and start, and what it stores of secrets."""

import io
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from pydantic import SecretStr

from chartside.cli import doctor
from chartside.cli import main as cli
from chartside.core.ciphers import SecretBox
from chartside.db import dumps
from chartside.resolvers.settings import Settings
from support.client import Client
from support.databases import execute
from support.instances import run_command

ADD = ("user", "add", "new@example.com", "--team", "Acme")
HEAVY = {"duckdb", "pandas", "pydantic_ai", "pypdfium2", "vl_convert", "alembic", "prometheus_client"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"database_url": "mysql://user:hunter2@localhost/db"}, "CHARTSIDE_DATABASE_URL"),
        ({"database_url": "postgresql://user:hunter2/x@127.0.0.1/db"}, "CHARTSIDE_DATABASE_URL is not a URL"),
        ({"database_url": "postgresql://user:hunter2@/db?host=/missing"}, "database cannot be used"),
        ({"secret_key": "hunter2"}, "CHARTSIDE_SECRET_KEY.*32"),
        ({"jwt_issuer": "hunter2"}, "CHARTSIDE_JWT_AUDIENCE"),
        ({"home": f"{__file__}/home"}, "cannot use .*home.*Not a directory"),
        ({"postgres_bin": "/missing"}, "PostgreSQL 15 or later is not in /missing"),
    ],
)
async def test_a_bad_set_up_gets_one_line_with_its_cause_and_no_secret(command, settings, cause):
    result = await command(*ADD, **settings)
    assert (result.status, "hunter2" in result.output) == (1, False)
    assert re.fullmatch(f"chartside: .*{cause}.*\n", result.output)


async def test_bad_arguments_name_their_cause_and_save_nothing(command, empty_database):
    for arguments, cause in (
        (("user", "add", "nobody", "--team", "Acme"), "email"),
        (("user", "add", "new@example.com", "--team", " "), "empty"),
        ((*ADD, "--role", "king"), "king"),
        (("user", "reset-link", "new@example.com"), "No such user"),
    ):
        result = await command(*arguments, database_url=empty_database)
        assert (result.status != 0, cause in result.output) == (True, True), result.output
    assert await execute(empty_database, "select from account") == []


async def test_a_user_is_erased_only_on_confirmation(command, world):
    async def erase(*arguments, **options):
        return await command("user", "erase", *arguments, database_url=world.database_url, **options)

    viewer = "{ viewer { teams { id } } }"
    assert [(await erase(world.editor.email, input=answer)).status for answer in ("", "n\n")] == [1, 1]
    assert await world.editor.query(viewer)
    await world.editor.ask("as a line", activeChartId=world.chart)
    assert (await erase(world.editor.email, input="n\n")).output.splitlines()[:3] == [
        "Removed from: Acme.",
        "Deleted with it: 1 conversation, 1 dashboard grant.",
        "Kept: 1 chart version.",
    ]
    assert "no member: Other." in (await erase(world.stranger.email, input="n\n")).output
    assert (await erase(world.editor.email, input="y\n")).status == 0
    assert (await erase(world.viewer.email, "--yes")).status == 0
    assert [await each.error_code(viewer) for each in (world.editor, world.viewer)] == ["UNAUTHENTICATED"] * 2
    assert "last owner of Acme" in (await erase(world.owner.email, "--yes")).output


def test_a_port_that_is_taken_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run_command("serve", "--port", port, home=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith(f"chartside: Cannot listen on 127.0.0.1:{port}: Address already in use")


async def test_tokens_and_links_are_stored_only_as_hashes(command, world):
    token = (await command(*ADD, database_url=world.database_url)).output.strip()
    link = (await command("user", "reset-link", "new@example.com", database_url=world.database_url)).output
    assert (await Client(world.session, world.server.url, token).query("{ viewer { teams { id } } }"))[
        "teams"
    ]

    dumps.dump(world.database_url, 15, stored := io.BytesIO())
    assert b"new@example.com" in stored.getvalue()
    for secret in (token[-30:].encode(), link.strip()[-30:].encode()):
        assert secret not in stored.getvalue()
        assert secret.hex().encode() not in stored.getvalue()


def test_no_secret_has_a_default(tmp_path):
    assert [name for name, value in Settings() if isinstance(value, SecretStr)] == []
    keys = [tmp_path / name / "secret.key" for name in ("one", "two")]
    for key in keys:
        SecretBox(key.parent, None).seal("password")
    assert keys[0].read_text() != keys[1].read_text()
    assert keys[0].stat().st_mode & 0o077 == 0


def test_help_and_the_server_load_only_what_they_need():
    code = """import sys, chartside.cli.main; print(*sys.modules)
import chartside.cli.serving as s; s.Chartside(); print(*sys.modules)"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    for_help, for_server = (set(line.split()) for line in printed.splitlines())
    assert for_help & {"sqlalchemy", "pydantic", "strawberry", "asyncpg", *HEAVY} == set()
    assert for_server & {"opentelemetry.sdk", *HEAVY} == set()


def command_names(group, prefix="chartside"):
    for name, each in group.commands.items():
        yield from (
            command_names(each, f"{prefix} {name}") if hasattr(each, "commands") else [f"{prefix} {name}"]
        )


def test_the_manual_lists_every_setting_and_command():
    page = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    assert set(re.findall(r"CHARTSIDE_[A-Z_]+", page)) == set(doctor.VARIABLES)
    assert [name for name in command_names(typer.main.get_command(cli.app)) if name not in page] == []
