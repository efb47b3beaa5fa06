"""The ASGI middleware that every request passes: access, the body's size, errors, headers and metrics."""

import re
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from meant.core.limits import MAX_REQUEST_BYTES
from meant.server import metrics
from meant.server.access import Access, Headers, unauthorised
from meant.server.caller import Caller
from meant.server.errors import HttpError, error_response, overloaded
from meant.server.routing import json_object

OPEN_PATHS = ("/", "/docs", "/health", "/ready", "/version")
"""Without the token they answer, and tell nothing of a model or its data."""

_TOKEN_IN_BODY = "/model/parse"
_MAX_ARRIVING_BYTES = 20 * MAX_REQUEST_BYTES
_REQUEST_ID = re.compile(rb"[ -~]{1,200}")
_POST_HEADERS = [(b"x-content-type-options", b"nosniff")]
_PAGE_HEADERS = [
    *_POST_HEADERS,
    (b"x-frame-options", b"DENY"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class RequestMiddleware:
    """Every route but OPEN_PATHS is behind the token, with no line of its own."""

    def __init__(
        self, app: ASGIApp, access: Access, default_model_id: Callable[[], str], paths: Collection[str] = ()
    ) -> None:
        self._app, self._access, self._default_model_id = app, access, default_model_id
        self._paths = paths  # the routes' own, for the metrics of a request that is refused before routing
        self._arriving_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status, headers = time.perf_counter(), 0, dict(scope["headers"])
        request_id = headers.get(b"x-request-id")
        caller = scope["state"]["caller"] = Caller(
            request_id.decode() if request_id and _REQUEST_ID.fullmatch(request_id) else None,
            scope["state"]["is_closed"],
        )

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *self._reply_headers(scope, caller)]
            await send(message)

        try:
            body = await self._admit(scope, headers, caller, receive)
            await self._app(scope, _replaying(body, receive), send_with_headers)
        except Exception as error:
            if not status:  # FastAPI raises an error again after its handler has replied
                await error_response(error, scope["path"])(scope, receive, send_with_headers)
        path = scope["path"] if scope["path"] in self._paths else getattr(scope.get("route"), "path", "other")
        metrics.count_request(path, status, time.perf_counter() - started)

    async def _admit(self, scope: Scope, headers: Headers, caller: Caller, receive: Receive) -> bytes:
        """Checks that the client may ask, and returns the request's body."""
        self._access.check_site(headers)
        caller.has_token = self._access.has_token(headers, scope["query_string"])
        if caller.has_token:
            return await self._read_body(headers, receive)
        if scope["path"] in OPEN_PATHS:
            return b""
        if scope["path"] == _TOKEN_IN_BODY:
            body = await self._read_body(headers, receive)
            with suppress(HttpError):
                caller.has_token = self._access.is_token(json_object(body).get("token"))
            if caller.has_token:
                return body
        raise unauthorised()

    async def _read_body(self, headers: Headers, receive: Receive) -> bytes:
        chunks, size, declared = [], 0, int(headers.get(b"content-length", 0))
        try:
            while max(size, declared) <= MAX_REQUEST_BYTES:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise HttpError(408, "The connection closed before the body ended.")
                chunks.append(message["body"])
                size += len(chunks[-1])
                self._arriving_bytes += len(chunks[-1])
                if not message["more_body"] and size <= MAX_REQUEST_BYTES:
                    return b"".join(chunks)
                if self._arriving_bytes > _MAX_ARRIVING_BYTES:
                    raise overloaded()
        finally:
            self._arriving_bytes -= size
        raise HttpError(413, f"The request is over the limit of {MAX_REQUEST_BYTES // 1024**2} MB. Split it.")

    def _reply_headers(self, scope: Scope, caller: Caller) -> list[tuple[bytes, bytes]]:
        headers = list(_POST_HEADERS if scope["method"] == "POST" else _PAGE_HEADERS)
        if caller.has_token:
            headers.append((b"x-model-id", (caller.model_id or self._default_model_id()).encode()))
        if caller.request_id:
            headers.append((b"x-request-id", caller.request_id.encode()))
        return headers


def _replaying(body: bytes, receive: Receive) -> Receive:
    """Gives the application the body that has been read, and then what else the client does."""
    unread = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
