"""`chartside serve` and `chartside schema`."""

from typing import Annotated

import typer


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="How many processes serve.")] = 1,
    demo: Annotated[
        bool, typer.Option("--demo", help="Add a demo team and print its sign-in links. Loopback only.")
    ] = False,
) -> None:
    """Migrate the database, then serve the API and the web client."""
    from chartside.cli.serving import serve_until_stopped

    from .support import plain_errors

    with plain_errors():
        serve_until_stopped(host, port, workers, demo)


def schema() -> None:
    """Print the GraphQL schema."""
    from chartside.server.graphql.sdl import sdl

    print(sdl(), end="")
