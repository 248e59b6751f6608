"""Ordinary types with limits, which pydantic enforces on input from outside. To mypy they are the plain types."""

from datetime import UTC, datetime
from typing import Annotated, TypeVar

from pydantic import AfterValidator, AwareDatetime, FailFast, Field


def plausible_moment(moment: datetime) -> datetime:
    if not datetime(1970, 1, 1, tzinfo=UTC) <= moment < datetime(2201, 1, 1, tzinfo=UTC):
        raise ValueError("the year must be between 1970 and 2200")
    return moment.astimezone(UTC)


Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]  # PostgreSQL cannot store NUL
Name = Annotated[Text, Field(min_length=1, max_length=255)]
Position = Annotated[int, Field(ge=1, lt=2**31)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Moment = Annotated[AwareDatetime, AfterValidator(plausible_moment)]
Item = TypeVar("Item")
Items = Annotated[list[Item], FailFast()]  # only the first fault is reported
