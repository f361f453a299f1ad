"""Slow, dead and many clients, against the real web server with no proxy in front."""

import http.client
import os
import select
import socket
import sqlite3
from contextlib import ExitStack, closing, suppress

import pytest
import requests

from grading_site.cli.supervisor import raise_open_file_limit
from grading_site.middleware import MAX_REQUEST_BYTES
from tests.serving import serving, until

FORM = "Content-Type: application/x-www-form-urlencoded"
TOKEN = "a" * 32


def post_head(*headers):
    lines = ["POST /sign-in/ HTTP/1.1", "Host: localhost", FORM, f"Cookie: csrftoken={TOKEN}", *headers]
    return "\r\n".join([*lines, "", ""]).encode()


def connect(site, sent):
    client = socket.socket()
    client.settimeout(60)
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    client.connect(("127.0.0.1", site.port))
    client.sendall(sent)
    return client


def status(client):
    with closing(http.client.HTTPResponse(client)) as response:
        response.begin()
        return response.status


@pytest.fixture(scope="module")
def site(resources, tmp_path_factory):
    """With macOS's default limit on open files, and no way to raise it."""
    with serving(tmp_path_factory.mktemp("site"), open_files=256 if os.name == "posix" else None) as running:
        yield running
        assert "Traceback" not in running.output


def test_half_sent_requests_hold_up_nobody_and_are_answered_once_whole(site):
    body = f"csrfmiddlewaretoken={TOKEN}".encode()
    with ExitStack() as stack:
        half = post_head(f"Content-Length: {len(body)}") + body[:10]
        slow = [stack.enter_context(connect(site, half)) for _ in range(40)]
        assert requests.get(f"{site.url}/healthz", timeout=60).status_code == 200
        slow[0].sendall(body[10:])
        assert status(slow[0]) == 200


def test_pages_that_wait_hold_up_no_save_and_a_few_hold_up_no_other_page(site):
    with ExitStack() as stack:
        database = stack.enter_context(closing(sqlite3.connect(site.data / "caifen.sqlite3", timeout=30)))
        database.execute("BEGIN IMMEDIATE")

        def send_forms(numbers):
            """Each has to write that it was sent."""
            bodies = (f"csrfmiddlewaretoken={TOKEN * 2}&number={number}".encode() for number in numbers)
            heads = (post_head(f"Content-Length: {len(body)}") + body for body in bodies)
            return [stack.enter_context(connect(site, head)) for head in heads]

        forms = send_forms(range(4))
        assert requests.get(f"{site.url}/healthz", timeout=60).status_code == 200
        forms += send_forms(range(4, 20))
        for path in ("/my/attempts/1/save/", "/static/css/site.css"):
            assert requests.get(site.url + path, allow_redirects=False, timeout=60).ok
        assert select.select(forms, [], [], 0)[0] == []
        database.rollback()
        assert {status(form) for form in forms} == {200}


def test_clients_that_never_read_their_response_hold_up_nobody(site):
    large = b"GET /static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js.map HTTP/1.1\r\nHost: localhost"
    with ExitStack() as stack:
        slow = [stack.enter_context(connect(site, large + b"\r\n\r\n")) for _ in range(16)]
        assert {client.recv(12) for client in slow} == {b"HTTP/1.1 200"}
        assert requests.get(f"{site.url}/healthz", timeout=60).status_code == 200
    assert requests.get(site.url + large.split()[1].decode(), timeout=60).json()["mappings"]


def test_a_static_file_is_sent_whole_in_part_or_not_again(site):
    url = f"{site.url}/static/css/site.css"
    first = requests.get(url)
    assert requests.get(url).content == first.content != b""
    assert requests.get(url, headers={"Range": "bytes=2-5"}).content == first.content[2:6]
    assert requests.get(url, headers={"If-None-Match": first.headers["ETag"]}).status_code == 304
    assert requests.get(url, headers={"If-None-Match": '"other"'}).content == first.content
    assert requests.get(url + "x").status_code == 404


def test_a_body_may_come_in_chunks_and_one_past_the_limit_is_refused_unread(site):
    body = f"csrfmiddlewaretoken={TOKEN}".encode()
    with connect(
        site, post_head("Transfer-Encoding: chunked") + b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
    ) as client:
        assert status(client) == 200
    with connect(site, post_head(f"Content-Length: {MAX_REQUEST_BYTES + 1}")) as client:
        assert status(client) == 413


def test_half_sent_uploads_take_only_so_much_room_and_give_it_back(site):
    head, nearly_whole = post_head(f"Content-Length: {MAX_REQUEST_BYTES}"), bytes(MAX_REQUEST_BYTES - 1)

    def reaches_the_site(body):
        with suppress(requests.ConnectionError):
            return requests.post(f"{site.url}/healthz", data=body, timeout=60).status_code == 403

    with ExitStack() as stack:
        clients = [stack.enter_context(connect(site, head)) for _ in range(7)]
        for client in clients:
            with suppress(ConnectionError):
                client.sendall(nearly_whole)
        assert select.select(clients, [], [], 30)[0], "none was turned away"
        assert reaches_the_site(b"small")
    until(lambda: reaches_the_site(nearly_whole), 30)


def test_more_clients_than_open_files_are_all_served(site):
    raise_open_file_limit()
    page = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with ExitStack() as stack:
        clients = [stack.enter_context(connect(site, page)) for _ in range(300)]
        assert {status(client) for client in clients} == {200}
