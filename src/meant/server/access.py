"""Access control. Whoever has the token may ask or, with no token, anyone but a page of another site."""

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import parse_qs, urlsplit

from meant.core.errors import UsageError
from meant.server.errors import HttpError

Headers = Mapping[bytes, bytes]


class Access:
    def __init__(self, token: str | None, host_names: Iterable[str]) -> None:
        if token is not None and not (token and token == token.strip() and token.isprintable()):
            raise UsageError(
                "The token is empty, or has a control character or an outer space. Give another."
            )
        self._token = None if token is None else os.fsencode(token)
        self._names = frozenset({"localhost", *(_host_name(name) or name for name in host_names)})

    @property
    def needs_token(self) -> bool:
        return self._token is not None

    def check_site(self, headers: Headers) -> None:
        """Refuses cross-site requests and DNS rebinding, where there is no token to stop them."""
        if self._token is not None:
            return
        host = headers.get(b"host", b"localhost").decode("latin-1")
        if not _is_ours(host, self._names):
            raise HttpError(
                403,
                "This server does not go by the name in the Host header. "
                "Start it with --allow-host NAME, or a token.",
            )
        if (origin := headers.get(b"origin")) and origin.decode("latin-1").partition("://")[2] != host:
            raise HttpError(
                403, "A page of another site may not use this server. Call it from your own backend."
            )

    def has_token(self, headers: Headers, query: bytes) -> bool:
        if self._token is None:
            return True
        scheme, _, bearer = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() == b"bearer" and compare_digest(bearer.strip(), self._token):
            return True
        # Tokens are often base64, and pasted as they are: a "+" may be itself or a space.
        spellings = {query, query.replace(b"+", b"%2B")}
        given = (token for each in spellings for token in parse_qs(each.decode("latin-1")).get("token", ()))
        return any(map(self.is_token, given))

    def is_token(self, given: object) -> bool:
        return (
            self._token is not None
            and isinstance(given, str)
            and compare_digest(given.encode(errors="replace"), self._token)
        )


def unauthorised() -> HttpError:
    return HttpError(
        401, "The token is missing or wrong. Send it as 'Authorization: Bearer TOKEN' or '?token=TOKEN'."
    )


def _host_name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


@lru_cache(maxsize=16)
def _is_ours(host: str, names: frozenset[str]) -> bool:
    name = _host_name(host) or ""
    try:
        ip_address(name)  # nobody can repoint a number
    except ValueError:
        return name in names
    return True
