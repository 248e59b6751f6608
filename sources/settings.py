"""What the operator decides about sources. It imports nothing heavy, so that settings are quick to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class SourceSettings:
    allowed_hosts: Sequence[str]
    cache_folder: Path
    cache_folder_bytes: int
    memory_bytes: int
