"""Chat completions from one server, through the openai client."""

import json
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from meant.core.errors import MeantError, require_extra
from meant.core.progress import log
from meant.runtime.llm.address import Address
from meant.runtime.llm.reply import Reply, parse_completion

_RETRIES = 3
_RATE_LIMIT_RETRIES = 6
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 120
_LARGEST_REPLY = 8 * 1024**2
# The openai client reads the last of these back, to know that it should stream the body.
_PLAIN_HEADERS = {
    "host",
    "accept",
    "content-type",
    "content-length",
    "user-agent",
    "x-stainless-raw-response",
}
_OPTIONS = {
    "max_tokens": ("max_completion_tokens",),
    "response_format": ("response_format", "schema", "grammar"),
    "logprobs": ("logprobs",),
    "temperature": ("temperature",),
}
"""What a request can do without, and the words by which a server says that it does not take it."""


class EndpointError(MeantError):
    """A request that brought no answer. It never stands for "out of scope"."""


class _Failure(Exception):
    def __init__(self, problem: str, status: int = 0, retries: int = 0, wait: float | None = None) -> None:
        super().__init__(problem)
        self.status, self.retries, self.wait = status, retries, wait


class Client:
    """Shared by threads, so that when the server asks one of them to wait, all do."""

    def __init__(self, address: Address, model: str | None, timeout: float) -> None:
        require_extra("llm", "An llm model")
        import openai

        self._address, self._model, self._timeout = address, model, timeout
        self._refused: set[str] = set()
        self._quiet_until = 0.0
        self._answered = 0
        self._naming = threading.Lock()
        if address.key and address.url.startswith("http:") and not address.is_local:
            log.warning("The key goes to %s unencrypted. Use https if the server has it.", address.url)
        http = openai.DefaultHttpxClient(
            follow_redirects=False,  # texts go only where the user said
            trust_env=not address.is_local,  # or a proxy would see texts meant for this machine
            event_hooks={"request": [partial(_keep_own_headers, address)]},
        )
        weakref.finalize(self, http.close)
        self._openai = openai.OpenAI(
            base_url=address.url,
            api_key=address.key or "none",
            timeout=timeout,
            max_retries=0,  # its retries pause one thread only, and pay again for a request that timed out
            http_client=http,
        )

    def complete(self, messages: list[dict[str, str]], schema: dict[str, Any], max_tokens: int) -> Reply:
        create = self._openai.chat.completions.with_streaming_response.create
        while True:
            options = self._options(schema, max_tokens)
            try:
                send = partial(create, model=self._model_name(), messages=messages, **options)
                return self._retrying(send, parse_completion)
            except _Failure as failure:
                refused = _refused_option(failure, options)
                if refused is None:
                    raise EndpointError(self._message(failure)) from None
                self._refused.add(refused)

    def _options(self, schema: dict[str, Any], max_tokens: int) -> dict[str, Any]:
        form = {"type": "json_schema", "json_schema": {"name": "intent", "strict": True, "schema": schema}}
        options = {"max_tokens": max_tokens, "response_format": form, "logprobs": True, "temperature": 0}
        if "max_tokens" in self._refused:
            options["max_completion_tokens"] = max_tokens
        return {name: value for name, value in options.items() if name not in self._refused}

    def _model_name(self) -> str:
        with self._naming:
            if self._model is None:
                self._model = self._only_model()
            return self._model

    def _only_model(self) -> str:
        try:
            names = self._retrying(self._openai.models.with_streaming_response.list, _model_names)
        except _Failure as failure:
            if failure.status not in (404, 405, 501):
                raise
            return "default"  # a server with no list has one model, and takes any name for it
        if len(names) != 1:
            shown = ", ".join(names[:8]) + (", ..." if len(names) > 8 else "")
            raise _Failure(
                f"has {len(names)} models ({shown or 'load one'}). Train again with --set model=NAME."
            )
        return names[0]

    def _retrying(self, send: Callable[[], Any], parse: Callable[[Any], Any]) -> Any:
        tries, answered = 0, self._answered
        while True:
            while (pause := self._quiet_until - time.monotonic()) > 0:
                time.sleep(pause)
            try:
                result = self._once(send, parse)
                self._answered += 1
                return result
            except _Failure as failure:
                if failure.status == 429 and answered != self._answered:  # it only lost the race for a turn
                    tries, answered = 0, self._answered
                wait = _FIRST_WAIT * 2**tries if failure.wait is None else failure.wait
                if tries >= failure.retries or wait > _LONGEST_WAIT:
                    raise
                if wait > 5 and self._quiet_until < time.monotonic():
                    log.info("%s is busy. Waiting %.0f s.", self._address.url, wait)
                self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
                tries += 1

    def _once(self, send: Callable[[], Any], parse: Callable[[Any], Any]) -> Any:
        import openai

        late = _Failure(
            f"did not answer within {self._timeout:g} s. If it is only slow, train again with a higher "
            "--set timeout= or a lower --set concurrency=."
        )
        deadline = time.monotonic() + self._timeout
        body = bytearray()
        try:
            with send() as response:
                for piece in response.iter_bytes():
                    body += piece
                    if time.monotonic() > deadline or len(body) > _LARGEST_REPLY:
                        break
        except openai.APIStatusError as error:
            raise self._status_failure(error.response) from None
        except Exception as error:  # while a body is read, the HTTP library's own errors come through
            if time.monotonic() < deadline:
                problem = f"could not be reached, or broke off ({error.__cause__ or error})."
                raise _Failure(f"{problem} Check the URL, and that the server runs.", 0, _RETRIES) from None
            raise late from None
        try:
            return parse(json.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            if time.monotonic() > deadline:
                raise late from None
            shown = self._excerpt(body.decode(errors="replace"))
            problem = f"sent what is no OpenAI-compatible reply: {shown}. Check the URL."
            raise _Failure(problem, retries=1) from None

    def _status_failure(self, response: Any) -> _Failure:
        status, wait = response.status_code, _retry_after(response.headers)
        if status in (401, 403):
            advice = "Check the key." if self._address.key else "Put its key in MEANT_API_KEY."
        elif status == 404:
            advice = "Check the URL, which usually ends in /v1, and the model's name (--set model=)."
        elif status < 400:
            advice = "meant follows no redirect: name the final URL."
        elif status == 429 or wait:
            advice = f"Try again in {wait:,.0f} s." if wait else "Try again later."
        else:
            advice = "The server's log may say more."
        problem = f"answered {status}: {self._excerpt(response.text)}. {advice}"
        return _Failure(problem, status, _retries(response), wait)

    def _excerpt(self, body: str) -> str:
        return " ".join(self._without_key(body).split())[:400] or "(nothing)"

    def _message(self, failure: _Failure) -> str:
        return f"{self._address.url} {self._without_key(str(failure))}"

    def _without_key(self, text: str) -> str:
        return text.replace(self._address.key, "[key]") if self._address.key else text


def _keep_own_headers(address: Address, request: Any) -> None:
    """The openai client adds keys and account ids from the environment, whatever the server."""
    if not address.is_openai:
        for name in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]
    request.headers.pop("authorization", None)
    if address.key:
        request.headers["authorization"] = f"Bearer {address.key}"


def _model_names(listing: Any) -> list[str]:
    return [str(entry["id"]) for entry in listing["data"] or ()]


def _refused_option(failure: _Failure, options: Mapping[str, Any]) -> str | None:
    if failure.status not in (400, 403, 422, 500, 501):
        return None
    said = str(failure).lower()
    named = (name for name, words in _OPTIONS.items() if any(word in said for word in words))
    return next((name for name in named if name in options), None)


def _retries(response: Any) -> int:
    """A spent quota is a 429 too, and no wait ends it."""
    status = response.status_code
    if response.headers.get("x-should-retry") == "false" or "insufficient_quota" in response.text:
        return 0
    if status == 429:
        return _RATE_LIMIT_RETRIES
    return _RETRIES if status in (408, 409, 500) or status > 501 else 0


def _retry_after(headers: Mapping[str, str]) -> float | None:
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
