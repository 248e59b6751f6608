"""`chartside doctor`."""

import re
import sys

import pytest

from chartside.cli import doctor
from support.databases import execute
from support.providers.provider import ERROR_BODY, Call, Reply
from support.sources.remote_database import free_port


@pytest.fixture(autouse=True)
def static(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("static")
    (folder / "index.html").touch()
    monkeypatch.setattr(doctor, "STATIC", folder)
    return folder


@pytest.fixture
def complaints(command):
    async def complaints(**settings):
        result = await command("doctor", **{"secret_key": "k" * 32, **settings})
        found = "\n".join(line for line in result.output.splitlines() if not line.startswith("ok "))
        assert result.status == ("FAULT" in found)
        return found

    return complaints


async def test_a_sound_set_up_has_no_complaint_and_is_left_alone(complaints, world, empty_database, tmp_path):
    assert await complaints() == ""
    assert await complaints(database_url=world.database_url) == ""
    assert await complaints(database_url=empty_database) == ""
    assert list(tmp_path.iterdir()) == []
    assert await execute(empty_database, "select from pg_tables where schemaname = 'public'") == []


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"database_pool_size": "many"}, "FAULT.*CHARTSIDE_DATABASE_POOL_SIZE"),
        ({"log_format": "xml"}, "FAULT.*CHARTSIDE_LOG_FORMAT"),
        ({"databse_url": "x"}, "warning.*Did you mean CHARTSIDE_DATABASE_URL"),
        ({"model": "gpt"}, "FAULT.*provider:name"),
        ({"trusted_documents": "/missing.json"}, "FAULT.*missing.json"),
        ({"postgres_bin": "/missing"}, "FAULT.*not in /missing.*CHARTSIDE_POSTGRES_BIN"),
        ({"home": f"{__file__}/home"}, "FAULT.*not a folder.*CHARTSIDE_HOME"),
        ({"cache_dir": f"{__file__}/cache"}, "FAULT.*not a folder.*CHARTSIDE_CACHE_DIR"),
    ],
)
async def test_it_names_a_wrong_setting(complaints, settings, expected):
    assert re.search(expected, await complaints(**settings))


async def test_it_names_a_missing_extra(complaints, monkeypatch):
    monkeypatch.setitem(sys.modules, "opentelemetry.exporter.otlp.proto.http.trace_exporter", None)
    assert re.search("FAULT.*tracing extra", await complaints(tracing="on"))


async def test_it_names_a_missing_web_client(complaints, static):
    (static / "index.html").unlink()
    assert re.search("FAULT.*web client.*scripts/setup", await complaints())


async def test_it_names_what_is_wrong_with_a_database(complaints, outside, owned_database, world):
    await execute(outside.url, "create database latin template template0 encoding 'LATIN1' locale 'C'")
    await world.sql("update alembic_version set version_num = '9999'")
    guest = await outside.database()
    for url, expected in (
        (f"postgresql://127.0.0.1:{free_port()}/none", "cannot be used"),
        (owned_database.replace("p%40ss", "wrong"), "password authentication failed"),
        (outside.url.replace("/postgres?", "/latin?"), "encoding is LATIN1"),
        (world.database_url, "revision 9999"),
        (
            f"postgresql://{guest.user}:{guest.password}@{guest.host}:{guest.port}/{guest.database}",
            "may not create",
        ),
        (f"{outside.url}&default_transaction_read_only=on", "read-only"),
    ):
        assert re.search(f"FAULT.*{expected}", await complaints(database_url=url))


async def test_it_names_a_database_that_is_too_old(complaints, empty_database, monkeypatch):
    monkeypatch.setattr("chartside.db.migrations.MIN_MAJOR_VERSION", 99)
    assert re.search("FAULT.*PostgreSQL 99 or later", await complaints(database_url=empty_database))


async def test_it_checks_where_notifications_come_from(
    complaints, owned_database, pooled_database, empty_database
):
    assert re.search("warning.*pooler.*LISTEN_URL", await complaints(database_url=pooled_database))
    assert await complaints(database_url=pooled_database, database_listen_url=empty_database) == ""
    assert re.search(
        "FAULT.*another database",
        await complaints(database_url=pooled_database, database_listen_url=owned_database),
    )


async def test_a_model_without_a_price_is_a_fault_only_under_a_budget(complaints, world, provider):
    settings = {
        "database_url": world.database_url,
        "model": "openai:unlisted",
        "model_base_url": provider.base_url(),
    }
    assert re.fullmatch("warning.*no known price.*", await complaints(**settings))
    await world.sql("update team set monthly_budget_usd = 5 where id = $1", world.team)
    assert re.search(r"FAULT.*1 team\(s\) with a budget", await complaints(**settings))
    assert await complaints(**settings, model_price="1,2") == ""
    assert provider.requests == []


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (Reply(Call("find", {"words": "revenue"})), "ok +model call +It called the tool find"),
        (Reply(status=404), f"FAULT +model call .*{ERROR_BODY}"),
        (Reply("I have no tools."), "FAULT +model call +It called no tool.*I have no tools"),
        (Reply(Call("find", {"what": 1})), "FAULT +model call +It made an invalid call"),
        (Reply("Hm", finish="length"), "FAULT +model call .*CHARTSIDE_MODEL_MAX_OUTPUT_TOKENS"),
    ],
)
async def test_the_model_is_called_once_and_only_on_request(
    command, provider, model_settings, reply, expected
):
    provider.script(reply)
    await command("doctor", **model_settings)
    result = await command("doctor", "--model", **model_settings)
    assert re.search(expected, result.output)
    assert (result.status, len(provider.requests)) == (expected.startswith("FAULT"), 1)
