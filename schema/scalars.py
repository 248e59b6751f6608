"""The custom scalars."""

from datetime import UTC, date, datetime
from decimal import Decimal, InvalidOperation
from typing import Any, NewType

import strawberry
from graphql import GraphQLError
from starlette.datastructures import UploadFile

from chartside.core.errors import invalid
from chartside.resolvers.datasets.datasets import File

JSON = NewType("JSON", object)
Upload = NewType("Upload", object)


def unchanged(value: Any) -> Any:
    """A serializer that leaves the value to the JSON encoder, which is faster than Python."""
    return value


def _parse_decimal(value: object) -> Decimal:
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        number = Decimal("NaN")
    if not number.is_finite() or number.adjusted() > 18 or int(number.as_tuple().exponent) < -18:
        raise GraphQLError(
            'A Decimal is a number such as "12.50", with 18 digits at most on either side of the point.'
        )
    return number


def _parse_moment(value: str) -> datetime:
    moment = datetime.fromisoformat(value)
    try:
        # Without an offset it is UTC, not whatever zone the server is in.
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise GraphQLError("A DateTime lies in the years 1 to 9999, in UTC.") from None


def file_of(upload: object, field: str) -> File:
    if not isinstance(upload, UploadFile):
        raise invalid(field, f"{field} must be a file, sent as a GraphQL multipart request.")
    return File(upload.file, upload.filename or "")


SCALARS: dict[object, Any] = {
    datetime: strawberry.scalar(
        name="DateTime",
        description="A moment, in ISO 8601 with an offset.",
        serialize=unchanged,
        parse_value=_parse_moment,
    ),
    date: strawberry.scalar(
        name="Date", description="A day, as YYYY-MM-DD.", serialize=unchanged, parse_value=date.fromisoformat
    ),
    Decimal: strawberry.scalar(
        name="Decimal",
        description="An exact number, as a string.",
        serialize=lambda value: format(value, "f"),
        parse_value=_parse_decimal,
    ),
    JSON: strawberry.scalar(
        name="JSON", description="Any JSON value.", serialize=unchanged, parse_value=unchanged
    ),
    Upload: strawberry.scalar(
        name="Upload", description="A file in a GraphQL multipart request.", parse_value=unchanged
    ),
}
