"""As little of a browser as the benchmark needs. It shares the cores with the site, so it has to be cheap."""

import asyncio
import re
from urllib.parse import urlencode, urljoin

from exam_day_servers import HOST

TIMEOUT_SECONDS = 30
ASSET = re.compile(rb'(?:href|src)="(/static/[^"]+)"|(?:from|import) "(\./[^"]+)"')


class BadResponse(Exception):
    """The site answered, but not as it should."""


class Browser:
    """One kept-alive connection, cookies, redirects, and each style sheet and script fetched once."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.cookies: dict[str, str] = {}
        self.cached: set[str] = set()
        self.connection: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def visit(self, path: str, form: dict[str, str] | None = None) -> bytes:
        body = None if form is None else urlencode(form).encode()
        page = await self.request(path, body, "application/x-www-form-urlencoded")
        await self._fetch_assets(path, page)
        return page

    async def request(self, path: str, body: bytes | None = None, content_type: str = "application/json") -> bytes:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                status, headers, content = await self._exchange(path, body, content_type)
        except (OSError, EOFError) as error:
            self.close()
            raise ConnectionError(f"{path}: {error!r}") from error
        if status == 302:
            return await self.request(headers["location"])
        if status != 200:
            raise BadResponse(f"{path}: {status}")
        return content

    def close(self) -> None:
        if self.connection:
            self.connection[1].close()
        self.connection = None

    async def _fetch_assets(self, path: str, content: bytes) -> None:
        for linked, imported in ASSET.findall(content):
            if (asset := urljoin(path, (linked or imported).decode())) not in self.cached:
                self.cached.add(asset)
                source = await self.request(asset)
                if asset.endswith(".js"):
                    await self._fetch_assets(asset, source)

    async def _exchange(self, path: str, body: bytes | None, content_type: str) -> tuple[int, dict[str, str], bytes]:
        if self.connection is None or self.connection[0].at_eof():
            self.close()
            self.connection = await asyncio.open_connection(HOST, self.port)
        reader, writer = self.connection
        lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1", f"Host: {HOST}:{self.port}"]
        lines += ["Accept-Language: zh-CN", "Cookie: " + "; ".join(map("=".join, self.cookies.items()))]
        if body is not None:
            lines += [f"Content-Type: {content_type}", f"Content-Length: {len(body)}"]
            lines += [f"X-CSRFToken: {self.cookies['csrftoken']}"]
        writer.write("\r\n".join([*lines, "", ""]).encode() + (body or b""))
        status, *fields = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
        headers = {}
        for field in fields:
            name, _, value = field.partition(":")
            headers[name.lower()] = value.strip()
            if name.lower() == "set-cookie":
                cookie, _, content = value.strip().partition(";")[0].partition("=")
                self.cookies[cookie] = content
        return int(status.split()[1]), headers, await reader.readexactly(int(headers["content-length"]))
