"""What every request passes through: access, limits, errors and metrics.

FastAPI's own handling of a request costs about as much as a prediction. So the gate calls a POST route's
function itself, with the body that the route declares, and FastAPI describes it and answers all the rest.
"""

import asyncio
import json
import time
import traceback
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import cache
from typing import Any, get_type_hints

from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from meant.core.errors import DataError, MeantError, UsageError
from meant.core.limits import MAX_REQUEST_BYTES
from meant.core.progress import log
from meant.server.access import Access, Headers, unauthorised
from meant.server.metrics import REQUEST_SECONDS, REQUESTS
from meant.server.refusal import Refusal, overloaded

OPEN_PATHS = ("/", "/health", "/version")
"""They need no token, and tell nothing of a model or its data."""

_TOKEN_IN_BODY = "/model/parse"
_BODY_SECONDS = 30
_ARRIVING_BYTES = 20 * MAX_REQUEST_BYTES
_MOST_FIELDS = 100
_JSON_HEADERS = [(b"content-type", b"application/json"), (b"x-content-type-options", b"nosniff")]
_PAGE_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def json_bytes(value: Any) -> bytes:
    """Plain ASCII, in which even a lone surrogate goes back as it came."""
    return _encode(value).encode()


class Gate:
    def __init__(self, app: ASGIApp, routes: Iterable[BaseRoute], access: Access) -> None:
        self._app, self._access = app, access
        self._posts: dict[str, tuple[Callable[[Any], Awaitable[Any]], type[BaseModel]]] = {}
        self._paths = {"/docs", "/openapi.json"}
        for route in routes:
            if isinstance(route, APIRoute):
                self._paths.add(route.path)
                if route.methods == {"POST"}:
                    self._posts[route.path] = route.endpoint, get_type_hints(route.endpoint)["body"]
        self._arriving_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, path = time.perf_counter(), scope["path"]
        try:
            status = await self._answer(scope, receive, send)
        except Exception as error:
            refusal = _as_refusal(error)
            status = refusal.status
            await _send_json(send, status, refusal.body(path), refusal.headers)
        count, observe = _meters(path if path in self._paths else "other", status)
        count()
        observe(time.perf_counter() - started)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> int:
        path, headers = scope["path"], dict(scope["headers"])
        self._access.check_site(headers)
        admitted = path in OPEN_PATHS or self._access.has_token(headers, scope["query_string"])
        if scope["method"] != "POST" or path not in self._posts:
            if not admitted:
                raise unauthorised()
            return await self._pass_on(scope, receive, send)

        if not admitted and path != _TOKEN_IN_BODY:
            raise unauthorised()
        body = await self._read(headers, receive)
        try:
            fields = _fields(body)
        except Refusal:
            if admitted:
                raise
            fields = {}
        if not (admitted or self._access.is_token(fields.get("token"))):
            raise unauthorised()
        answer, shape = self._posts[path]
        await _send_json(send, 200, await answer(shape.model_validate(fields)))
        return 200

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send) -> int:
        """The reply is held back, so that an error on the way can still take its place."""
        messages: list[Message] = []

        async def hold(message: Message) -> None:
            messages.append(message)

        await self._app(scope, receive, hold)
        messages[0]["headers"] = [*messages[0]["headers"], *_PAGE_HEADERS]
        for message in messages:
            await send(message)
        return messages[0]["status"]

    async def _read(self, headers: Headers, receive: Receive) -> bytes:
        chunks, size, declared = [], 0, int(headers.get(b"content-length", 0))
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                while max(size, declared) <= MAX_REQUEST_BYTES:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise Refusal(400, "The connection closed before the body ended.")
                    chunks.append(message["body"])
                    size += len(chunks[-1])
                    self._arriving_bytes += len(chunks[-1])
                    if not message["more_body"] and size <= MAX_REQUEST_BYTES:
                        return b"".join(chunks)
                    if self._arriving_bytes > _ARRIVING_BYTES:
                        raise overloaded()
        except TimeoutError:
            raise Refusal(408, f"The body took over {_BODY_SECONDS} seconds to arrive.") from None
        finally:
            self._arriving_bytes -= size
        raise Refusal(413, f"The request is over the limit of {MAX_REQUEST_BYTES // 1024**2} MB. Split it.")


def _fields(body: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError) as error:
        problem = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise Refusal(
            400, f'The body is not JSON: {problem}. Send, for example, {{"text": "hello"}}.'
        ) from None
    if not isinstance(fields, dict) or len(fields) > _MOST_FIELDS:
        raise Refusal(422, 'The body must be a JSON object of a few fields, such as {"text": "hello"}.')
    return fields


def _as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case ValidationError():
            first = error.errors(include_input=False)[0]
            place = ".".join(map(str, first["loc"])) or "the body"
            return Refusal(422, f"In {place:.100}: {first['msg'].removeprefix('Value error, ')}.")
        case UsageError() | DataError():
            return Refusal(422, str(error))
        case MeantError():
            return Refusal(502, str(error))
    # The error's own message could quote a client's text.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    log.error("A request failed with %s at %s:%s.", type(error).__name__, frame.filename, frame.lineno)
    return Refusal(500, "The server failed on this request. Its log says where.")


async def _send_json(
    send: Send, status: int, value: Any, headers: Sequence[tuple[bytes, bytes]] = ()
) -> None:
    body = json_bytes(value)
    all_headers = [*_JSON_HEADERS, (b"content-length", b"%d" % len(body)), *headers]
    await send({"type": "http.response.start", "status": status, "headers": all_headers})
    await send({"type": "http.response.body", "body": body})


@cache
def _meters(route: str, status: int) -> tuple[Callable[[], None], Callable[[float], None]]:
    return REQUESTS.labels(route, status).inc, REQUEST_SECONDS.labels(route).observe
