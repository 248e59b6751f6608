from dataclasses import replace
from decimal import Decimal

import pytest

from chartside.assistant.providers.model import AssistantSaid, Attachment, Prompt, ToolCall, Usage, UserSaid
from support.providers.provider import Raw, Reply
from support.providers.provider_calls import HELLO, TOOLS, ask

# Dollars for 1,000 tokens in and 100 out, at each provider's published price.
LISTED = {
    "openai": "0.0035",
    "openai-responses": "0.004",
    "anthropic": "0.0045",
    "google": "0.0008",
    "bedrock": "0.0045",
}


async def test_a_listed_price(model, provider, wire):
    provider.script(Reply("a", "b", usage=(1000, 100)))
    assert (await ask(model))[1].usage == Usage(1000, 100, Decimal(LISTED[wire]))


async def test_cached_tokens_count_and_cost_less(model, provider, wire):
    provider.script(Reply("a", usage=(1000, 100), cached_tokens=800))
    usage = (await ask(model))[1].usage
    assert usage.input_tokens == 1000
    assert 0 < usage.cost_usd < Decimal(LISTED[wire])


@pytest.mark.parametrize(("price", "cost"), [((2, 7), "0.0027"), ((0, 0), "0")])
async def test_a_given_price_wins(connect, provider, wire, price, cost):
    provider.script(Reply("a", usage=(1000, 100), cached_tokens=800))
    model = connect(wire, price=tuple(map(Decimal, price)))
    assert (await ask(model))[1].usage == Usage(1000, 100, Decimal(cost))


async def test_an_unknown_model_has_no_price(connect, provider, wire):
    model = connect(wire, model=f"{wire}:home-made:7b")
    assert model.estimate(HELLO).cost_usd is None
    assert (await ask(model))[1].usage == Usage(10, 5, None)


@pytest.mark.parametrize("usage", [None, (10, 0)])
async def test_missing_usage(model, provider, usage):
    provider.script(Reply("a", usage=usage))
    text, finished = await ask(model)
    assert (text, finished.usage) == ("a", None)


async def test_running_totals_are_not_added_up(connect, provider):
    totals = Raw(b'data: {"choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": 1}}\n\n')
    provider.script(Reply("a", totals, "b", totals, usage=(10, 2)))
    usage = (await ask(connect("openai")))[1].usage
    assert (usage.input_tokens, usage.output_tokens) == (10, 2)


@pytest.mark.parametrize("repeats", [1, 30_000])
async def test_the_estimate_covers_a_token_for_every_byte(connect, provider, wire, repeats):
    model = connect(wire, max_output_tokens=4096)
    text = "📈" * repeats
    calls = ((ToolCall("a", "update_chart", f'{{"name": "{text}"}}'), text),)
    prompt = Prompt(text, [UserSaid(text), AssistantSaid(text, calls)], TOOLS)
    provider.respond = lambda request: Reply(
        "a", usage=(int(request.headers["content-length"]) if repeats == 1 else 20 * repeats + 3000, 4096)
    )
    estimate, used = model.estimate(prompt), (await ask(model, prompt))[1].usage
    assert used.input_tokens <= estimate.input_tokens < 2 * used.input_tokens
    assert used.output_tokens == estimate.output_tokens
    assert used.cost_usd <= estimate.cost_usd


def test_the_estimate_covers_attachments(connect):
    model = connect("openai", model="openai:gpt-4o-mini")

    def added(*attachments):
        with_files = model.estimate(Prompt("", [UserSaid("Read", attachments)]))
        return with_files.input_tokens - model.estimate(Prompt("", [UserSaid("Read")])).input_tokens

    pdf = Attachment("application/pdf", b"%PDF")
    assert added(Attachment("image/png", b"small")) >= 48_169
    assert added(pdf) == added(replace(pdf, pages=500)) == 128_000  # the context window
    assert 48_169 < added(replace(pdf, pages=1)) < added(replace(pdf, pages=2))
