"""Real streams, served on loopback."""

import logging
import socket
from threading import Event

import pytest

from castline.errors import InputError
from castline.stream import feed
from castline.stream.run import live
from castline.stream.sources import find_source

OK = b"HTTP/1.0 200 OK\r\n\r\n"


def times(source):
    found = find_source(source, None, None, None)
    return [arrival.time for arrival in feed.arrivals(found, None, False) if arrival]


def test_a_stream_that_stalls_and_ends_is_reported(serve, transport_stream, caplog, monkeypatch):
    monkeypatch.setattr(feed, "STALL_SECONDS", 0.2)
    data, reported = transport_stream(), Event()

    def watch(record):
        if "stalled" in record.getMessage():
            reported.set()
        return True

    def answer(connection):
        connection.sendall(data[: len(data) * 3 // 4])
        reported.wait(60)
        connection.sendall(data[len(data) * 3 // 4 :])

    monkeypatch.setattr(logging.getLogger("castline"), "filters", [watch])
    with serve(answer) as address:
        events = list(live(f"tcp://{address}", model_set="light"))
    assert all(word in caplog.text for word in ("has stalled at", "is back", "ended at"))
    assert any(event.person for event in events)
    assert events[-1].person is None


def test_a_stream_that_never_returns_is_given_up(serve, transport_stream, monkeypatch):
    monkeypatch.setattr(feed, "STALL_SECONDS", 0.1)
    monkeypatch.setattr(feed, "GIVE_UP_SECONDS", 0.5)

    def answer(connection):
        connection.sendall(transport_stream(3))
        over.wait(60)

    over = Event()
    with serve(answer) as address, pytest.raises(InputError, match="sent nothing"):
        times(f"tcp://{address}")
    over.set()


def test_http_takes_a_password_and_a_restarted_clock_runs_on(serve, transport_stream):
    requests = []

    def answer(connection):
        requests.append(connection.recv(4096))
        connection.sendall(OK + transport_stream(8) * 2)

    with serve(answer) as address:
        heard = times(f"http://ada:s%40fe@{address}/my cam?size=1")
    assert b"GET /my%20cam?size=1 " in requests[0]
    assert b"Basic YWRhOnNAZmU=" in requests[0]
    assert max(heard) == pytest.approx(16, abs=0.8)


@pytest.mark.parametrize(
    "reply",
    [
        "HTTP/1.0 302 Found\r\nLocation: {}\r\n\r\n",
        "HTTP/1.0 200 OK\r\n\r\n#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n",
    ],
)
def test_only_the_given_address_is_opened(serve, reply):
    with socket.create_server(("127.0.0.1", 0)) as other:
        elsewhere = f"http://127.0.0.1:{other.getsockname()[1]}/a.ts"

        def answer(connection):
            connection.recv(4096)
            connection.sendall(reply.format(elsewhere).encode())

        with serve(answer) as address, pytest.raises(InputError, match=r"redirect|playlist") as got:
            times(f"http://ada:secret@{address}/a.m3u8")
        assert "secret" not in str(got.value)
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()
