"""A mirror on loopback, which can misbehave as real ones do."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from termsim_engine.lexicons.downloading import File


class Mirror(ThreadingHTTPServer):
    """Serves `files` by name under any path, and at a path that ends in a slash, a page that links to them.

    Each reply takes its fault from `faults`, while they last: a number of bytes after which it breaks off,
    "silent", "stalls", "trickles", "portal" or "ignores range".
    """

    def __init__(self, files, *faults):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.faults, self.url = dict(files), list(faults), f"http://127.0.0.1:{self.server_port}"
        self.asked, self.starts, self.closing = [], [], threading.Event()

    def pins(self):
        return tuple(
            File(name, f"owner/{name}", len(body), hashlib.sha256(body).hexdigest())
            for name, body in self.files.items()
        )

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror, name = self.server, self.path.rpartition("/")[2]
        fault = mirror.faults.pop(0) if mirror.faults else None
        start = 0 if fault == "ignores range" else int(self.headers.get("Range", "bytes=0-")[6:-1])
        mirror.asked.append(self.path)
        mirror.starts.append(start)
        if fault == "silent":
            mirror.closing.wait()
        elif fault == "portal" or not name:
            links = "".join(f'<a href="../packages/{name}#sha256=0">{name}</a>' for name in mirror.files)
            self.begin(200, {"Content-Type": "text/html"})
            self.wfile.write(f"<html>{'请登录' if fault else links}</html>".encode())
        elif name not in mirror.files:
            self.send_error(404)
        else:
            with suppress(ConnectionError):
                self.send_file(mirror.files[name], start, fault)

    def send_file(self, body, start, fault):
        part = {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"} if start else {}
        self.begin(206 if start else 200, {"Content-Length": len(body) - start, **part})
        rest = body[start:]
        if fault == "stalls":
            self.wfile.write(rest[: len(rest) // 2])
            self.server.closing.wait()
        elif fault == "trickles":
            for byte in rest:
                self.wfile.write(bytes([byte]))
                if self.server.closing.wait(0.01):
                    return
        else:
            self.wfile.write(rest[:fault] if isinstance(fault, int) else rest)

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
