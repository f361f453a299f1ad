"""The client for a language model, against a server on loopback."""

import socket
import threading
from dataclasses import dataclass, replace

import pytest

from termsim_engine import chat
from termsim_engine.chat import ChatError, Endpoint, Failure, ask
from tests.chat_server import KEY, chat_server


@dataclass
class Sum:
    total: int


def failure_of(endpoint, data="1+1"):
    with pytest.raises(ChatError) as raised:
        ask(endpoint, "Add.", data, Sum)
    assert KEY not in repr(raised.value) + repr(endpoint)
    return raised.value.failure


@pytest.mark.parametrize("text", ['{"total": 2}', '<think>{?}</think>好的：\n```json\n{"total": "2"}\n```'])
def test_a_reply_is_read_as_its_type(text):
    with chat_server(lambda _: text) as server:
        assert ask(server.endpoint, "Add.", "1+1", Sum) == Sum(2)
    assert server.requests[0]["response_format"]["json_schema"]["schema"]["required"] == ["total"]


def test_a_busy_server_is_tried_again_and_one_that_rejects_an_option_gets_fewer():
    replies = iter([429, 500, 400, 400, {"total": 2}])
    with chat_server(lambda _: next(replies)) as server:
        assert ask(server.endpoint, "Add.", "1+1", Sum) == Sum(2)
    forms = [request.get("response_format", {}).get("type") for request in server.requests]
    assert forms == ["json_schema"] * 3 + ["json_object", None]


@pytest.mark.parametrize(
    ("reply", "failure", "requests"),
    [
        (429, Failure.BUSY, 4),
        (502, Failure.UNREACHABLE, 4),
        (401, Failure.DENIED, 1),
        (302, Failure.NOT_FOUND, 1),
        (400, Failure.REJECTED, 3),
        ("二", Failure.NONSENSE, 1),
        ({"total": []}, Failure.NONSENSE, 1),
        (b"<html>", Failure.NONSENSE, 1),
        (b'{"choices": []}', Failure.NONSENSE, 1),
        pytest.param('{"total": 2}' + " " * chat.MAX_REPLY_BYTES, Failure.NONSENSE, 1, id="endless"),
    ],
)
def test_each_fault_has_its_failure(reply, failure, requests):
    with chat_server(lambda _: reply) as server:
        assert failure_of(server.endpoint) is failure
    assert len(server.requests) == requests


def test_a_slow_server_times_out_and_an_overlong_request_is_not_sent():
    over = threading.Event()
    with chat_server(lambda _: over.wait() and "") as server:
        assert failure_of(server.endpoint, "1" * chat.MAX_REQUEST_CHARS) is Failure.TOO_LONG
        assert failure_of(replace(server.endpoint, timeout=1)) is Failure.TIMEOUT
        over.set()


def test_a_server_that_is_not_listening_is_unreachable(monkeypatch):
    monkeypatch.setattr(chat, "PAUSES", (0,))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        endpoint = Endpoint(url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1", model="small")
        assert failure_of(endpoint) is Failure.UNREACHABLE


@pytest.mark.parametrize(
    ("name", "value"),
    [("url", "localhost:1"), ("url", "http://me:pw@localhost/v1"), ("model", ""), ("key", "密钥"), ("timeout", "1m")],
)
def test_a_faulty_variable_is_named(monkeypatch, name, value):
    for each, given in {"url": "http://localhost/v1", "model": "small", name: value}.items():
        monkeypatch.setenv(f"CAIFEN_LLM_{each.upper()}", given)
    with pytest.raises(ValueError, match=f"^{name}$"):
        Endpoint.from_environment()
