"""Chat completions from one server, through the openai client."""

import json
import threading
import time
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

from meant.core.errors import MeantError, require_extra
from meant.core.progress import log
from meant.runtime.llm.address import Address
from meant.runtime.llm.failures import RETRIES, Failure, retries_for, retry_after
from meant.runtime.llm.reply import Reply, parse_completion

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


class EndpointError(MeantError):
    """A request that brought no answer. It never stands for "out of scope"."""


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
        """Asks once, and again without whatever the server turns out not to take."""
        create = self._openai.chat.completions.with_streaming_response.create
        limit: int | None = max_tokens
        while True:
            options = self._options(schema, limit)
            try:
                send = partial(create, model=self._model_name(), messages=messages, **options)
                return self._retrying(send, parse_completion)
            except Failure as failure:
                if failure.is_filtered or failure.is_out_of_tokens:
                    return Reply("", cut_off=failure.is_out_of_tokens, filtered=failure.is_filtered)
                if failure.is_limit_too_high and limit is not None:
                    limit = None  # the server then stops where its context ends, which is sooner
                elif refused := failure.refused_option(options):
                    self._leave_out(refused, failure)
                else:
                    raise EndpointError(self._message(failure)) from None

    def _options(self, schema: dict[str, Any], limit: int | None) -> dict[str, Any]:
        form = {"type": "json_schema", "json_schema": {"name": "intent", "strict": True, "schema": schema}}
        options = {"response_format": form, "logprobs": True, "temperature": 0}
        if limit is not None:
            options["max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"] = limit
        return {name: value for name, value in options.items() if name not in self._refused}

    def _leave_out(self, option: str, failure: Failure) -> None:
        is_new = option not in self._refused
        self._refused.add(option)
        if is_new and option == "response_format":
            log.warning(
                "%s refused the JSON schema of the answer, so the model answers freely, and fewer of its "
                "replies may be usable. It said: %s",
                self._address.url,
                self._excerpt(failure.body),
            )

    def _model_name(self) -> str:
        with self._naming:
            if self._model is None:
                self._model = self._only_model()
            return self._model

    def _only_model(self) -> str:
        try:
            names = self._retrying(self._openai.models.with_streaming_response.list, _model_names)
        except Failure as failure:
            if failure.status not in (404, 405, 501):
                raise
            return "default"  # a server with no list has one model, and takes any name for it
        if len(names) != 1:
            shown = ", ".join(names[:8]) + (", ..." if len(names) > 8 else "")
            raise Failure(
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
            except Failure as failure:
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

        late = Failure(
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
                raise Failure(f"{problem} Check the URL, and that the server runs.", 0, RETRIES) from None
            raise late from None
        try:
            return parse(json.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            if time.monotonic() > deadline:
                raise late from None
            shown = self._excerpt(body.decode(errors="replace"))
            problem = f"sent what is no OpenAI-compatible reply: {shown}. Check the URL."
            raise Failure(problem, retries=1) from None

    def _status_failure(self, response: Any) -> Failure:
        status, wait = response.status_code, retry_after(response.headers)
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
        return Failure(problem, status, retries_for(response), wait, response.text)

    def _excerpt(self, body: str) -> str:
        return " ".join(self._without_key(body).split())[:400] or "(nothing)"

    def _message(self, failure: Failure) -> str:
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
