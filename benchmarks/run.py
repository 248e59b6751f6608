"""Runs the named benchmarks, or all of them, and exits with 1 if a target is missed. See docs/speed.md."""

import importlib
import sys

import uvloop
from harness import open_bench

MODULES = {
    "reads": "reads",
    "workers": "reads",
    "turns": "turns",
    "streams": "turns",
    "idle": "turns",
    "aegra": "aegra",
    "wide": "wide",
    "uploads": "table_load",
    "history_import": "history_import",
    "search": "search",
    "browser": "browser",
    "chart_data": "chart_data",
    "chart_memory": "chart_data",
    "tpch": "tpch",
    "scale": "scale",
}


async def main(names: list[str]) -> int:
    misses = []
    for name in names:
        async with open_bench() as bench:
            await getattr(importlib.import_module(MODULES[name]), name)(bench)
            misses += bench.misses
    print(f"\n{len(misses)} target(s) missed", *misses, sep="\n  ")
    return int(bool(misses))


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(MODULES):
        sys.exit(f"usage: {sys.argv[0]} [{' | '.join(MODULES)}] ...")
    sys.exit(uvloop.run(main(sys.argv[1:] or list(MODULES))))
