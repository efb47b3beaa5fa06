"""How requests reach their functions: through FastAPI, or on a fast path for the routes with the traffic."""

import json
from collections.abc import Callable, Collection, Coroutine, Iterable
from inspect import signature
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from meant.server import schemas
from meant.server.errors import HttpError

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


def api_router(tag: str, error: type[BaseModel] = schemas.Error, described: bool = True) -> APIRouter:
    """A router whose routes read JSON as the others do, and describe their errors."""
    return APIRouter(
        tags=[tag], route_class=JsonRoute, responses=schemas.errors(error), include_in_schema=described
    )


class JsonRoute(APIRoute):
    """An ordinary FastAPI route that reads its body as JSON whatever the Content-Type, as `curl -d` needs."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def handle_as_json(request: Request) -> Response:
            headers = [pair for pair in request.scope["headers"] if pair[0] != b"content-type"]
            request.scope["headers"] = [*headers, (b"content-type", b"application/json")]
            request = Request(request.scope, request.receive)
            json_object(await request.body())  # for its messages, which say more than FastAPI's
            return await handle(request)

        return handle_as_json if self.body_field else handle


class FastPath:
    """Sends POSTs for a few named paths straight to their functions, and every other request to FastAPI.

    FastAPI's routing and dependency solving would double what the server spends on a request. The function
    of such a path is `async def (body, request)` and returns a Response. One that asks for more is refused.
    """

    def __init__(self, app: ASGIApp, routes: Iterable[BaseRoute], paths: Collection[str]) -> None:
        self._app = app
        self._routes: dict[str, tuple[APIRoute, type[BaseModel]]] = {}
        for route in routes:
            if isinstance(route, APIRoute) and route.path in paths:
                parameters = signature(route.endpoint).parameters
                if list(parameters) != ["body", "request"] or route.dependencies:
                    raise TypeError(f"{route.path} needs FastAPI's features. Take it off the fast path.")
                self._routes[route.path] = route, parameters["body"].annotation

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST" or scope["path"] not in self._routes:
            await self._app(scope, receive, send)
            return
        scope["route"], schema = self._routes[scope["path"]]
        body = schema.model_validate(json_object((await receive())["body"]))  # the middleware sends it whole
        response = await scope["route"].endpoint(body, Request(scope))
        await response(scope, receive, send)


def json_object(body: bytes) -> dict[str, Any]:
    """Parses a request's body."""
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError) as error:
        problem = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise HttpError(
            400, f'The body is not JSON: {problem}. Send, for example, {{"text": "hello"}}.'
        ) from None
    if not isinstance(fields, dict) or len(fields) > schemas.MAX_FIELDS:
        raise HttpError(422, 'The body must be a JSON object of a few fields, such as {"text": "hello"}.')
    return fields
