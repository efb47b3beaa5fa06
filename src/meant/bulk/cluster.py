"""Joins a Ray cluster, or starts a Ray that stays on this machine."""

import logging
import os
import secrets
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from meant.bulk import LOCAL_RAY
from meant.core.errors import MeantError, UsageError
from meant.runtime.encoding.session import cores

_QUIET: dict[str, Any] = {"logging_level": logging.CRITICAL, "log_to_driver": False}


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Ray reads much of its environment on import, so import it only inside this block."""
    if "://" in address:
        raise UsageError(
            f"Ray Data cannot work through {address}. Run meant on a node of the cluster, with --ray auto."
        )
    with ExitStack() as stack:
        # Ray announces a lost worker on standard output, among the results.
        stack.enter_context(redirect_stdout(sys.stderr))
        if address == LOCAL_RAY:
            stack.enter_context(confined())
            # The path of a socket is short, and macOS's own temporary folder is not.
            parent = os.environ.get("RAY_TMPDIR", "/tmp" if os.name == "posix" else None)
            folder = stack.enter_context(
                tempfile.TemporaryDirectory(prefix="ray-", dir=parent, ignore_cleanup_errors=True)
            )
            # Finding a TPU would make Ray ask Google's metadata server about it.
            settings = {"num_cpus": cores(), "num_gpus": 0, "resources": {"TPU": 0}, "_temp_dir": folder}
        else:
            os.environ.setdefault("RAY_NUM_REDIS_GET_RETRIES", "2")  # or another program's port takes minutes
            os.environ["RAY_DATA_USAGE_DISABLED"] = "1"
            settings = {}
        import ray

        stack.callback(ray.shutdown, wait_for_processes=True)
        try:
            _check_reachable(address)
            ray.init(address, include_dashboard=False, **settings, **_QUIET)
        except Exception as error:  # a node that is slow to start raises a bare one
            if address == LOCAL_RAY:
                raise MeantError(f"Ray did not start: {last_line(error)} Try without --ray.") from None
            raise MeantError(
                f"Cannot join the Ray cluster at {address}: {last_line(error)} "
                "Check the address, and run meant on one of the cluster's nodes."
            ) from None
        yield


@contextmanager
def confined() -> Iterator[None]:
    """Nodes started in this block listen on loopback, need a token of their own, and contact nothing."""
    environment = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, the one switch that keeps Ray on 127.0.0.1
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    # With no dashboard and no statistics Ray still starts its API server, whose one task is then to ask
    # the clouds' metadata addresses where it runs. No option stops that. Nor is there a cluster to scale.
    # These members are private, which is why pyproject.toml pins Ray.
    with (
        patch.dict(os.environ, environment),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # in case Ray was imported earlier
        patch("ray._private.node.Node.start_api_server"),
        patch("ray._private.node.Node.start_monitor"),
    ):
        yield


def _check_reachable(address: str) -> None:
    """Ray takes over a minute to give up on an address where nothing listens."""
    if (port := (place := urlsplit(f"//{address}")).port) is not None:
        socket.create_connection((place.hostname, port), timeout=10).close()


def last_line(error: BaseException) -> str:
    """Ray's messages carry whole tracebacks."""
    return (str(error).strip().splitlines() or [type(error).__name__])[-1].rstrip(".") + "."
