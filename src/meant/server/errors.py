"""Error replies, in meant's shape or in Rasa's."""

import traceback
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from meant.core.errors import DataError, MeantError, UsageError
from meant.core.progress import log
from meant.server.responses import JsonResponse

RASA_VERSION = "3.6.21"
"""The release whose HTTP API the drop-in routes follow."""

_RASA_PATHS = ("/model/parse", "/status", "/version")
_RASA_REASONS = {status.value: status.phrase.replace(" ", "") for status in HTTPStatus} | {
    401: "NotAuthenticated",
    403: "NotAuthorized",
    422: "BadRequest",
    500: "ParsingError",
}
_HEADERS = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "1"}}


class HttpError(HTTPException):
    """Ends a request with a status, and a message that says what was wrong and what to do."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message, _HEADERS.get(status))


def overloaded() -> HttpError:
    return HttpError(503, "The server has more work than it can answer soon. Try again in a second.")


def error_response(error: Exception, path: str) -> Response:
    """The reply to a request for `path` that ended with this exception."""
    known = _as_http_error(error)
    status = known.status_code
    body: dict[str, Any] = {"detail": known.detail}
    if path in _RASA_PATHS:
        body = {
            "version": RASA_VERSION,
            "status": "failure",
            "message": known.detail,
            "reason": _RASA_REASONS.get(status),
            "details": {},
            "help": None,
            "code": status,
        }
    return JsonResponse(body, status, known.headers)


def _as_http_error(error: Exception) -> HTTPException:
    match error:
        case HTTPException():
            return error
        case ValidationError() | RequestValidationError():
            first = error.errors()[0]
            # FastAPI puts "body" or "query" before the field's name.
            place = ".".join(map(str, first["loc"][isinstance(error, RequestValidationError) :]))
            return HttpError(
                422, f"In {place or 'the body':.100}: {first['msg'].removeprefix('Value error, ')}."
            )
        case UsageError() | DataError():
            return HttpError(422, str(error))
        case MeantError():
            return HttpError(502, str(error))
    # The error's own message could quote a client's text.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    log.error("A request failed with %s at %s:%s.", type(error).__name__, frame.filename, frame.lineno)
    return HttpError(500, "The server failed on this request. Its log says where.")
