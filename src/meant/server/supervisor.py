"""Runs several worker processes on one port, and replaces any that dies."""

import logging
import multiprocessing
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from prometheus_client.multiprocess import mark_process_dead

from meant.core.errors import MeantError
from meant.core.progress import log
from meant.runtime.encoding.session import THREADS, cores
from meant.server import metrics
from meant.server.access import Access
from meant.server.settings import Settings

_BALANCES_SOCKETS = sys.platform == "linux"
"""Linux spreads connections over sockets on one port. On a shared socket, one worker takes a whole burst."""
_RESTART_SECONDS = 1
_POLL_SECONDS = 0.25
_SHARING_SECONDS = 1


def supervise(
    listener: socket.socket, settings: Settings, access: Access, on_ready: Callable[[], None]
) -> None:
    """Returns after SIGTERM or SIGINT, once every worker has answered its requests."""
    if _BALANCES_SOCKETS:
        family, address = listener.family, listener.getsockname()
        listener.close()
        listener = _bound_beside_others(family, address)  # it holds the port, and never listens
    os.environ.setdefault(THREADS, str(max(1, cores() // settings.workers)))
    with listener, tempfile.TemporaryDirectory(prefix="meant-metrics-") as folder:
        os.environ[metrics.SHARED_FOLDER] = folder
        _Supervisor(listener, settings, access, on_ready).run()


class _Supervisor:
    """Each worker reports through a pipe: log records, then None once it serves or the error that ends it."""

    def __init__(
        self, listener: socket.socket, settings: Settings, access: Access, on_ready: Callable[[], None]
    ) -> None:
        self._arguments, self._size, self._on_ready = (listener, settings, access), settings.workers, on_ready
        self._workers: dict[Any, BaseProcess] = {}
        self._starting = settings.workers
        self._is_stopping = False

    def run(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(self, "_is_stopping", True))
        started = -float("inf")
        try:
            while not self._is_stopping:
                if len(self._workers) < self._size and time.monotonic() - started > _RESTART_SECONDS:
                    started = time.monotonic()
                    for _ in range(self._size - len(self._workers)):
                        self._start_worker()
                self._read_reports()
        finally:
            self._is_stopping = True
            self._arguments[0].close()
            for worker in self._workers.values():
                worker.terminate()
            while self._workers:
                self._read_reports()

    def _start_worker(self) -> None:
        spawning = multiprocessing.get_context("spawn")  # a fork would copy the libraries' locks
        reports, reporting = spawning.Pipe(duplex=False)
        with reporting:
            worker = spawning.Process(target=_work, args=(reporting, *self._arguments))
            worker.start()
        self._workers[reports] = worker

    def _read_reports(self) -> None:
        pipes: list[Any] = wait(list(self._workers), _POLL_SECONDS)
        for pipe in pipes:
            try:
                report = pipe.recv()
            except (EOFError, OSError):
                report = self._reap(pipe)
            if isinstance(report, logging.LogRecord):
                log.handle(report)
            elif self._is_stopping:
                pass
            elif report is None:
                self._starting -= 1
                if self._starting == 0:
                    self._on_ready()
            elif self._starting > 0:
                raise report
            else:
                log.warning("%s", report)

    def _reap(self, pipe: Any) -> MeantError:
        worker = self._workers.pop(pipe)
        pipe.close()
        worker.join()
        mark_process_dead(worker.pid, os.environ[metrics.SHARED_FOLDER])
        return MeantError(f"The worker with process id {worker.pid} ended with status {worker.exitcode}.")


class _ReportingHandler(logging.Handler):
    """Hands a worker's log records, and its state, to the supervisor."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self._pipe, self._sending = pipe, threading.Lock()

    def emit(self, record: logging.LogRecord) -> None:
        self.report(logging.LogRecord(record.name, record.levelno, "", 0, record.getMessage(), None, None))

    def report(self, report: logging.LogRecord | MeantError | None) -> None:
        with self._sending, suppress(OSError):  # the supervisor may have been killed
            self._pipe.send(report)


def _work(pipe: Connection, listener: socket.socket, settings: Settings, access: Access) -> None:
    """A worker process's main function."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C while it loads is the supervisor's to act on
    from meant.server.worker import run

    handler = _ReportingHandler(pipe)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    threading.Thread(target=_follow_supervisor, daemon=True).start()
    if _BALANCES_SOCKETS:
        with listener:
            listener = _bound_beside_others(listener.family, listener.getsockname())
    try:
        run(listener, settings, access, lambda: handler.report(None))
    except MeantError as error:
        handler.report(error)
        sys.exit(2)
    if not _has_supervisor():
        shutil.rmtree(os.environ[metrics.SHARED_FOLDER], ignore_errors=True)


def _has_supervisor() -> bool:
    supervisor = multiprocessing.parent_process()
    return supervisor is not None and supervisor.is_alive()


def _follow_supervisor() -> None:
    """Shares this worker's process metrics, and stops it if the supervisor is killed."""
    while _has_supervisor():
        metrics.share_process_metrics()
        time.sleep(_SHARING_SECONDS)
    signal.raise_signal(signal.SIGTERM)


def _bound_beside_others(family: int, address: Any) -> socket.socket:
    bound = socket.socket(family)
    for option in (socket.SO_REUSEADDR, socket.SO_REUSEPORT):
        bound.setsockopt(socket.SOL_SOCKET, option, 1)
    if family == socket.AF_INET6:
        bound.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)  # as socket.create_server does
    bound.bind(address)
    return bound
