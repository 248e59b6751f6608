"""Makes `schema.execute` and `schema.subscribe` give the results that the server gives."""

from collections.abc import Iterator
from typing import Any

import orjson
import strawberry
from graphql import GraphQLError
from strawberry.extensions import SchemaExtension
from strawberry.types import ExecutionContext

from chartside.core import errors
from chartside.core.json_encoding import to_json_bytes
from chartside.resolvers.context import Context
from chartside.resolvers.results import FailureDetails

from .common import Failure
from .errors import MAX_ERRORS, InvalidRequest, format_error


class FailureAsResult:
    """Returns an expected failure as the Failure member of a mutation's result union."""

    exception_type = errors.Failure
    error_type = Failure

    def handle(self, exception: errors.Failure, *, field: object, info: object) -> FailureDetails:
        return FailureDetails.of(exception)


class _ClientResults(SchemaExtension):
    """Turns data into plain JSON values, gives each error its code, and masks internal faults."""

    _request_error_code = "GRAPHQL_PARSE_FAILED"  # for the step that the operation has reached
    _finished: object = None

    def on_validate(self) -> Iterator[None]:
        self._request_error_code = "GRAPHQL_VALIDATION_FAILED"
        yield

    def on_execute(self) -> Iterator[None]:
        self._request_error_code = "BAD_USER_INPUT"
        yield

    def on_operation(self) -> Iterator[None]:
        yield
        self._finish(self.execution_context.result)

    def on_stream_result(self, result: Any) -> Iterator[None]:
        self._finish(result)
        yield

    def _finish(self, result: Any) -> None:
        if result is None or result is self._finished:
            return
        self._finished = result
        result.data = orjson.loads(to_json_bytes(result.data))
        if result.errors:
            result.errors = [self._for_client(error) for error in result.errors[:MAX_ERRORS]]
        if isinstance(context := self.execution_context.context, Context):
            context.scratch.clear()

    def _for_client(self, error: GraphQLError) -> GraphQLError:
        in_request = error.locations and not error.path
        shown = (
            InvalidRequest([error], self._request_error_code).errors[0] if in_request else format_error(error)
        )
        return GraphQLError(
            shown["message"],
            error.nodes,
            error.source,
            error.positions,
            error.path,
            None,
            shown["extensions"],
        )


class Schema(strawberry.Schema):
    def get_extensions(self, sync: bool = False) -> list[SchemaExtension]:
        """Adds `_ClientResults` here, not in `extensions`: the server also runs those, and formats its own results."""
        return [_ClientResults(), *super().get_extensions(sync)]

    def process_errors(
        self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None
    ) -> None:
        """Strawberry would log every error. `format_error` logs only the faults, each under an id."""
