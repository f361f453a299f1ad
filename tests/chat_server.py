"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from termsim_engine.chat import Endpoint

KEY = "sk-not-a-real-key"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        reply = self.server.reply(body["messages"][-1]["content"]) if self.path == "/v1/chat/completions" else 404
        status = reply if isinstance(reply, int) else 200 if self.headers["Authorization"] == f"Bearer {KEY}" else 401
        if status != 200:
            reply = json.dumps({"error": f"Refused {self.headers['Authorization']}"}).encode()
        elif not isinstance(reply, bytes):
            content = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
            reply = json.dumps({"choices": [{"message": {"content": content}}]}).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(reply)

    def log_message(self, *_):
        pass


@contextmanager
def chat_server(reply):
    """`server.reply(data)` gives the model's text or JSON, or a status code, or the whole response as bytes.

    `server.requests` are the bodies received, and `server.endpoint` reaches it.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.reply, server.requests = reply, []
        server.endpoint = Endpoint(url=f"http://127.0.0.1:{server.server_port}/v1", model="small", key=KEY)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def ruling(*quotes, **more):
    """A reply that gives 2 for each point that has a quotation."""
    points = [
        {"point": number, "quote": quote, "contradicted": False, "earned": 2 if quote else 0}
        for number, quote in enumerate(quotes, 1)
    ]
    return {"gives_orders": False, "standard_answer": 1, "points": points, **more}


def answer_in(data):
    return json.loads(data)["student_answer"]
