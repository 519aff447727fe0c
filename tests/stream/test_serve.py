"""Events over a WebSocket, and through asyncio."""

import asyncio
import json
import re
import socket
import subprocess
import sys

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus
from websockets.sync import client

from castline.errors import InputError
from castline.result import Person
from castline.stream import serve
from castline.stream.event import Event
from castline.stream.run import live


@pytest.fixture
def clip(transport_stream, tmp_path):
    (tmp_path / "clip.ts").write_bytes(transport_stream(3))
    return tmp_path / "clip.ts"


def test_a_client_gets_the_events_that_are_printed(clip):
    command = [sys.executable, "-m", "castline", "live", clip, "--serve", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--model-set", "light"], **pipes) as run:
        address = re.search(r"ws://127\.0\.0\.1\S+", run.stderr.readline())[0]
        with client.connect(address, proxy=None) as connection:
            received = list(connection)
        printed = run.stdout.read().splitlines()
    assert run.returncode == 0
    assert received == printed[-len(received) :]
    assert json.loads(received[-1])["person"] is None
    assert json.loads(printed[0])["person"] == "Speaker 1"


def first_event(caplog, with_key=False, origin=None):
    async def ask():
        async with serve.serving(0) as send:
            send(Event(1, 1, Person("Ada"), 1))
            address, _, key = caplog.messages[-1].split()[-1].rpartition("/")
            site = origin and origin.format(own=address.removeprefix("ws://"))
            async with connect(f"{address}/{key * with_key}", origin=site, proxy=None) as events:
                return json.loads(await events.recv())["person"]

    return asyncio.run(ask())


@pytest.mark.parametrize("origin", ["https://example.org", "http://127.0.0.1:1", "null"])
def test_a_web_page_is_refused_even_with_the_key(caplog, origin):
    with pytest.raises(InvalidStatus, match="403"):
        first_event(caplog, with_key=True, origin=origin)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux says who connects")
def test_only_the_same_user_is_admitted(caplog, monkeypatch):
    assert first_event(caplog) == first_event(caplog, origin="http://{own}") == "Ada"
    monkeypatch.setattr(serve, "user_at", lambda *_: 54321)
    with pytest.raises(InvalidStatus, match="403"):
        first_event(caplog, with_key=True)


def test_the_key_is_needed_where_the_system_does_not_say_who_connects(caplog, monkeypatch):
    monkeypatch.setattr(serve, "user_at", lambda *_: None)
    assert first_event(caplog, with_key=True) == "Ada"
    with pytest.raises(InvalidStatus, match="403"):
        first_event(caplog)


def test_a_port_in_use_is_named():
    async def start(port):
        async with serve.serving(port):
            pass

    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="in use"):
        asyncio.run(start(taken.getsockname()[1]))


def test_asyncio_gets_the_same_events_however_often_its_wait_is_cancelled(clip):
    async def gather():
        events, timeouts = [], 0
        async with live(clip, model_set="light") as run:
            while True:
                try:
                    events.append(await asyncio.wait_for(anext(run), 0.02))
                except TimeoutError:
                    timeouts += 1
                except StopAsyncIteration:
                    return events, timeouts

    events, timeouts = asyncio.run(gather())
    assert timeouts
    assert events == list(live(clip, model_set="light")) != []


def test_a_run_that_is_closed_early_keeps_its_record(clip, tmp_path):
    with live(clip, model_set="light", rttm=tmp_path / "turns.rttm") as run:
        assert next(run).person.name == "Speaker 1"
    assert list(run) == []
    assert "Speaker_1" in (tmp_path / "turns.rttm").read_text()
