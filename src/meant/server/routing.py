"""FastAPI route classes: one for any route, and a leaner one for the routes that carry the traffic."""

import json
from collections.abc import Callable, Coroutine
from inspect import signature
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel

from meant.server import schemas
from meant.server.errors import HttpError

Handler = Callable[[Request], Coroutine[Any, Any, Response]]

_MAX_FIELDS = 100


def api_router(tag: str, error: type[BaseModel] = schemas.Error) -> APIRouter:
    """A router whose routes read JSON as the others do, and describe their errors."""
    return APIRouter(tags=[tag], route_class=JsonRoute, responses=schemas.errors(error))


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


class LeanRoute(APIRoute):
    """A route that skips FastAPI's dependency solving, which costs a good part of a prediction's time.

    Its function is `async def (body, request)`, and returns a Response. Any other is refused at start-up.
    """

    def get_route_handler(self) -> Handler:
        parameters = signature(self.endpoint).parameters
        if list(parameters) != ["body", "request"] or self.dependencies:
            raise TypeError(f"{self.path} takes more than a body and a request. Make it an ordinary route.")
        endpoint, validate = self.endpoint, parameters["body"].annotation.model_validate

        async def handle(request: Request) -> Response:
            return await endpoint(validate(json_object(await request.body())), request)

        return handle


def json_object(body: bytes) -> dict[str, Any]:
    """Parses a request's body."""
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError) as error:
        problem = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise HttpError(
            400, f'The body is not JSON: {problem}. Send, for example, {{"text": "hello"}}.'
        ) from None
    if not isinstance(fields, dict) or len(fields) > _MAX_FIELDS:
        raise HttpError(422, 'The body must be a JSON object of a few fields, such as {"text": "hello"}.')
    return fields
