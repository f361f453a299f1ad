import random
import socket
import threading
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termsim_engine.lexicons import downloading
from termsim_engine.lexicons.downloading import File, download
from termsim_engine.lexicons.problems import Cause, FetchError
from tests.mirrors import Mirror

BODY = random.Random(0).randbytes(10_000)
FILES = {"model.bin": BODY}


@pytest.fixture
def target(tmp_path):
    return tmp_path / "model.bin"


@pytest.fixture
def closed():
    """An address that refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{holder.getsockname()[1]}"


def fetch(target, *mirrors, files=None, addresses=None):
    """The cause of the failure, or None once the file is whole."""
    try:
        download(
            files or mirrors[0].pins(), addresses or [each.url for each in mirrors], target.parent, lambda *_: None
        )
    except FetchError as error:
        return error.cause
    assert target.read_bytes() == BODY
    return None


def test_a_download_cut_at_nine_tenths_goes_on_from_there_in_the_next_run_even_after_a_portal(target):
    with Mirror(FILES, 9000, 0, "portal") as mirror:
        assert [fetch(target, mirror) for _ in range(4)] == [Cause.STALLED, Cause.WEB_PAGE, None, None]
    assert mirror.starts == [0, 9000, 9000, 9000]


@settings(max_examples=15)
@given(st.lists(st.integers(0, 6000) | st.sampled_from(["portal", "ignores range"]), max_size=4), st.binary())
def test_whatever_goes_wrong_and_whatever_was_left_enough_runs_give_the_file(tmp_path_factory, faults, left):
    target = tmp_path_factory.mktemp("download") / "model.bin"
    target.write_bytes(left)
    with Mirror(FILES, *faults) as mirror:
        assert any(fetch(target, mirror) is None for _ in range(len(faults) + 1))


@pytest.mark.parametrize(
    ("left", "faults", "starts"),
    [(BODY[:500], ["ignores range"], [0]), (bytes(500), [], [500, 0]), (bytes(10_000), [], [0]), (BODY * 2, [], [0])],
    ids=["range ignored", "corrupt part", "corrupt whole", "too long"],
)
def test_what_cannot_be_resumed_is_fetched_from_nothing_in_the_same_run(target, left, faults, starts):
    target.write_bytes(left)
    with Mirror(FILES, *faults) as mirror:
        assert (fetch(target, mirror), mirror.starts) == (None, starts)


@pytest.mark.parametrize(("faults", "patience"), [(["silent"], 0.2), (["stalls", "silent"], 0.2), (["trickles"], 60)])
def test_a_host_that_falls_silent_or_trickles_is_given_up(target, monkeypatch, faults, patience):
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", str(patience))
    monkeypatch.setattr(downloading, "RATE_SECONDS", 0.1)
    monkeypatch.setattr(downloading, "STALLED_RATE", 10_000)
    with Mirror(FILES, *faults) as mirror:
        assert fetch(target, mirror) is Cause.STALLED


def test_the_next_host_goes_on_where_a_slow_one_was_left_and_the_slow_one_is_the_last_resort(target, monkeypatch):
    monkeypatch.setattr(downloading, "RATE_SECONDS", 0.1)
    with Mirror(FILES, "trickles") as slow, Mirror(FILES, 0) as other:
        monkeypatch.setattr(downloading, "STALLED_RATE", 0)
        assert fetch(target, slow, other) is None
    assert slow.starts[1:] == other.starts != [0]


def test_a_host_with_another_file_spoils_nothing_and_is_the_cause_that_is_told(target, closed):
    target.write_bytes(BODY[:500])
    with Mirror(FILES) as mirror, Mirror({"model.bin": BODY + b"!"}) as wrong:
        assert fetch(target, mirror, addresses=[f"http://{closed}"]) is Cause.UNREACHABLE
        assert fetch(target, mirror, addresses=[f"http://{closed}", wrong.url]) is Cause.CHANGED
        assert (fetch(target, mirror, wrong), mirror.starts) == (None, [500])


def test_a_mirrors_password_is_in_no_message(target):
    with Mirror(FILES, "portal") as mirror, pytest.raises(FetchError, match=r"^127\.0\.0\.1:\d+: a web page"):
        download(mirror.pins(), [mirror.url.replace("//", "//me:hush@")], target.parent, lambda *_: None)


def test_a_package_is_found_on_its_page_in_an_index(target):
    with Mirror(FILES) as mirror:
        assert fetch(target, mirror, files=[replace(mirror.pins()[0], path="model/", in_index=True)]) is None
    assert mirror.asked == ["/model/", "/packages/model.bin"]


def test_an_unpinned_file_may_be_absent_but_not_cut_off(target):
    files = [File(name, name) for name in ("model.bin", "optional.json")]
    with Mirror(FILES, 9000) as mirror:
        assert [fetch(target, mirror, files=files) for _ in range(2)] == [Cause.STALLED, None]


def relay_socks(listener, mirror):
    """One SOCKS5 connection, which goes to the mirror whatever it asks for."""
    with listener.accept()[0] as client, socket.create_connection(mirror.server_address) as server, suppress(OSError):
        for reply in (b"\5\0", b"\5\0\0\1" + bytes(6)):
            client.recv(1000)
            client.sendall(reply)
        server.sendall(client.recv(10_000))
        while data := server.recv(10_000):
            client.sendall(data)


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_a_socks_proxy_is_used_and_one_that_is_off_is_named(target, monkeypatch, closed, scheme):
    monkeypatch.setenv("no_proxy", "")
    with Mirror(FILES) as mirror, socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setenv("http_proxy", f"{scheme}://{closed}")
        assert fetch(target, mirror) is Cause.PROXY
        monkeypatch.setenv("http_proxy", f"{scheme}://127.0.0.1:{listener.getsockname()[1]}")
        threading.Thread(target=relay_socks, args=(listener, mirror), daemon=True).start()
        assert fetch(target, mirror, addresses=[f"http://{closed}"]) is None
