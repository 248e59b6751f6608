"""What a call cost, and the most that one can cost."""

from decimal import Decimal
from typing import Any

import genai_prices
import orjson
from genai_prices.types import ModelPrice, PriceCalculation
from pydantic_ai.usage import RequestUsage

from .config import ModelConfig
from .model import AssistantSaid, Attachment, Prompt, Usage

# Tokens that a provider adds to the text: its own tool instructions, and the marks around each item.
_PER_REQUEST = 1024
_PER_ITEM = 48
# Providers scale pictures down. The costliest, gpt-4o-mini, counts up to 48,169 tokens; a page adds text.
_PER_PICTURE = 60_000
_MAX_CONTEXT_TOKENS = 2**21
_INPUT_KINDS = ("input_tokens", "cache_write_tokens", "cache_read_tokens")


class Prices:
    def __init__(self, config: ModelConfig, provider: str, name: str) -> None:
        self._max_output_tokens = config.max_output_tokens
        self._listing = _find_listing(config.base_url, provider, name)
        self._fixed = config.price and ModelPrice(input_mtok=config.price[0], output_mtok=config.price[1])
        self._context = (self._listing and self._listing.model.context_window) or _MAX_CONTEXT_TOKENS
        # Some providers cache a prompt unasked, and charge more for that.
        self._dearest_input = max(_INPUT_KINDS, key=lambda kind: self._cost(_usage(1000, kind, 0)) or 0)

    def charge(self, used: RequestUsage) -> Usage:
        return Usage(used.input_tokens, used.output_tokens, self._cost(used))

    def ceiling(self, prompt: Prompt) -> Usage:
        """A token is at least one byte of text."""
        items: list[object] = [prompt.instructions, *prompt.tools]
        attached = 0
        for said in prompt.history:
            items.append(said.text)
            if isinstance(said, AssistantSaid):
                for call, result in said.calls:
                    items += [call.name, call.arguments + (call.provider_data or ""), result]
            else:
                attached += sum(map(self._attachment_tokens, said.attachments))
        sent = _PER_REQUEST + sum(_PER_ITEM + _size(item) for item in items) + min(attached, self._context)
        return self.charge(_usage(sent, self._dearest_input, self._max_output_tokens))

    def _attachment_tokens(self, attachment: Attachment) -> int:
        if attachment.media_type.startswith("image/"):
            return _PER_PICTURE
        # A small file can hold any number of pages.
        return attachment.pages * _PER_PICTURE if attachment.pages else self._context

    def _cost(self, used: RequestUsage) -> Decimal | None:
        if self._fixed:
            return self._fixed.calc_price(used)["total_price"]
        if self._listing:
            return self._listing.model.calc_price(used, self._listing.provider).total_price
        return None


def _usage(sent: int, kind: str, written: int) -> RequestUsage:
    counts: dict[str, Any] = {"input_tokens": sent, kind: sent, "output_tokens": written}
    return RequestUsage(**counts)


def _size(item: object) -> int:
    return len(item.encode(errors="surrogatepass") if isinstance(item, str) else orjson.dumps(item))


def _find_listing(url: str | None, provider: str, name: str) -> PriceCalculation | None:
    """The host's own price, or else the named provider's, as for a gateway in front of it."""
    nothing = genai_prices.Usage()
    try:
        try:
            listing = genai_prices.calc_price(nothing, name, provider_api_url=url or "")
        except LookupError:
            listing = genai_prices.calc_price(nothing, name, provider_id=provider)
    except LookupError:
        return None
    return listing if listing.model_price.output_mtok is not None else None
