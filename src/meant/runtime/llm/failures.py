"""What a server's error means: whether to try again, and with what changed."""

import re
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

RETRIES = 3
_RATE_LIMIT_RETRIES = 6

_OPTIONS = {
    "max_tokens": ("max_completion_tokens",),
    "response_format": ("response_format", "schema", "grammar"),
    "logprobs": ("logprobs",),
    "temperature": ("temperature",),
}
"""What a request can do without, and the words by which a server says that it does not take it."""

# Azure's error code for a blocked prompt, and OpenAI's message for one.
_FILTERED = re.compile(r'"code"\s*:\s*"content_filter"|flagged as potentially violating our usage policy')
# OpenAI's reasoning models may answer so, in place of a completion that ends with "length".
_OUT_OF_TOKENS = re.compile(r"(?i)could not finish the message because max_tokens")
# vLLM refuses a limit that the rest of the context cannot hold. Its message names both spellings of it.
_LIMIT_TOO_HIGH = re.compile(r"(?i)tokens'? is too large|context length")


class Failure(Exception):
    """A request that brought no completion. `body` is what the server said, if it answered."""

    def __init__(
        self, problem: str, status: int = 0, retries: int = 0, wait: float | None = None, body: str = ""
    ) -> None:
        super().__init__(problem)
        self.status, self.retries, self.wait, self.body = status, retries, wait, body

    @property
    def is_filtered(self) -> bool:
        return self._says(_FILTERED)

    @property
    def is_out_of_tokens(self) -> bool:
        return self._says(_OUT_OF_TOKENS)

    @property
    def is_limit_too_high(self) -> bool:
        return self._says(_LIMIT_TOO_HIGH)

    def refused_option(self, sent: Collection[str]) -> str | None:
        if self.status not in (400, 403, 422, 500, 501):
            return None
        said = self.body.lower()
        named = (name for name, words in _OPTIONS.items() if any(word in said for word in words))
        return next((name for name in named if name in sent), None)

    def _says(self, pattern: re.Pattern[str]) -> bool:
        return self.status == 400 and bool(pattern.search(self.body))


def retries_for(response: Any) -> int:
    """How often to try again. A spent quota is a 429 too, and no wait ends it."""
    status = response.status_code
    if response.headers.get("x-should-retry") == "false" or "insufficient_quota" in response.text:
        return 0
    if status == 429:
        return _RATE_LIMIT_RETRIES
    return RETRIES if status in (408, 409, 500) or status > 501 else 0


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The standard header holds seconds or a date. OpenAI's own holds milliseconds, and comes first."""
    from email.utils import mktime_tz, parsedate_tz

    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    value = headers.get("retry-after", "")
    try:
        return max(0.0, float(value))
    except ValueError:
        date = parsedate_tz(value)
        return max(0.0, mktime_tz(date) - time.time()) if date else None
