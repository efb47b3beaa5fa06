"""What the middleware knows of a request, for the routes to read."""

from collections.abc import Callable
from dataclasses import dataclass

from starlette.requests import Request


@dataclass(slots=True)
class Caller:
    request_id: str | None
    has_gone: Callable[[], bool]
    """Whether the client has closed its connection."""
    has_token: bool = False
    """Also true where the server needs none."""
    model_id: str | None = None
    """For the reply's header. A route sets it to that of the model which it uses."""


def caller_of(request: Request) -> Caller:
    return request.scope["state"]["caller"]
