import os
import socket
from urllib.parse import quote

import pytest

from meant.core.errors import UsageError
from meant.core.limits import MAX_HEADER_BYTES
from meant.server.access import Access
from meant.server.listening import bind
from meant.server.settings import named_folders

HELLO = {"text": "play some jazz"}


@pytest.mark.parametrize(
    "path", ["/models", "/status", "/metrics", "/views", "/docs", "/openapi.json", "/other"]
)
def test_reading_needs_the_token(guarded, token, path):
    assert guarded.get(path).status == 401
    assert guarded.get(path, Authorization="Bearer wrong").headers["WWW-Authenticate"] == "Bearer"
    assert guarded.get(f"{path}?token={quote(token, safe='')}").status in (200, 404)


@pytest.mark.parametrize("path", ["/predict", "/explain", "/model/parse"])
def test_asking_needs_the_token(guarded, token, path):
    assert [guarded.post(each, HELLO).status for each in (path, f"{path}?token=", f"{path}?token=%ff")] == [
        401
    ] * 3
    assert guarded.post(path, b"not JSON").status == 401
    assert guarded.post(path, HELLO, Authorization=f"bearer {token}").status == 200
    assert guarded.post(f"{path}?token={token}", HELLO).status == 200
    assert guarded.post(path, HELLO | {"token": token}).status == (200 if path == "/model/parse" else 401)


def test_a_refused_request_is_counted_under_its_route(guarded, token):
    assert guarded.post("/predict", HELLO).status == 401
    assert b'total{route="/predict",status="401"}' in guarded.get(f"/metrics?token={token}").body


def test_probes_need_no_token_and_the_open_page_tells_nothing(guarded, token):
    assert [guarded.get(path).status for path in ("/", "/health", "/ready", "/version")] == [200] * 4
    assert guarded.get("/health").headers["X-Model-Id"] is None
    assert b"alarm" not in guarded.get("/", Accept="text/html").body
    paths = guarded.get("/openapi.json", Authorization=f"Bearer {token}").json["paths"]
    assert (paths["/health"]["get"]["security"], len(paths["/predict"]["post"]["security"])) == ([], 2)


def test_the_reference_asks_for_the_token_and_tells_nothing(guarded, token):
    page = guarded.get("/docs")
    assert page.headers["Content-Type"].startswith("text/html")
    assert (b"MEANT_TOKEN" in page.body, b"/predict" in page.body) == (True, False)
    assert b"/predict" in guarded.get(f"/docs?token={token}").body  # its "+" is not escaped


def test_neither_texts_nor_tokens_reach_the_log(guarded, token):
    guarded.post(f"/predict?token={token}", {"text": "my card is 4111"})
    guarded.post(f"/predict?token={token}x", {"text": "my card is 4111"})
    guarded.post(f"/predict?token={token}", {"text": ["my card is 4111"]})
    with socket.create_connection(("127.0.0.1", guarded.port)) as raw:
        raw.sendall(f"GET /?token={token} my card is 4111\r\n\r\n".encode())
        assert b"400" in raw.recv(100)
    assert guarded.log.splitlines() == [f"Serving toy at {guarded.url}"]


def test_a_page_of_another_site_gets_nothing(server):
    rebound = f"other.example:{server.port}"
    assert server.get("/views", Host=rebound).status == 403
    assert server.post("/predict", HELLO, Host=rebound, Origin=f"http://{rebound}").status == 403
    for origin in ("http://other.example", "null", "http://127.0.0.1:1"):
        assert server.post("/predict", HELLO, Origin=origin).status == 403
    for host in ("localhost", "LOCALHOST:80", "[::1]:80", "nlu.test:8000"):
        assert server.post("/predict", HELLO, Host=host, Origin=f"http://{host}").status == 200
    page = server.get("/", Accept="text/html")
    assert (page.headers["X-Frame-Options"], page.headers["Access-Control-Allow-Origin"]) == ("DENY", None)


def test_another_address_needs_a_token(run, toy_folder):
    done = run("serve", toy_folder, "--host", "0.0.0.0", "--port", "0", env=os.environ | {"MEANT_TOKEN": ""})
    assert (done.returncode, "--token" in done.stderr, "--no-token" in done.stderr) == (2, True, True)


def test_mistakes_in_starting_are_named(server, tmp_path):
    with pytest.raises(UsageError, match="already in use"):
        bind("127.0.0.1", server.port, may_be_public=False)
    with pytest.raises(UsageError, match="empty"):
        Access("", [])
    with pytest.raises(UsageError, match="Two models are named 'bot'"):
        named_folders(["a/bot", "b/bot/"])
    (tmp_path / "seed=1").mkdir()
    assert list(named_folders([str(tmp_path / "seed=1"), "new=b/bot"])) == ["seed=1", "new"]


@pytest.mark.parametrize("start", [b"GET /", b"GET / HTTP/1.1\r\nCookie: "])
def test_an_endless_url_or_header_is_cut_off(guarded, start):
    with socket.create_connection(("127.0.0.1", guarded.port), timeout=60) as connection:
        connection.sendall(start + b"a" * (MAX_HEADER_BYTES + 1 - len(start)))
        assert b"over the limit of 64 KB" in connection.makefile("rb").read()
