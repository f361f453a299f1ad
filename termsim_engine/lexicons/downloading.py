"""Downloading pinned files: resumed where they broke off, checked, and taken from whichever address works."""

import hashlib
import os
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2
import socksio

from termsim_engine.lexicons.problems import Cause, FetchError

CONNECT_SECONDS = 6
STALL_SECONDS = 30
# Bytes a second, over RATE_SECONDS. Below the first, other addresses are tried; below the second, a host has stalled.
SLOW_RATE, STALLED_RATE = 300_000, 500
RATE_SECONDS = 15
_MOST_INDEX_BYTES = 2**20

_certificates = cache(httpx2.create_ssl_context)


@dataclass(frozen=True)
class File:
    """`path` follows a host's address. With `in_index`, it is a package index's page, which links to the file.

    A file with no `sha256` cannot be checked, so it is never resumed, and is left out if the host lacks it.
    """

    name: str
    path: str
    size: int = 0
    sha256: str = ""
    in_index: bool = False


class _Slow(FetchError):
    def __init__(self, rate: float) -> None:
        super().__init__(Cause.STALLED, f"{rate / 1000:.1f} kB/s")
        self.rate = rate


def download(
    files: Sequence[File],
    addresses: Sequence[str],
    folder: Path,
    report: Callable[[int, str], None],
    least_rate: float | None = None,
) -> None:
    """Fill `folder`, keeping what it holds of the files already. `report` is told the bytes so far, and the host."""
    left = [file for file in files if not is_whole(folder / file.name, file.sha256)]
    least_rate = least_rate or STALLED_RATE
    tries = [(address, SLOW_RATE if len(addresses) > 1 else least_rate) for address in addresses]
    slow: dict[str, float] = {}
    failures: dict[str, FetchError] = {}
    while left and (tries or slow):
        # When every host that answers is slow, the line is at fault, and the least slow will do.
        address, wanted_rate = tries.pop(0) if tries else (max(slow, key=slow.__getitem__), least_rate)
        slow.pop(address, None)
        host = _Host(address, wanted_rate)
        try:
            while left:
                before = sum(file.size for file in files if file not in left)
                host.fetch(left[0], folder / left[0].name, lambda done: report(before + done, host.name))  # noqa: B023
                left.pop(0)
        except FetchError as failure:
            failures[host.name] = failure
            if isinstance(failure, _Slow) and wanted_rate == SLOW_RATE:
                slow[address] = failure.rate
    if left:
        telling = min(failures.values(), key=lambda failure: failure.cause is Cause.UNREACHABLE)
        raise FetchError(telling.cause, "; ".join(f"{name}: {failure}" for name, failure in failures.items()))


