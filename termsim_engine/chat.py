"""A small client for any OpenAI-compatible chat endpoint, whose replies are JSON of a given type.

No error carries the server's own words, since they can repeat the key.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol, TypeVar
from urllib.parse import urlsplit

import msgspec

T = TypeVar("T")

MAX_REQUEST_CHARS = 60_000
MAX_REPLY_BYTES = 2**20
MAX_REPLY_TOKENS = 8192
MAX_PARALLEL, MAX_TIMEOUT = 32, 900
CONNECT_SECONDS = 10
# A server that is busy or down is tried again after each of these pauses, or after the one that it asks for.
PAUSES = (1.0, 4.0, 15.0)
LONGEST_PAUSE = 60


class Failure(StrEnum):
    NOT_SET_UP = "not_set_up"
    UNREACHABLE = "unreachable"
    TIMEOUT = "timeout"
    BUSY = "busy"
    DENIED = "denied"
    NOT_FOUND = "not_found"
    REJECTED = "rejected"
    TOO_LONG = "too_long"
    NONSENSE = "nonsense"


# These are the endpoint's fault rather than one request's. After so many in a row, the rest are not tried.
OUTAGES = (Failure.UNREACHABLE, Failure.TIMEOUT, Failure.BUSY, Failure.DENIED, Failure.NOT_FOUND)
FAILURES_IN_AN_OUTAGE = 3

_BY_STATUS = {
    **dict.fromkeys((400, 413, 422), Failure.REJECTED),
    **dict.fromkeys((401, 402, 403), Failure.DENIED),
    **dict.fromkeys((408, 429, 503), Failure.BUSY),
    504: Failure.TIMEOUT,
}


class ChatError(Exception):
    def __init__(self, failure: Failure, retry_after: float | None = None) -> None:
        super().__init__(failure)
        self.failure, self.retry_after = failure, retry_after


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """`url` is the base, such as http://localhost:11434/v1. `timeout` is the seconds that one reply may take."""

    url: str
    model: str
    key: str = field(default="", repr=False)
    parallel: int = 2
    timeout: int = 180

    def __post_init__(self) -> None:
        """Raises a ValueError whose message is the name of the faulty field."""
        valid = {
            "url": _is_plain_url(self.url),
            "model": bool(self.model) and self.model.isprintable(),
            "key": self.key.isascii() and self.key.isprintable(),
            "parallel": 1 <= self.parallel <= MAX_PARALLEL,
            "timeout": 1 <= self.timeout <= MAX_TIMEOUT,
        }
        if faulty := [name for name, is_valid in valid.items() if not is_valid]:
            raise ValueError(faulty[0])

    @classmethod
    def from_environment(cls) -> "Endpoint | None":
        """From CAIFEN_LLM_URL, CAIFEN_LLM_MODEL and so on, or None without the first."""
        given = {name: os.environ.get(f"CAIFEN_LLM_{name.upper()}", "").strip() for name in cls.__annotations__}
        if not given["url"]:
            return None
        numbers = {name: int(n) if n.isdecimal() else 0 for name in ("parallel", "timeout") if (n := given[name])}
        return cls(url=base_url(given["url"]), model=given["model"], key=given["key"], **numbers)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


@dataclass(frozen=True)
class Prompt:
    """`instructions` are ours, and must describe the reply in words: not every server heeds its JSON `schema`."""

    instructions: str
    data: str
    schema: dict[str, Any]

    @classmethod
    def of(cls, instructions: str, data: str, reply: type) -> "Prompt":
        """`reply` is a dataclass or a msgspec Struct."""
        _, definitions = msgspec.json.schema_components([reply])
        return cls(instructions, data, {**definitions.pop(reply.__name__), "$defs": definitions})


class Ask(Protocol):
    """`ask` with its endpoint given, or anything else that asks a model or raises ChatError."""

    def __call__(self, instructions: str, data: str, reply: type[T], /) -> T: ...


def ask(endpoint: Endpoint, instructions: str, data: str, reply: type[T]) -> T:
    return read_reply(complete(endpoint, Prompt.of(instructions, data, reply)), reply)


