"""The limits on connections, with the real protocol and middleware around a small application."""

import socket
import threading
from contextlib import ExitStack
from http.client import HTTPConnection
from typing import Annotated

import pytest
import uvicorn
from fastapi import BackgroundTasks, Depends, FastAPI, Request
from pydantic import BaseModel

from meant.server import connections
from meant.server.access import Access
from meant.server.caller import caller_of
from meant.server.middleware import RequestMiddleware
from meant.server.routing import FastPath, api_router
from tests.server.conftest import Server, until


class Note(BaseModel):
    text: str


class Client(Server):
    def __init__(self, port):
        self.port, self.done, self.callers, self.release = port, [], [], threading.Event()

    def open(self, sent=b""):
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        connection.sendall(sent)
        return connection


@pytest.fixture
def client(monkeypatch):
    monkeypatch.setattr(connections, "_CHECK_SECONDS", 0.01)
    listener, routes, app = socket.create_server(("127.0.0.1", 0)), api_router("notes"), FastAPI()
    client = Client(listener.getsockname()[1])

    @routes.put("/notes/{number}", status_code=201)
    def add(number: int, note: Note, tasks: BackgroundTasks, user: Annotated[str, Depends(lambda: "Ana")]):
        tasks.add_task(client.done.append, number)
        return [user, number, note.text]

    @routes.post("/slow")
    def slow(request: Request):
        client.callers.append(caller_of(request))
        return client.release.wait(60)

    app.include_router(routes)
    app = RequestMiddleware(app, Access(None, []), lambda: "an-id")
    server = uvicorn.Server(
        uvicorn.Config(app, http=connections.BoundedProtocol, lifespan="off", ws="none", log_config=None)
    )
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    yield client
    client.release.set()
    server.should_exit = True
    thread.join()


def read_to_end(connection):
    with connection:
        try:
            return connection.makefile("rb").read()
        except ConnectionResetError:
            return b""


def test_a_new_route_has_fastapis_features(client):
    reply = client.ask("PUT", "/notes/7", {"text": "hello"})
    assert (reply.status, reply.json, reply.headers["X-Model-Id"]) == (201, ["Ana", 7, "hello"], "an-id")
    assert until(lambda: client.done) == [7]
    assert client.ask("PUT", "/notes/7", {"text": "hello"}, {"Origin": "http://other.example"}).status == 403


def test_the_fast_path_refuses_a_route_that_needs_fastapi():
    routes = api_router("notes")

    @routes.post("/notes")
    async def add(body: Note, request: Request, user: Annotated[str, Depends(lambda: "Ana")]): ...

    with pytest.raises(TypeError, match="Take it off the fast path"):
        FastPath(FastAPI(), routes.routes, ["/notes"])


def test_a_silent_client_is_cut_off_and_a_slow_one_gets_408(client, monkeypatch):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.5)
    starts = (
        b"",
        b"\r\n",
        b"POST /slow HTTP/1.1\r\nHo",
        b"POST /slow HTTP/1.1\r\nContent-Length: 9\r\n\r\n{",
    )
    replies = [read_to_end(each)[:12] for each in [client.open(start) for start in starts]]
    assert replies == [b"", b"", b"HTTP/1.1 408", b"HTTP/1.1 408"]


def test_a_connection_is_kept_while_the_server_works_and_closed_when_idle(client, monkeypatch):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.5)
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0)
    waiting = client.open(b"POST /slow HTTP/1.1\r\n\r\n")
    until(lambda: client.callers)
    assert read_to_end(client.open()) == b""  # so the first one's deadline has passed too
    client.release.set()
    assert read_to_end(waiting).endswith(b"true")


def test_idle_connections_make_room_for_new_ones(client, monkeypatch):
    monkeypatch.setattr(connections, "connection_limit", lambda: 10)
    working = HTTPConnection("127.0.0.1", client.port, timeout=60)
    working.request("POST", "/slow")
    until(lambda: client.callers)
    with ExitStack() as stack:
        idle = [stack.enter_context(client.open()) for _ in range(30)]
        assert client.ask("PUT", "/notes/1", {"text": "hello"}).status == 201
        idle[0].settimeout(connections.REQUEST_SECONDS / 2)  # so that it is not the deadline that closes it
        assert read_to_end(idle[0]) == b""
    client.release.set()
    assert working.getresponse().status == 200


@pytest.mark.parametrize("size", [10, 200_000])
def test_a_clients_leaving_is_noticed(client, size):
    with client.open(b"POST /slow HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (size, b" " * size)):
        (caller,) = until(lambda: client.callers)
        assert not caller.has_gone()
    until(caller.has_gone)
