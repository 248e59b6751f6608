"""The schema works with Strawberry's own tools, and the server honours Strawberry's extension points."""

import runpy
import subprocess
import sys
from typing import NamedTuple

import pytest
import strawberry
from graphql import build_schema as from_sdl
from graphql import lexicographic_sort_schema, print_schema
from strawberry.extensions import DisableIntrospection, FieldExtension, SchemaExtension

from chartside.schema import schema
from chartside.schema.root import Query, build_schema
from chartside.schema.rows import InstanceOf, check_rows
from chartside.server.graphql.sdl import sdl
from support.client import CHART, MESSAGE, TURN_EVENTS


def test_strawberry_prints_the_servers_schema():
    assert isinstance(schema, strawberry.Schema)
    theirs, ours = (print_schema(lexicographic_sort_schema(from_sdl(each))) for each in (str(schema), sdl()))
    assert theirs == ours


def strawberry_command(*arguments):
    done = subprocess.run([sys.executable, "-m", "strawberry", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_export_schema_prints_it():
    assert strawberry_command("export-schema", "chartside.schema:schema").strip() == str(schema).strip()


def test_codegen_writes_types_for_an_operation(tmp_path):
    operation = tmp_path / "rename.graphql"
    operation.write_text(
        """mutation Rename($input: RenameDashboardInput!) {
          renameDashboard(input: $input) { ... on Dashboard { name } ... on Failure { code } }
        }"""
    )
    options = ("--schema", "chartside.schema:schema", "--output-dir", tmp_path, "-p", "python")
    strawberry_command("codegen", *options, operation)
    generated = runpy.run_path(tmp_path / "rename.py")
    assert generated["RenameResultRenameDashboardDashboard"].__annotations__ == {"name": str}
    assert "NOT_FOUND" in generated["ErrorCode"].__members__


async def test_execute_and_subscribe_give_the_servers_results(world):
    editor, app = world.editor, world.server.app
    turn = await editor.ask("as a line", activeChartId=world.chart)
    for document in (
        f'{{ conversation(id: "{turn["conversationId"]}") {{ createdAt messages {{ nodes {{ {MESSAGE} }} }} }} }}',
        f'{{ chart(id: "{world.chart}") {{ {CHART} }} }}',
        f'mutation {{ deleteChart(id: "{world.secret_chart}") {{ ... on Failure {{ code }} }} }}',
        '{ chart(id: "wrong") { id } }',
        "{ nothing }",
        "{",
    ):
        result = await schema.execute(document, context_value=await app.context(editor.token))
        served = await editor.raw(document)
        assert result.data == served.get("data")
        assert [each.formatted for each in result.errors or []] == served.get("errors", [])
    results = await schema.subscribe(TURN_EVENTS, {"turnId": turn["id"]}, await app.context(editor.token))
    assert [each.data["turnEvents"] async for each in results] == await editor.events(turn["id"])


class Nobody(strawberry.BasePermission):
    message = "Not for you."

    def has_permission(self, source, info, **arguments):
        return False


class Upper(FieldExtension):
    def resolve(self, next_, source, info, **arguments):
        return next_(source, info, **arguments).upper()


@strawberry.type
class Memo:
    plain: str = "a"
    loud: str = strawberry.field(default="b", extensions=[Upper()])
    secret: str | None = strawberry.field(default="c", permission_classes=[Nobody])

    @strawberry.field(permission_classes=[Nobody])
    def computed(self) -> str | None:
        return "d"


@strawberry.type(name="Query")
class QueryWithMemo(Query):
    @strawberry.field
    def memo(self) -> Memo:
        return Memo()


async def test_permission_classes_and_field_extensions_run(open_world, monkeypatch):
    monkeypatch.setattr("chartside.server.app.schema", build_schema(QueryWithMemo))
    async with open_world() as world:
        body = await world.editor.raw("{ memo { plain loud secret computed } }")
    assert body["data"]["memo"] == {"plain": "a", "loud": "B", "secret": None, "computed": None}
    assert [(each["message"], each["extensions"]["code"]) for each in body["errors"]] == [
        ("Not for you.", "FORBIDDEN")
    ] * 2


async def test_a_hosts_extensions_run_on_every_transport_within_the_servers_rules(open_world, caplog):
    seen = set()

    class Spy(SchemaExtension):
        def on_operation(self):
            seen.add("operation")
            yield

        def resolve(self, next_, root, info, **arguments):
            seen.add(info.field_name)
            if info.field_name == "hasPassword":
                raise ValueError("private")
            return next_(root, info, **arguments)

    async with open_world(extensions=[Spy, DisableIntrospection]) as world:
        editor = world.editor
        turn = await editor.ask("as a line", activeChartId=world.chart)
        assert {"operation", "sendMessage", "title"} <= seen
        for transport in ("ws", "sse", "multipart"):
            seen.clear()
            assert await editor.events(turn["id"], transport=transport)
            assert {"operation", "cursor"} <= seen
        assert await editor.error_code("{ __schema { types { name } } }") == "GRAPHQL_VALIDATION_FAILED"
        assert await world.anonymous.error_code("{ viewer { id } }") == "UNAUTHENTICATED"
        aliases = " ".join(f"a{number}: id" for number in range(201))
        assert await editor.error_code(f"{{ viewer {{ {aliases} }} }}") == "LIMIT_EXCEEDED"
        (error,) = (await editor.raw("{ viewer { hasPassword } }"))["errors"]
        assert error["extensions"]["code"] == "INTERNAL_SERVER_ERROR" and "private" not in error["message"]
    caplog.clear()


def test_a_row_or_a_result_that_does_not_fit_its_type_is_refused():
    class Row(NamedTuple):
        renamed: str
        size: int | None

    @strawberry.type
    class Thing:
        is_type_of = InstanceOf(Row)
        name: str
        size: int

    @strawberry.type
    class Root:
        @strawberry.field(graphql_type=Thing)
        def right(self) -> Row: ...

        @strawberry.field(graphql_type=Thing)
        def wrong(self) -> object: ...

    with pytest.raises(TypeError) as raised:
        check_rows(strawberry.Schema(Root))
    named = {line.partition(":")[0] for line in str(raised.value).splitlines()[1:]}
    assert named == {"Thing.name", "Thing.size", "Root.wrong"}
