"""Which model to call, and how. Imports no provider, so settings can be read cheaply."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]

NO_KEY = "none"  # given no key at all, each SDK would send the one in the environment to any host
STALL_SECONDS = 300  # some models send nothing at all while they reason


@dataclass(frozen=True, slots=True)
class ModelConfig:
    model: str  # "provider:name"
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    price: tuple[Decimal, Decimal] | None = None  # dollars per million tokens: in, out
    max_output_tokens: int | None = None  # None: chosen to suit the model
    stall_seconds: float = STALL_SECONDS
    effort: Effort | None = None  # how hard to reason; None leaves it to the provider


class Endpoint(NamedTuple):
    """What a provider's module needs in order to connect."""

    model_name: str
    url: str
    key: str
    effort: Effort | None

    @property
    def asks_for_reasoning(self) -> bool:
        return self.effort not in (None, "none")
