"""The socket, and uvicorn on it."""

import gc
import signal
import socket
from ipaddress import ip_address

import uvicorn
from threadpoolctl import threadpool_limits
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from meant.core.errors import UsageError
from meant.core.limits import MAX_HEADER_BYTES
from meant.core.progress import log
from meant.server.access import Access
from meant.server.routes import build_app
from meant.server.service import Service
from meant.server.shelf import Shelf

_KEEP_ALIVE_SECONDS = 75  # longer than a load balancer's usual 60, so that it is never the one cut off
_SHUTDOWN_SECONDS = 300


class _BoundedHeaders(HttpToolsProtocol):
    """uvicorn keeps a URL or a header of any length, before the token is looked at."""

    _held_bytes = 0

    def data_received(self, data: bytes) -> None:
        self._held_bytes += len(data)
        super().data_received(data)
        if self._held_bytes > MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The URL and headers are over the limit of {MAX_HEADER_BYTES >> 10} KB.")

    def on_body(self, body: bytes) -> None:
        self._held_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._held_bytes = 0
        super().on_message_complete()


def bind(host: str, port: int, may_be_public: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        if not (may_be_public or ip_address(address[0]).is_loopback):
            raise UsageError(
                f"Other machines can reach {host}. Give a token that clients must send, by --token or "
                "MEANT_TOKEN, or let anyone in with --no-token."
            )
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        problem = getattr(error, "strerror", None) or str(error)
        raise UsageError(
            f"Cannot listen on {host}, port {port}: {problem.partition(' (while')[0]}. "
            "Give another --host or --port."
        ) from None


def run(listener: socket.socket, shelf: Shelf, access: Access, most_waiting: int) -> None:
    """Returns after SIGTERM or SIGINT, once the requests in flight are answered."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # its connections inherit this
    config = uvicorn.Config(
        build_app(Service(shelf, most_waiting), access),
        http=_BoundedHeaders,
        interface="asgi3",
        lifespan="off",
        ws="none",
        access_log=False,  # a URL may hold the token
        log_level="error",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    server = uvicorn.Server(config)
    # uvicorn passes the signal on when it has finished. An orderly stop is no failure, so it ends here.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    gc.collect()
    gc.freeze()  # later collections skip the libraries' objects, and hold up no request for long
    host, port = listener.getsockname()[:2]
    # After each small product, BLAS's own threads would spin on the cores that the encoder needs.
    with threadpool_limits(1, "blas"), shelf.watching():
        log.info(
            "Serving %s at http://%s:%d", ", ".join(shelf.served), f"[{host}]" if ":" in host else host, port
        )
        server.run([listener])
