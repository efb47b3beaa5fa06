"""One server process: its models, and uvicorn on a socket."""

import gc
import signal
import socket
from collections.abc import Callable
from contextlib import nullcontext

import uvicorn
from threadpoolctl import threadpool_limits

from meant.server.access import Access
from meant.server.app import build_app
from meant.server.connections import IDLE_SECONDS, BoundedProtocol
from meant.server.registry import ModelRegistry
from meant.server.service import Service
from meant.server.settings import Settings
from meant.server.traffic_log import TrafficLog

_SHUTDOWN_SECONDS = 300


def run(listener: socket.socket, settings: Settings, access: Access, on_ready: Callable[[], None]) -> None:
    """Loads the models and serves them. Returns after SIGTERM or SIGINT, with every request answered."""
    registry = ModelRegistry(settings)
    traffic_log = TrafficLog(settings.log) if settings.log else None
    config = uvicorn.Config(
        build_app(Service(settings, registry, traffic_log), access),
        http=BoundedProtocol,
        interface="asgi3",
        lifespan="off",
        ws="none",
        access_log=False,  # a URL may hold the token
        log_level="error",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    server = uvicorn.Server(config)
    # uvicorn passes the signal on when it has finished. An orderly stop is no failure, so it ends here.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    gc.collect()
    gc.freeze()  # later collections skip the libraries' objects, and hold up no request for long
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # its connections inherit this
    listener.listen(config.backlog)
    # After each small product, BLAS's own threads would spin on the cores that the encoder needs.
    with (
        threadpool_limits(1, "blas"),
        registry.watching(),
        traffic_log.writing() if traffic_log else nullcontext(),
    ):
        on_ready()
        server.run([listener])
