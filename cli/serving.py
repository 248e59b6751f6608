"""Runs the application under uvicorn."""

import asyncio
import ipaddress
import os
import signal
import socket
import sys
import tempfile
from contextlib import AsyncExitStack

import uvicorn
from uvicorn.supervisors import Multiprocess

from chartside.db.programs import SetupError
from chartside.resolvers.services import Services
from chartside.resolvers.settings import Settings
from chartside.server.app import Chartside
from chartside.server.limits import MOST_BODY_BYTES
from chartside.server.storage import open_storage
from chartside.server.telemetry.logs import log_config
from chartside.server.telemetry.observing import ObservationSettings
from chartside.server.websocket import SocketProtocol

from .commands.support import read_environment, read_settings
from .demo import open_demo


def _listen(host: str, port: int, demo: bool) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if demo and not ipaddress.ip_address(address[0]).is_loopback:
            raise SetupError("The demo runs only on loopback. Leave out --demo, or use --host 127.0.0.1.")
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        raise SetupError(f"Cannot listen on {host}:{port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio's own loop would leave it unset
    listener.set_inheritable(True)
    return listener


async def _prepare(stack: AsyncExitStack, settings: Settings, demo: bool) -> str:
    """Holds the database for as long as any worker runs. Returns what the printed addresses end with."""
    storage = await stack.enter_async_context(open_storage(settings))
    if not demo:
        return ""
    services = Services(settings, storage.url)
    try:
        return f"#token={await open_demo(services)}"
    finally:
        await services.close()


def serve_until_stopped(host: str, port: int, workers: int, demo: bool) -> None:
    settings, observation = read_settings(), read_environment(ObservationSettings)
    Chartside(
        settings, observation=observation
    )  # refuses bad settings here, once, rather than in each worker
    # uvicorn raises the signal again after stopping, which would otherwise leave the local database running.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    stack = AsyncExitStack()
    with _listen(host, port, demo) as listener, asyncio.Runner() as runner:
        try:
            sign_in = runner.run(_prepare(stack, settings, demo))
            root = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
            print(
                f"Web client  {root}/{sign_in}\nGraphiQL    {root}/graphiql{sign_in}\nGraphQL     {root}/graphql",
                flush=True,
            )
            config = uvicorn.Config(
                f"chartside.server.app:{'standalone_demo' if demo else 'standalone'}",
                factory=True,
                workers=workers,
                lifespan="on",
                log_config=log_config(observation.log_format == "json"),
                log_level="warning",
                access_log=False,
                server_header=False,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=int(settings.shutdown_grace_seconds) + 5,
                timeout_worker_healthcheck=30,
                ws=SocketProtocol,
                ws_max_size=MOST_BODY_BYTES,
                ws_per_message_deflate=False,  # its buffers would be most of an idle connection's memory
            )
            if workers > 1:
                if settings.metrics_token:
                    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="chartside-metrics-"))
                    os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
                Multiprocess(config, sockets=[listener]).run()
            else:
                uvicorn.Server(config).run(sockets=[listener])
        except KeyboardInterrupt:
            pass
        finally:
            runner.run(stack.aclose())
