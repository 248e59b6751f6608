"""Takes an operation from any transport through authentication, limits and execution."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable
from contextlib import aclosing
from types import CoroutineType
from typing import Any, NamedTuple, TypeGuard, cast

from graphql import ExecutionResult, GraphQLError, OperationType
from graphql.execution import create_source_event_stream

from chartside.core.errors import RequestRefused, unauthenticated
from chartside.resolvers.context import Caller, Context
from chartside.resolvers.services import Services
from chartside.schema.root import schema
from chartside.server.auth.authentication import Authenticator
from chartside.server.limits import check_result_size

from .documents import Documents, Operation
from .errors import InvalidRequest, Json, format_errors
from .params import Params
from .projection import ProjectingExecutor
from .trusted import TrustedDocuments

_OBJECTS_OF_A_PLAIN_RESULT = 300


def _is_awaitable(value: object) -> TypeGuard[Awaitable[Any]]:
    return type(value) is CoroutineType or isinstance(value, asyncio.Future)


class Prepared(NamedTuple):
    operation: Operation
    executor: ProjectingExecutor

    @property
    def is_subscription(self) -> bool:
        return self.operation.type is OperationType.SUBSCRIPTION


class Engine:
    def __init__(self, services: Services, trusted: TrustedDocuments | None, demo: bool) -> None:
        self.services = services
        self.authenticator = Authenticator(services, demo)
        self.closing = asyncio.Event()  # set when open streams should end
        self._documents = Documents(trusted, services.limits.validation)

    async def context(self, caller: Caller) -> Context:
        """For a request that is not GraphQL, or whose body is too large to read for a stranger."""
        viewer = await self.authenticator.verify(caller.secret)
        self.services.limits.requests.spend(viewer.id if viewer else caller.address)
        if viewer is None:
            raise _no_viewer(caller)
        return Context(self.services, viewer, caller)

    async def prepare(self, caller: Caller, params: Params) -> Prepared:
        recalled = self.authenticator.recall(caller.secret)
        viewer = recalled or await self.authenticator.verify(caller.secret)
        who = viewer.id if viewer else caller.address
        self.services.limits.requests.spend(who)
        operation = await self._documents.operation(params, who)
        if recalled and not operation.checks_token:
            viewer = await self.authenticator.verify(caller.secret)
        if viewer is None and not operation.public:
            raise _no_viewer(caller)
        executor = ProjectingExecutor.build(
            schema,
            operation.document,
            context_value=Context(self.services, viewer, caller),
            raw_variable_values=params.variables,
            operation_name=operation.name,
            is_awaitable=_is_awaitable,
        )
        if isinstance(executor, list):
            raise InvalidRequest(executor, "BAD_USER_INPUT")
        assert isinstance(executor, ProjectingExecutor)
        variables = executor.variable_values.coerced
        operation.measure.check_cost(variables)
        executor.plans = operation.plans(variables)
        return Prepared(operation, executor)

    async def execute(self, prepared: Prepared) -> Json:
        """Raises a refusal that left no data, so that the transport can report it in its own way."""
        result = await _run(prepared.executor)
        if (
            result.errors
            and prepared.operation.type is OperationType.QUERY
            and not any((result.data or {}).values())
        ):
            _raise_refusal(result.errors[0])
        if (
            result.errors
            and result.data is None
            and len(prepared.executor.operation.selection_set.selections) == 1
        ):
            _raise_refusal(result.errors[0])
        return _response(result)

    async def results(self, prepared: Prepared) -> AsyncGenerator[Json, None]:
        """For the streaming transports: one result of a query or mutation, or many of a subscription."""
        executor = prepared.executor
        if not prepared.is_subscription:
            # A mutation goes to its end even if its caller leaves, as it does over plain HTTP.
            running = self.execute(prepared)
            yield await (
                asyncio.shield(running) if prepared.operation.type is OperationType.MUTATION else running
            )
            return
        source = create_source_event_stream(executor)
        if _is_awaitable(source):
            source = await source
        if isinstance(source, ExecutionResult):
            raise InvalidRequest(source.errors or [], "BAD_USER_INPUT")
        async with aclosing(cast(AsyncGenerator[object, None], source)) as events:
            async for event in events:
                yield _response(await _run(executor.build_per_event_executor(event)))


def _no_viewer(caller: Caller) -> RequestRefused:
    return (
        unauthenticated()
        if caller.secret
        else unauthenticated("Sign in, or send the header `Authorization: Bearer TOKEN`.")
    )


def _raise_refusal(error: GraphQLError) -> None:
    if isinstance(error.original_error, RequestRefused):
        raise error.original_error


async def _run(executor: Any) -> ExecutionResult:
    started = executor.execute_operation()
    result = cast(ExecutionResult, await started if _is_awaitable(started) else started)
    executor.context_value.scratch.clear()  # its loaders refer back to the context
    if executor.repeats or executor.objects > _OBJECTS_OF_A_PLAIN_RESULT:
        check_result_size(result.data)
    return result


def _response(result: ExecutionResult) -> Json:
    if result.errors:
        return {"data": result.data, "errors": format_errors(result.errors)}
    return {"data": result.data}
