"""The listening socket."""

import socket
from ipaddress import ip_address

from meant.core.errors import UsageError


def bind(host: str, port: int, may_be_public: bool) -> socket.socket:
    """Listens on the address. Unless `may_be_public`, it must be one that only this machine can reach."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        if not (may_be_public or ip_address(address[0]).is_loopback):
            raise UsageError(
                f"Other machines can reach {host}. Give a token that clients must send, by --token or "
                "MEANT_TOKEN, or let anyone in with --no-token."
            )
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        problem = getattr(error, "strerror", None) or str(error)
        raise UsageError(
            f"Cannot listen on {host}, port {port}: {problem.partition(' (while')[0]}. "
            "Give another --host or --port."
        ) from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
