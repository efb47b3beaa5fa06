"""uvicorn's HTTP protocol, with limits on headers, on idle and slow clients, and on open connections."""

import asyncio
import sys
from contextlib import suppress
from functools import cache
from time import monotonic

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from meant.core.limits import MAX_HEADER_BYTES
from meant.server.errors import HttpError, error_response

IDLE_SECONDS = 75
"""After a reply. It is longer than a load balancer's usual 60, so that the balancer is never cut off."""
REQUEST_SECONDS = 30
"""For a new connection to begin a request, and for a request to arrive whole."""

_CHECK_SECONDS = 1
_MAX_CONNECTIONS = 10_000


@cache
def connection_limit() -> int:
    """How many connections one process keeps open. It raises the limit on open files as far as it needs."""
    if sys.platform == "win32":
        return 500  # select() takes 512 sockets
    import resource

    wanted = _MAX_CONNECTIONS * 4 // 3 + 1  # a quarter is kept for models, logs and a burst of connections
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
        return min(_MAX_CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] * 3 // 4)
    return _MAX_CONNECTIONS


class BoundedProtocol(HttpToolsProtocol):
    """uvicorn by itself waits for ever for a request, and keeps a URL or a header of any length."""

    _header_bytes = 0
    _is_receiving = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.app_state = {"is_closed": transport.is_closing}  # uvicorn copies it into each request's scope
        self._wait_for_client(REQUEST_SECONDS)
        self._timer = self.loop.call_later(_CHECK_SECONDS, self._check_deadline)
        if len(self.connections) > connection_limit():
            self._make_room()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._header_bytes += len(data)
        super().data_received(data)
        if self._header_bytes > MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The URL and headers are over the limit of {MAX_HEADER_BYTES >> 10} KB.")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._is_receiving = True
        self._wait_for_client(REQUEST_SECONDS)

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._header_bytes, self._is_receiving = 0, False
        super().on_message_complete()
        if not self.pipeline:
            self.flow.resume_reading()  # or, after a large body, the client's leaving would go unnoticed

    def on_response_complete(self) -> None:
        self._is_receiving = False  # the rest of a refused request gets no second reply
        self._wait_for_client(IDLE_SECONDS)
        super().on_response_complete()

    def _wait_for_client(self, seconds: float) -> None:
        self._waiting_since, self._patience = monotonic(), seconds

    def _awaits_client(self) -> bool:
        """False while it is the server that owes something."""
        owes_reply = self.pipeline or (
            self.cycle and not (self.cycle.more_body or self.cycle.response_complete)
        )
        return self.flow.write_paused or not owes_reply

    def _check_deadline(self) -> None:
        if monotonic() - self._waiting_since < self._patience or not self._awaits_client():
            self._timer = self.loop.call_later(_CHECK_SECONDS, self._check_deadline)
        elif self._is_receiving and not self.transport.is_closing():
            self._send_timeout()
            self._timer = self.loop.call_later(_CHECK_SECONDS, self.transport.abort)
        else:
            self.transport.abort()  # closing would wait for a client that does not read

    def _send_timeout(self) -> None:
        error = HttpError(408, f"The request took over {REQUEST_SECONDS} seconds to arrive.")
        response = error_response(error, self.scope.get("path", ""))
        headers = b"".join(b"%s: %s\r\n" % pair for pair in response.raw_headers)
        self.transport.write(
            b"HTTP/1.1 408 Request Timeout\r\n%sconnection: close\r\n\r\n%s" % (headers, response.body)
        )
        self.transport.close()

    def _make_room(self) -> None:
        """Closes the tenth of the connections that has kept the server waiting longest."""
        waiting = [
            each for each in self.connections if isinstance(each, BoundedProtocol) and each._awaits_client()
        ]
        waiting.sort(key=lambda each: each._waiting_since)
        for each in waiting[: connection_limit() // 10 + 1]:
            self.connections.discard(each)
            each.transport.abort()
