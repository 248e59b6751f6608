"""A GraphQL request's parameters, whichever transport brought them."""

import json
from typing import Any, NamedTuple

from chartside.core.errors import RequestRefused, over_limit
from chartside.server.limits import MAX_JSON_VALUES


class Params(NamedTuple):
    query: str | None
    variables: dict[str, Any] | None = None
    operation_name: str | None = None
    document_id: str | None = None  # a hash, or a trusted document's id
    extensions: dict[str, Any] | None = None


def bad_request(message: str, status: int = 400) -> RequestRefused:
    return RequestRefused("BAD_REQUEST", message, status)


def _has_too_many_values(text: str) -> bool:
    """Counts before parsing, because many tiny values take far more memory and time than their text suggests."""
    if len(text) <= MAX_JSON_VALUES:
        return False
    unescaped = text.replace("\\\\", "").replace('\\"', "")
    if unescaped.count('"') > 4 * MAX_JSON_VALUES:  # more than a key and a string for each value
        return True
    outside_strings = "".join(unescaped.split('"')[::2])
    return sum(map(outside_strings.count, ",[{")) > MAX_JSON_VALUES


def read_json(text: str | bytes, what: str) -> Any:
    """Not orjson, which refuses half a surrogate pair before a resolver can say which field holds it."""
    try:
        text = text if isinstance(text, str) else text.decode()
        if _has_too_many_values(text):
            raise over_limit(f"{what} holds more than {MAX_JSON_VALUES:,} values.")
        return json.loads(text)
    except UnicodeDecodeError:
        raise bad_request(f"{what} is not UTF-8.") from None
    except ValueError as error:
        raise bad_request(f"{what} is not JSON: {error}.") from None
    except RecursionError:
        raise bad_request(f"{what} is nested too deeply.") from None


def _member(holder: dict[str, Any] | None, name: str, kind: type) -> Any:
    value = holder.get(name) if holder else None
    if value is None or isinstance(value, kind):
        return value
    raise bad_request(f"{name} must be {'a string' if kind is str else 'an object'}.")


def params_of(body: object) -> Params:
    if not isinstance(body, dict):
        raise bad_request("The request must be one JSON object.")
    extensions = _member(body, "extensions", dict)
    persisted = _member(extensions, "persistedQuery", dict)
    query = _member(body, "query", str)
    document_id = _member(persisted, "sha256Hash", str) or (
        None if query else _member(body, "documentId", str)
    )
    if query is None and not document_id:
        raise bad_request("The request has no query.")
    return Params(
        query,
        _member(body, "variables", dict),
        _member(body, "operationName", str) or None,
        document_id and document_id.removeprefix("sha256:"),
        extensions,
    )