def is_whole(path: Path, sha256: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


class _Host:
    def __init__(self, address: str, least_rate: float) -> None:
        self._address, self._least_rate = address.rstrip("/"), least_rate
        # It is shown, so it leaves out any password.
        self.name = address.split("://")[-1].rpartition("@")[2].partition("/")[0]
        self._proxy: str | None = None

    def fetch(self, file: File, target: Path, report: Callable[[int], None]) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        if _size(target) >= file.size:
            target.unlink(missing_ok=True)
        # What an earlier run or another host left may be what is wrong, and then the file is fetched from nothing.
        for _ in range(1 + target.exists()):
            self._fill(file, target, report)
            if not file.sha256 or is_whole(target, file.sha256):
                return
            target.unlink()
        raise FetchError(Cause.CHANGED, f"{file.name} lacks the pinned SHA256")

    def _fill(self, file: File, target: Path, report: Callable[[int], None]) -> None:
        """A broken connection is opened again for as long as each one brings more."""
        while True:
            had = _size(target)
            report(had)
            try:
                with self._client() as client:
                    self._receive(client, file, target, report)
            except (httpx2.HTTPError, httpx2.InvalidURL, socksio.SOCKSError, ValueError) as error:
                if not file.size or _size(target) <= had:
                    raise FetchError(self._cause(error), str(error) or type(error).__name__) from error
            if _size(target) >= file.size:
                return
            if _size(target) <= had:
                raise FetchError(Cause.STALLED, f"{file.name} ends early")

    def _client(self) -> httpx2.Client:
        """The proxy is the environment's or the system's. A SOCKS proxy of any spelling is spoken to in SOCKS5."""
        parts, proxies = urlsplit(self._address), getproxies()
        proxy = None if proxy_bypass(parts.hostname or "") else proxies.get(parts.scheme) or proxies.get("all")
        self._proxy = proxy and re.sub(r"^socks\w*:", "socks5h:", proxy if "://" in proxy else f"http://{proxy}")
        stall = float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or STALL_SECONDS)
        return httpx2.Client(
            transport=httpx2.HTTPTransport(verify=_certificates(), proxy=self._proxy),
            timeout=httpx2.Timeout(stall, connect=CONNECT_SECONDS),
            headers={"Accept-Encoding": "identity", "User-Agent": "caifen"},
            follow_redirects=True,
        )

    def _receive(self, client: httpx2.Client, file: File, target: Path, report: Callable[[int], None]) -> None:
        had = _size(target)
        with client.stream("GET", self._url(client, file), headers={"Range": f"bytes={had}-"} if had else {}) as reply:
            if reply.status_code == 404 and not file.sha256:
                return
            _check_status(reply)
            if "text/html" in reply.headers.get("Content-Type", ""):
                raise FetchError(Cause.WEB_PAGE, f"a web page came for {file.name}")
            # A server that ignores Range starts again. Its bytes overwrite ours, so that a second break loses none.
            part = re.match(r"bytes (\d+)-\d+/(\d+)", reply.headers.get("Content-Range", ""))
            start, size = map(int, part.groups() if part else (0, reply.headers.get("Content-Length", file.size)))
            if file.size and (size != file.size or start > had):
                raise FetchError(Cause.CHANGED, f"{file.name} has {size} bytes, not the pinned {file.size}")
            target.touch()
            with target.open("r+b") as output:
                output.seek(start)
                since, began = start, time.monotonic()
                for chunk in reply.iter_raw():
                    output.write(chunk)
                    report(output.tell())
                    if output.tell() > file.size > 0:
                        return
                    if (seconds := time.monotonic() - began) > RATE_SECONDS:
                        if (rate := (output.tell() - since) / seconds) < self._least_rate:
                            raise _Slow(rate)
                        since, began = output.tell(), time.monotonic()

    def _url(self, client: httpx2.Client, file: File) -> httpx2.URL:
        url = httpx2.URL(f"{self._address}/{file.path}")
        if not file.in_index:
            return url
        with client.stream("GET", url) as reply:
            _check_status(reply)
            page = "".join(islice(reply.iter_text(_MOST_INDEX_BYTES), 1))
        if not (link := re.search(rf"""href=["']?([^"'\s>]*{re.escape(file.name)}[^"'\s>#]*)""", page, re.IGNORECASE)):
            raise FetchError(Cause.WEB_PAGE, f"the page has no link to {file.name}")
        found = reply.url.join(link[1].replace("&amp;", "&"))
        return found.copy_with(userinfo=url.userinfo) if found.host == url.host else found

    def _cause(self, error: Exception) -> Cause:
        if isinstance(error, httpx2.ReadTimeout | httpx2.ReadError | httpx2.RemoteProtocolError):
            return Cause.STALLED
        if "certificate" in str(error).lower():
            return Cause.CERTIFICATE
        return Cause.PROXY if self._proxy else Cause.UNREACHABLE


def _check_status(reply: httpx2.Response) -> None:
    if not reply.is_success:
        raise FetchError(Cause.WEB_PAGE if reply.status_code == 511 else Cause.REFUSED, f"HTTP {reply.status_code}")
