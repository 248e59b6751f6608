"""The requirement files, against pyproject.toml."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]


def unmet(wanted, file):
    lines = (ROOT / file).read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert [pin for pin in pins if pin.url] == []
    versions = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}
    return [
        str(each)
        for each in map(Requirement, wanted)
        if not each.specifier.contains(
            versions.get(canonicalize_name(each.name), "missing"), prereleases=True
        )
        or canonicalize_name(each.name) not in versions
    ]


def test_every_dependency_is_pinned():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())
    extras = [each for extra in declared["project"]["optional-dependencies"].values() for each in extra]
    assert unmet([*declared["project"]["dependencies"], *extras], "requirements.txt") == [], (
        "Run scripts/pin."
    )
    assert unmet(declared["dependency-groups"]["dev"], "requirements-dev.txt") == [], "Run scripts/pin."
