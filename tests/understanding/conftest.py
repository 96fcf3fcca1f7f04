import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import urllib3

from vectorark.understanding.params import KEY_VARIABLE


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        reply = self.server.respond(body["messages"][0]["content"])
        if reply is None:
            self.server.ended.wait()
            return
        if isinstance(reply, str):
            reply = 200, json.dumps({"choices": [{"message": {"content": reply}}]}), {}
        status, text, headers = reply
        self.send_response(status)
        for name, value in {"Content-Length": len(text), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """A chat server on loopback. `respond(prompt)` gives a completion, a (status, body, headers), or None to hang."""
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(urllib3.Retry, "get_backoff_time", lambda _: 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.ended, server.url = [], threading.Event(), f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.ended.set()
        server.shutdown()
