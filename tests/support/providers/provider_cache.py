"""How much of a conversation's requests a provider could read from its cache, counted in characters."""

import json
from itertools import pairwise, takewhile

_LOOK_BACK = 20  # blocks before a breakpoint, in which Anthropic looks for an entry


def breakpoint_share(requests):
    """Anthropic writes an entry only where a request marks one, and reads only whole entries."""
    entries, read, sent = set(), 0, 0
    for raw in (request.raw for request in requests):
        blocks = [*raw.get("tools", ()), *raw["system"]]
        blocks += [block | {"role": each["role"]} for each in raw["messages"] for block in each["content"]]
        texts = [json.dumps({key: block[key] for key in block if key != "cache_control"}) for block in blocks]
        marks = [end for end, block in enumerate(blocks, 1) if "cache_control" in block]
        marks += [len(blocks)] if "cache_control" in raw else []
        prefixes = (
            "".join(texts[:end]) for mark in marks for end in range(max(0, mark - _LOOK_BACK), mark + 1)
        )
        read += max((len(prefix) for prefix in prefixes if prefix in entries), default=0)
        sent += sum(map(len, texts))
        entries |= {"".join(texts[:mark]) for mark in marks}
    return read / sent


def prefix_share(requests):
    """OpenAI, Gemini, DeepSeek and local servers reuse whatever a request shares with the start of the last."""
    parts = ("tools", "instructions", "systemInstruction", "messages", "input", "contents")
    texts = [json.dumps([request.raw.get(part) for part in parts]) for request in requests]
    return sum(_shared_start(*pair) for pair in pairwise(texts)) / sum(map(len, texts))


def _shared_start(one, other):
    return sum(takewhile(bool, map(str.__eq__, one, other)))
