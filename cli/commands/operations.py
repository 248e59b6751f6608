"""`chartside doctor`, `chartside backup` and `chartside restore`."""

from pathlib import Path
from typing import Annotated

import typer


def doctor(
    model: Annotated[
        bool, typer.Option("--model", help="Also make one real call to the model, with tools.")
    ] = False,
) -> None:
    """Name what is wrong with this set-up. Exits with 1 if there is a fault."""
    from chartside.cli.doctor import Level, examine

    from .support import run

    async def work() -> bool:
        faulty = False
        async for finding in examine(call_model=model):
            print(f"{finding.level:<8} {finding.subject:<12} {finding.text}", flush=True)
            faulty = faulty or finding.level is Level.FAULT
        return faulty

    raise typer.Exit(int(run(work())))


def backup(
    file: Annotated[Path, typer.Argument(help="The file to write. It must not exist.")],
    key: Annotated[
        bool, typer.Option(help="Include the key to connections' passwords, if there are connections.")
    ] = True,
) -> None:
    """Write everything to one file. Servers can keep running."""
    from chartside.cli.backups import write_backup

    from .support import read_settings, run

    async def work() -> None:
        await write_backup(read_settings(), file, with_key=key)

    run(work())
    print(f"Wrote {file} ({file.stat().st_size:,} bytes).")


def restore(
    file: Annotated[
        Path, typer.Argument(help="A file from `chartside backup`.", exists=True, dir_okay=False)
    ],
) -> None:
    """Load a backup into an empty database."""
    from chartside.cli.backups import restore_backup

    from .support import read_settings, run

    async def work() -> int:
        return await restore_backup(read_settings(), file)

    unreadable = run(work())
    print(f"Restored {file}.")
    if unreadable:
        print(
            f"The passwords of {unreadable} connection(s) were saved under a key that is not in the backup. "
            "Set CHARTSIDE_SECRET_KEY to that key, or enter them again."
        )
