"""The site behind a buffer, so that a slow or dead client holds no thread.

A request is received whole on the event loop, answered by the WSGI application in one of a few threads, and sent from
the event loop. Django's own ASGI handler would start a thread and a database connection for every request, and
asgiref's adapter keeps its thread until the client has read the response.
"""

import asyncio
import re
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import partial
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.utils import timezone
from whitenoise.middleware import WhiteNoiseMiddleware

from grading_site import lanes
from grading_site.wsgi import application as wsgi_application

# isort: split
from grading_site.middleware import MAX_REQUEST_BYTES

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

SILENCE_SECONDS = 60
BYTES_IN_MEMORY = 2 * 2**20
PIECE_BYTES = 256 * 1024
# A class's photos, or anybody's half-sent uploads, must not fill the memory or the disk. Forms and saves are smaller.
UPLOAD_FROM_BYTES = 128 * 1024
ALL_UPLOADS_BYTES = 256 * 2**20
SAVE_PATH = re.compile(r"/my/attempts/\d+/save/")
CONDITIONS = {"HTTP_IF_NONE_MATCH", "HTTP_IF_MODIFIED_SINCE", "HTTP_RANGE"}

_static_paths = set(WhiteNoiseMiddleware().files)
_static_responses: dict[str, tuple[Message, bytes]] = {}
_upload_sizes: dict[IO[bytes], int] = {}


async def application(scope: Message, receive: Receive, send: Send) -> None:
    environ = _environ(scope)
    if scope["path"] in _static_paths and scope["method"] == "GET":
        start, whole = _static_response(environ)
        await send({"type": "http.response.start", **start})
        await _send_body(send, BytesIO(whole))
        return
    with SpooledTemporaryFile(BYTES_IN_MEMORY) as body, SpooledTemporaryFile(BYTES_IN_MEMORY) as content:
        try:
            length = await _receive_body(receive, body, int(environ.get("CONTENT_LENGTH", 0)))
            environ |= {"wsgi.input": body, "CONTENT_LENGTH": str(length), lanes.ARRIVED: timezone.now()}
            start = await _lane_for(environ).run(partial(_respond, environ, content))
        except (TimeoutError, EOFError):
            start = {"status": 408, "headers": [(b"connection", b"close")]}
        except lanes.Overloaded:
            start = {"status": 503, "headers": [(b"content-length", b"0")]}
        finally:
            _upload_sizes.pop(body, None)
        await send({"type": "http.response.start", **start})
        await _send_body(send, content)


def _lane_for(environ: Message) -> lanes.Lane:
    if SAVE_PATH.fullmatch(environ["PATH_INFO"]):
        return lanes.SUBMITS if "HTTP_X_SUBMIT" in environ else lanes.SAVES
    return lanes.PAGES


def _static_response(environ: Message) -> tuple[Message, bytes]:
    """A student's first pages ask for twenty files. They need no thread, and a whole one is read only once."""
    path, plain = environ["PATH_INFO"], CONDITIONS.isdisjoint(environ)
    if plain and path in _static_responses:
        return _static_responses[path]
    content = BytesIO()
    start = _respond(environ | {"wsgi.input": BytesIO()}, content)
    if start["status"] == 200:
        return _static_responses.setdefault(path, (start, content.getvalue()))
    return start, content.getvalue()


async def _receive_body(receive: Receive, body: IO[bytes], declared: int) -> int:
    """Return the body's length. One past the limit is left unread, for the middleware to refuse."""
    length, more = 0, True
    while more and max(length, declared) <= MAX_REQUEST_BYTES:
        async with asyncio.timeout(SILENCE_SECONDS):
            message = await receive()
        length += body.write(message.get("body", b""))
        more = message.get("more_body", False)
        if message["type"] == "http.disconnect" or (not more and length < declared):
            raise EOFError
        if length > UPLOAD_FROM_BYTES:
            _upload_sizes[body] = length
            if sum(_upload_sizes.values()) > ALL_UPLOADS_BYTES:
                raise lanes.Overloaded
    body.seek(0)
    return max(length, declared)


async def _send_body(send: Send, content: IO[bytes]) -> None:
    """In pieces, so that a large download to a slow client waits on disk."""
    content.seek(0)
    more = True
    while more:
        piece = content.read(PIECE_BYTES)
        more = len(piece) == PIECE_BYTES
        await send({"type": "http.response.body", "body": piece, "more_body": more})


def _respond(environ: Message, content: IO[bytes]) -> Message:
    """Write the response's body to `content`, and return its status and headers."""
    start: Message = {}

    def start_response(status: str, headers: list[tuple[str, str]], exc_info: object = None) -> Any:
        start["status"] = int(status[:3])
        start["headers"] = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers]

    with closing(wsgi_application(environ, start_response)) as response:
        for piece in response:
            content.write(piece)
    return start


def _environ(scope: Message) -> Message:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
    }
    for raw_name, raw_value in scope["headers"]:
        # X_Forwarded_For must not pass for the X-Forwarded-For that a proxy vouches for.
        if b"_" in raw_name:
            continue
        name, value = raw_name.decode("latin-1").upper().replace("-", "_"), raw_value.decode("latin-1")
        if name in ("CONTENT_LENGTH", "CONTENT_TYPE"):
            environ[name] = value
        elif (key := f"HTTP_{name}") in environ:
            environ[key] += ("; " if name == "COOKIE" else ",") + value
        else:
            environ[key] = value
    return environ