def read_reply(text: str, reply: type[T]) -> T:
    """The JSON object in `text`, which may follow the model's reasoning or stand in a code fence."""
    text = text.rpartition("</think>")[2]
    try:
        return msgspec.json.decode(text[text.index("{") : text.rindex("}") + 1], type=reply, strict=False)
    except (ValueError, RecursionError, msgspec.MsgspecError):
        raise ChatError(Failure.NONSENSE) from None


def complete(endpoint: Endpoint, prompt: Prompt, wait: Callable[[float], None] = time.sleep) -> str:
    """The text of the model's reply. It blocks, for minutes if the server is slow. `wait` may raise to stop a retry."""
    if len(prompt.instructions) + len(prompt.data) > MAX_REQUEST_CHARS:
        raise ChatError(Failure.TOO_LONG)
    for pause in PAUSES:
        try:
            return _negotiate(endpoint, prompt)
        except ChatError as error:
            # A request that timed out may have been charged for, so it is not sent again.
            if error.failure not in (Failure.BUSY, Failure.UNREACHABLE):
                raise
            wait(pause if error.retry_after is None else min(error.retry_after, LONGEST_PAUSE))
    return _negotiate(endpoint, prompt)


def _negotiate(endpoint: Endpoint, prompt: Prompt) -> str:
    """Servers differ in the options that they take, so a rejected request is sent again with fewer."""
    messages = [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.data}]
    body = {"model": endpoint.model, "messages": messages}
    by_schema = {"type": "json_schema", "json_schema": {"name": "reply", "schema": prompt.schema}}
    for form in (by_schema, {"type": "json_object"}):
        try:
            return _post(endpoint, body | {"temperature": 0, "max_tokens": MAX_REPLY_TOKENS, "response_format": form})
        except ChatError as error:
            if error.failure is not Failure.REJECTED:
                raise
    return _post(endpoint, body)


class _Message(msgspec.Struct):
    content: str


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: list[_Choice]


def _post(endpoint: Endpoint, body: dict[str, Any]) -> str:
    import httpx2

    headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {})
    timeout, deadline = httpx2.Timeout(endpoint.timeout, connect=CONNECT_SECONDS), time.monotonic() + endpoint.timeout
    # Plain HTTP is for the school's own network. A proxy must not read it, and certificates are slow to load.
    is_https = urlsplit(endpoint.url).scheme != "http"
    client = httpx2.Client(headers=headers, timeout=timeout, trust_env=is_https, verify=is_https)
    received = bytearray()
    try:
        with client, client.stream("POST", f"{endpoint.url}/chat/completions", json=body) as response:
            if response.status_code != 200:
                other = Failure.UNREACHABLE if response.is_server_error else Failure.NOT_FOUND
                pause = response.headers.get("Retry-After", "")
                raise ChatError(
                    _BY_STATUS.get(response.status_code, other), float(pause) if pause.isdecimal() else None
                )
            for chunk in response.iter_raw():
                received += chunk
                if len(received) > MAX_REPLY_BYTES:
                    raise ChatError(Failure.NONSENSE)
                # A busy server may send blank lines for as long as it likes.
                if time.monotonic() > deadline:
                    raise ChatError(Failure.TIMEOUT)
        return msgspec.json.decode(received, type=_Completion).choices[0].message.content.replace("\0", "")
    except httpx2.ReadTimeout:
        raise ChatError(Failure.TIMEOUT) from None
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise ChatError(Failure.UNREACHABLE) from None
    except (msgspec.MsgspecError, ValueError, RecursionError, IndexError):
        raise ChatError(Failure.NONSENSE) from None


def base_url(typed: str) -> str:
    """Services often give the whole address of the request instead."""
    return typed.strip().rstrip("/").removesuffix("/chat/completions")


def _is_plain_url(url: str) -> bool:
    """With no password or query, because teachers are shown it."""
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = url.isprintable() and not set(url) & set("@?# ")
        return is_plain and parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    return False
