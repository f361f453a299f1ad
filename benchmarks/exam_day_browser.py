"""As little of a browser as the benchmark needs. It shares the cores with the site, so it has to be cheap."""

import asyncio
import re
import socket
import struct
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urlencode, urljoin

from exam_day_servers import HOST

# How long the sitting page waits for a save and for a submit, and Chromium for a page.
SAVE_SECONDS, SUBMIT_SECONDS, PAGE_SECONDS = 10, 60, 300
# Marks a submit, or a call after the deadline.
LAST = b'"last": true'
# Silence half-way through the headers or the body, a reset half-way through the body, and one before the reply.
DEATHS = ["headers", "body", "reset", "reply"]
ASSET = re.compile(rb'(?:href|src)="(/static/[^"]+)"|(?:from|import) "(\./[^"]+)"')
FORM_TOKEN = re.compile(rb'name="csrfmiddlewaretoken" value="(\w+)"')


class BadResponse(Exception):
    """The site answered, but not as it should."""


@lru_cache(100)
def _assets_in(path: str, content: bytes) -> list[str]:
    return [urljoin(path, (linked or imported).decode()) for linked, imported in ASSET.findall(content)]


class Browser:
    """One kept-alive connection, cookies, redirects, and each style sheet and script fetched once."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.cookies: dict[str, str] = {}
        self.form_token = b""
        self.cached: set[str] = set()
        self.connection: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self.silent: list[asyncio.StreamWriter] = []

    async def visit(self, path: str, form: dict[str, str] | None = None) -> bytes:
        """A form carries its page's token, so the site does the work of making it safe to send twice."""
        body = None if form is None else urlencode({**form, "csrfmiddlewaretoken": self.form_token}).encode()
        page = await self.request(path, body, "application/x-www-form-urlencoded")
        if found := FORM_TOKEN.search(page):
            self.form_token = found[1]
        await self._fetch_assets(path, page)
        return page

    async def request(self, path: str, body: bytes | None = None, content_type: str = "application/json") -> bytes:
        seconds = PAGE_SECONDS if not path.endswith("/save/") else SUBMIT_SECONDS if LAST in body else SAVE_SECONDS
        try:
            async with asyncio.timeout(seconds):
                status, headers, content = await self._exchange(path, body, content_type)
        except (OSError, EOFError) as error:
            self.close()
            raise ConnectionError(f"{path}: {error!r}") from error
        if status == 302:
            return await self.request(headers["location"])
        if status != 200:
            raise BadResponse(f"{path}: {status}")
        return content

    async def die(self, path: str, body: bytes, death: str) -> None:
        """Lose the connection in one of the `DEATHS`, with no reply."""
        request = self._request(path, body, "application/json")
        cut = {"headers": 40, "reply": len(request)}.get(death, len(request) - len(body) // 2)
        with suppress(OSError):
            _, writer = await self._connect()
            self.connection = None
            writer.write(request[:cut])
            await writer.drain()
            if death in ("headers", "body"):
                self.silent.append(writer)
            else:
                await asyncio.sleep(0.001)
                writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                writer.transport.abort()

    def close(self) -> None:
        if self.connection:
            self.connection[1].close()
        self.connection = None

    async def _fetch_assets(self, path: str, content: bytes) -> None:
        for asset in _assets_in(path, content):
            if asset not in self.cached:
                self.cached.add(asset)
                source = await self.request(asset)
                if asset.endswith(".js"):
                    await self._fetch_assets(asset, source)

    async def _connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        if self.connection is None or self.connection[0].at_eof():
            self.close()
            self.connection = await asyncio.open_connection(HOST, self.port)
        return self.connection

    def _request(self, path: str, body: bytes | None, content_type: str) -> bytes:
        lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1", f"Host: {HOST}:{self.port}"]
        lines += ["Accept-Language: zh-CN", "Cookie: " + "; ".join(map("=".join, self.cookies.items()))]
        if body is not None:
            lines += [f"Content-Type: {content_type}", f"Content-Length: {len(body)}"]
            lines += [f"X-CSRFToken: {self.cookies['csrftoken']}"]
            lines += ["X-Submit: 1"] if LAST in body else []
        return "\r\n".join([*lines, "", ""]).encode() + (body or b"")

    async def _exchange(self, path: str, body: bytes | None, content_type: str) -> tuple[int, dict[str, str], bytes]:
        kept = self.connection
        reader, writer = await self._connect()
        writer.write(self._request(path, body, content_type))
        try:
            head = await reader.readuntil(b"\r\n\r\n")
        except (ConnectionResetError, asyncio.IncompleteReadError):
            if self.connection is not kept:
                raise
            # The server may close an idle connection just as it is used. Browsers then send again, once, on a new one.
            self.close()
            return await self._exchange(path, body, content_type)
        status, *fields = head.decode("latin-1").strip().split("\r\n")
        headers = {}
        for field in fields:
            name, _, value = field.partition(":")
            headers[name.lower()] = value.strip()
            if name.lower() == "set-cookie":
                cookie, _, content = value.strip().partition(";")[0].partition("=")
                self.cookies[cookie] = content
        return int(status.split()[1]), headers, await reader.readexactly(int(headers["content-length"]))
