"""A request that gets an error, in our shape or in Rasa's."""

from http import HTTPStatus
from typing import Any

RASA_VERSION = "3.6.21"
"""The release whose HTTP API the drop-in routes follow."""

_RASA_PATHS = ("/model/parse", "/status", "/version")
_RASA_REASONS = {401: "NotAuthenticated", 403: "NotAuthorized", 422: "BadRequest", 500: "ParsingError"}
_HEADERS = {401: [(b"www-authenticate", b"Bearer")], 503: [(b"retry-after", b"1")]}


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.headers = _HEADERS.get(status, [])

    def body(self, path: str) -> dict[str, Any]:
        if path not in _RASA_PATHS:
            return {"detail": str(self)}
        return {
            "version": RASA_VERSION,
            "status": "failure",
            "message": str(self),
            "reason": _RASA_REASONS.get(self.status, HTTPStatus(self.status).phrase.replace(" ", "")),
            "details": {},
            "help": None,
            "code": self.status,
        }


def overloaded() -> Refusal:
    return Refusal(503, "The server has more work than it can answer soon. Try again in a second.")
