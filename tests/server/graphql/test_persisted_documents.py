import hashlib
import json

import pytest

from chartside.db.programs import SetupError

VIEWER = "query Me { viewer { ...Mail } } fragment Mail on Viewer { email }"
HASH = hashlib.sha256(VIEWER.encode()).hexdigest()
ME = {"data": {"viewer": {"email": "editor@example.com"}}}


def by_hash(digest=HASH):
    return {"extensions": {"persistedQuery": {"version": 1, "sha256Hash": digest}}}


async def post(client, body):
    async with client.session.post(f"{client.url}/graphql", json=body, headers=client.headers) as response:
        result = await response.json()
    return result["errors"][0]["extensions"]["code"] if "errors" in result else result


async def test_automatic_persisted_queries(world):
    editor = world.editor
    assert await post(editor, by_hash()) == "PERSISTED_QUERY_NOT_FOUND"
    assert await post(editor, {"query": "{ __typename }", **by_hash()}) == "BAD_REQUEST"
    assert await post(editor, {"query": VIEWER, **by_hash()}) == await post(editor, by_hash()) == ME
    query_string = {"extensions": json.dumps(by_hash()["extensions"])}
    async with editor.session.get(
        f"{editor.url}/graphql", params=query_string, headers=editor.headers
    ) as response:
        assert await response.json() == ME
    assert await post(world.anonymous, by_hash()) == "UNAUTHENTICATED"


@pytest.mark.parametrize("manifest", [{"me": VIEWER}, {"operations": [{"id": "me", "body": VIEWER}]}])
async def test_an_allow_list_admits_its_documents_alone(open_world, tmp_path, manifest):
    (tmp_path / "trusted.json").write_text(json.dumps(manifest))
    async with open_world(trusted_documents=tmp_path / "trusted.json") as world:
        editor, other = world.editor, "{ viewer { id } }"
        assert [
            await post(editor, body) for body in ({"documentId": "me"}, by_hash(), {"query": VIEWER})
        ] == [ME] * 3
        reformatted = "fragment Mail on Viewer { email __typename }\nquery Me {\n viewer { ...Mail }\n}"
        assert (await editor.query(reformatted))["email"] == "editor@example.com"
        for body in (
            {"query": other},
            {"query": other, **by_hash(hashlib.sha256(other.encode()).hexdigest())},
        ):
            assert await post(editor, body) == "DOCUMENT_NOT_TRUSTED"
        async with editor.subscribe(other) as results:
            assert (await anext(results))["errors"][0]["extensions"]["code"] == "DOCUMENT_NOT_TRUSTED"
        (tmp_path / "trusted.json").write_text("[]")
        with pytest.raises(SetupError, match="not a manifest"):
            await world.another_instance()
