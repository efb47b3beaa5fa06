"""Where texts may be sent, and which key may go with them."""

import ipaddress
import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from meant.core.errors import UsageError

_OPENAI = "https://api.openai.com/v1"
_EXAMPLE = "such as http://localhost:11434/v1"


@dataclass(frozen=True)
class Address:
    url: str
    key: str = field(repr=False)
    """Empty where there is none."""
    is_openai: bool
    """Whether it is the server that the OPENAI_ variables of the environment are meant for."""

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            address = ipaddress.ip_address(host)
        except ValueError:
            return host == "localhost"
        return address.is_loopback or address.is_unspecified


def find_address(endpoint: str | None) -> Address:
    """Only the person who predicts names the server: there is no default, and a model folder has no say."""
    endpoint = endpoint or os.environ.get("MEANT_ENDPOINT")
    if not endpoint:
        raise UsageError(
            "An llm model sends texts to an OpenAI-compatible server, and none is named. Give its URL, "
            f"{_EXAMPLE}, with --endpoint, meant.load(endpoint=) or the MEANT_ENDPOINT variable."
        )
    _check(endpoint)
    url = _base_url(endpoint)
    is_openai = url == _base_url(os.environ.get("OPENAI_BASE_URL") or _OPENAI)
    variable = "OPENAI_API_KEY" if is_openai and not os.environ.get("MEANT_API_KEY") else "MEANT_API_KEY"
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{variable} has a character that no key has. Copy the key again.")
    return Address(url, key, is_openai)


def _base_url(endpoint: str) -> str:
    url = endpoint.strip().rstrip("/").removesuffix("/chat/completions")
    if url.count("/") > 2:
        return url
    return f"{url}/openai/v1" if url.endswith(".openai.azure.com") else f"{url}/v1"


def _check(endpoint: str) -> None:
    """The messages do not repeat the URL, which may hold a secret."""
    if "api-version=" in endpoint:
        raise UsageError(
            "The endpoint is an Azure URL with an api-version. Name Azure's v1 API instead, "
            "https://RESOURCE.openai.azure.com/openai/v1, put the key in MEANT_API_KEY, and train with "
            "--set model=DEPLOYMENT."
        )
    if any(mark in endpoint for mark in "@?#"):
        raise UsageError(
            "The endpoint has a password or a query in it. Give the bare URL, and the key in MEANT_API_KEY."
        )
    try:
        parts = urlsplit(endpoint.strip())
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not endpoint.strip().isprintable():
        raise UsageError(f"The endpoint is not an http or https URL. Give one, {_EXAMPLE}.")
