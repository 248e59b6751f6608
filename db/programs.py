"""Finds PostgreSQL's programs where Debian, conda-forge and Homebrew put them."""

import os
import re
import shutil
import subprocess
import sys
from glob import escape, glob
from pathlib import Path

MIN_MAJOR_VERSION = 15
_USUAL_FOLDERS = (
    f"{escape(sys.prefix)}/postgresql/bin",
    f"{escape(sys.prefix)}/bin",
    "/usr/lib/postgresql/*/bin",
    "/usr/pgsql-*/bin",
    "/opt/homebrew/opt/postgresql*/bin",
    "/usr/local/opt/postgresql*/bin",
)


class SetupError(Exception):
    """A problem that the operator must fix. The message says how."""


def _major_version(program: Path) -> int:
    try:
        printed = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    except OSError:
        return 0
    found = re.search(r"\) (\d+)", printed)
    return int(found[1]) if found else 0


def _installed(name: str) -> dict[int, Path]:
    """The program's copies, by major version."""
    if chosen := os.environ.get("CHARTSIDE_POSTGRES_BIN"):
        programs = {Path(chosen, name).absolute()}
    else:
        programs = {Path(found, name) for pattern in _USUAL_FOLDERS for found in glob(pattern)}
        if on_path := shutil.which(name):
            found = Path(on_path).resolve()
            if found.name == name:  # not Debian's wrapper, which picks one of the above
                programs.add(found)
    return {_major_version(program): program for program in sorted(programs)}


def _missing(what: str, package: str, otherwise: str = "") -> SetupError:
    if chosen := os.environ.get("CHARTSIDE_POSTGRES_BIN"):
        return SetupError(f"{what} is not in {chosen}, the folder that CHARTSIDE_POSTGRES_BIN names.")
    return SetupError(
        f"{what} was not found. Install it (`apt-get install {package}`, `brew install postgresql@18` or "
        f"conda-forge's `postgresql`), or name its folder in CHARTSIDE_POSTGRES_BIN.{otherwise}"
    )


def postgres_folder(major: int | None = None) -> Path:
    """The folder of the given major version, or else of the newest one."""
    versions = _installed("postgres")
    wanted = major or max([*versions, MIN_MAJOR_VERSION])
    if wanted not in versions:
        if major:
            raise _missing(f"PostgreSQL {major}, which made the local database,", f"postgresql-{major}")
        raise _missing(
            f"PostgreSQL {MIN_MAJOR_VERSION} or later", "postgresql", " Or set CHARTSIDE_DATABASE_URL."
        )
    return versions[wanted].parent


def client_program(name: str, least_major: int = MIN_MAJOR_VERSION) -> Path:
    """The newest copy of pg_dump or psql."""
    versions = _installed(name)
    if max(versions, default=0) < least_major:
        raise _missing(f"{name} {least_major} or later", "postgresql-client")
    return versions[max(versions)]
