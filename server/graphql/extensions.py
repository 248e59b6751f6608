"""Runs Strawberry schema extensions around an operation that has passed authentication and the limits."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import strawberry
from graphql import DocumentNode, GraphQLError, parse, print_ast, specified_rules, validate
from graphql.execution import MiddlewareManager
from strawberry.extensions import SchemaExtension
from strawberry.types import ExecutionContext
from strawberry.types.graphql import OperationType

from chartside.resolvers.context import Context
from chartside.schema.errors import InvalidRequest

from .documents import Operation
from .params import Params
from .projection import core_schema

ExtensionFactory = type[SchemaExtension] | Callable[[], SchemaExtension]


class Hooks:
    """One operation's instances of the extensions."""

    def __init__(
        self,
        schema: strawberry.Schema,
        factories: Sequence[ExtensionFactory],
        operation: Operation,
        params: Params,
        context: Context,
    ) -> None:
        self._operation = operation
        self.execution = ExecutionContext(
            query=operation.text,
            schema=schema,
            allowed_operations=set(OperationType),
            context=context,
            variables=params.variables,
            provided_operation_name=operation.name,
            operation_extensions=params.extensions,
        )
        extensions = [make() for make in factories]
        for extension in extensions:
            extension.execution_context = self.execution
        self.runner = schema.create_extensions_runner(self.execution, extensions)
        resolving = [each for each in extensions if type(each).resolve is not SchemaExtension.resolve]
        self.middleware = MiddlewareManager(*resolving) if resolving else None

    @asynccontextmanager
    async def operation(self) -> AsyncIterator[None]:
        """Enters `on_operation`, and runs `on_parse` and `on_validate`. A hook may refuse with a GraphQLError."""
        with _as_invalid_request("BAD_USER_INPUT"):
            async with self.runner.operation():
                async with self.runner.parsing():
                    self._parse()
                async with self.runner.validation():
                    self._validate()
                if self.execution.pre_execution_errors:
                    raise InvalidRequest(self.execution.pre_execution_errors, "GRAPHQL_VALIDATION_FAILED")
                yield

    def _parse(self) -> None:
        """The document is parsed already. It is parsed again only to apply a hook's `parse_options`."""
        execution, admitted = self.execution, self._operation
        if execution.query != admitted.text or _differs(execution.graphql_document, admitted.document):
            raise RuntimeError("A schema extension may not replace the document, whose limits were checked.")
        if execution.parse_options:
            with _as_invalid_request("GRAPHQL_PARSE_FAILED"):
                parse(admitted.text, **execution.parse_options)
        execution.graphql_document = admitted.document

    def _validate(self) -> None:
        """The standard rules have passed already, which leaves those that hooks added."""
        execution = self.execution
        added = [rule for rule in execution.validation_rules if rule not in specified_rules]
        if execution.pre_execution_errors is None and added:
            execution.pre_execution_errors = validate(
                core_schema(execution.schema), self._operation.document, added
            )


def _differs(given: DocumentNode | None, admitted: DocumentNode) -> bool:
    return given is not None and print_ast(given) != print_ast(admitted)


@contextmanager
def _as_invalid_request(code: str) -> Iterator[None]:
    try:
        yield
    except GraphQLError as error:
        if error.path:  # from a resolver, so perhaps a fault that must be masked
            raise
        raise InvalidRequest([error], code) from error
