"""`chartside user`."""

import sys
from typing import Annotated, Literal

import typer

app = typer.Typer(help="Manage users.", no_args_is_help=True)

Email = Annotated[str, typer.Argument(help="The user's email address.")]


@app.command()
def add(
    email: Email,
    team: Annotated[str, typer.Option(help="The team's name.")],
    role: Annotated[
        Literal["owner", "admin", "editor", "viewer"] | None,
        typer.Option(
            help="By default a member keeps their role, a team's first is its owner, and others are editors."
        ),
    ] = None,
) -> None:
    """Create the user and the team where missing, and print a new API token."""
    from chartside.db.access import Role
    from chartside.db.queries.accounts import credentials, people, tokens

    from .support import database, run

    async def work() -> str:
        async with database() as db, db.transaction() as tx:
            user_id = await people.ensure_account(tx, email)
            await credentials.require_confirmed(tx, email)
            await people.enrol(
                tx, user_id, await people.ensure_team(tx, team), Role(role.upper()) if role else None
            )
            secret, _ = await tokens.issue(tx, user_id, tokens.TokenKind.API, "Command line")
        return secret

    print(run(work()))


@app.command()
def confirm(emails: Annotated[list[str], typer.Argument(help="The accounts' email addresses.")]) -> None:
    """Record that each account belongs to the owner of its address, once you have made sure of that."""
    from chartside.db.queries.accounts import credentials

    from .support import database, run

    async def work() -> None:
        async with database() as db, db.transaction() as tx:
            for email in emails:
                await credentials.CONFIRM_EMAIL.run(tx, id=(await credentials.existing_account(tx, email)).id)

    run(work())
    print(f"Confirmed {len(emails)} account(s).")


@app.command()
def reset_link(
    email: Email,
    url: Annotated[str, typer.Option(help="Where the web client is served.")] = "http://127.0.0.1:8000",
) -> None:
    """Print a link with which the user sets a password. It works once, within 24 hours."""
    from chartside.db.queries.accounts import credentials
    from chartside.resolvers.accounts.invitations import create_reset_path

    from .support import database, run

    async def work() -> str:
        async with database() as db, db.transaction() as tx:
            path = await create_reset_path(tx, email)
            if warning := await credentials.unconfirmed_warning(
                tx, await credentials.existing_account(tx, email)
            ):
                print(f"chartside: {warning}", file=sys.stderr)
        return path

    print(url.rstrip("/") + run(work()))


@app.command()
def erase(
    email: Email,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")] = False,
) -> None:
    """Delete the user and their conversations, in every team. What they made for a team stays, without their name."""
    from chartside.resolvers.history.erasure import erase_user, erasure_preview

    from .support import database, run

    async def preview() -> list[str]:
        async with database() as db:
            return await erasure_preview(db, email)

    async def work() -> None:
        async with database() as db:
            await erase_user(db, email)

    for line in run(preview()):
        print(line)
    if not yes:
        typer.confirm(f"Erase {email}, for good?", abort=True)
    run(work())
    print(f"Erased {email}.")
