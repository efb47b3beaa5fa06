"""A small OpenAI-compatible server on loopback, for tests.

    with FakeServer() as server:
        model.endpoint = server.url

Left alone it picks the offered label whose examples or name share most words with the text.
"""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    body: bytes | dict
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip: float = 0
    """Seconds between two bytes."""


@dataclass
class Asked:
    body: dict
    headers: dict
    time: float

    @property
    def text(self):
        return json.loads(self.body["messages"][-1]["content"])["text"]

    @property
    def examples(self):
        turns = [json.loads(message["content"]) for message in self.body["messages"][1:-1]]
        return [(asked["text"], said["intent"]) for asked, said in zip(turns[::2], turns[1::2], strict=True)]

    @property
    def labels(self):
        lines = self.body["messages"][0]["content"].split("\n")
        return [json.JSONDecoder().raw_decode(line)[0] for line in lines if line.startswith('"')]


def completion(content, finish_reason="stop", **choice):
    message = {"role": "assistant", "content": content}
    return Response({"choices": [{"index": 0, "message": message, "finish_reason": finish_reason, **choice}]})


def failure(status, message="it went wrong", headers=None):
    return Response({"error": {"message": message}}, status, headers or {})


def by_shared_words(asked):
    def overlap(candidate):
        own, other = (set(re.findall(r"[^\W_]+|\S", text.lower())) for text in (asked.text, candidate[0]))
        return len(own & other) / len(own | other)

    best = max([*asked.examples, *((label, label) for label in asked.labels)], key=overlap)
    abstains = not overlap(best) and "out-of-scope" in asked.body["messages"][0]["content"]
    return json.dumps({"intent": "out-of-scope" if abstains else best[1]})


class FakeServer:
    """`answer` takes an Asked, and gives the model's words or a whole Response. `asked` is the record."""

    def __init__(self, answer=by_shared_words, models=("fake",)):
        self.answer, self.models = answer, models
        self.asked = []
        self.closing = threading.Event()
        """Wait on this to hang."""
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        models = self.server.fake.models
        self._send(failure(404) if models is None else Response({"data": [{"id": name} for name in models]}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        asked = Asked(body, {name.lower(): value for name, value in self.headers.items()}, time.monotonic())
        self.server.fake.asked.append(asked)
        answer = self.server.fake.answer(asked)
        self._send(answer if isinstance(answer, Response) else completion(answer))

    def _send(self, response):
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.send_response(response.status)
        usual = {"Content-Type": "application/json", "Content-Length": len(body)}
        for name, value in (usual | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body[at : at + 1] for at in range(len(body))] if response.drip else [body]:
            self.wfile.write(piece)
            time.sleep(response.drip)

    def log_message(self, *_):
        pass
