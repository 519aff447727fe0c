"""The server, called in this process: what it lets in, and what it gives out."""

import io
import os
import socket
import sys
from urllib.parse import urljoin, urlsplit

import av
import made_up
import numpy as np
import pytest
from made_up import Line
from review_page import served
from starlette.testclient import TestClient

from castline import load
from castline.export.colours import palette
from castline.export.formats import FORMATS
from castline.media.sound import load_sound
from castline.review.app import make_app

OWN, KEY = "http://127.0.0.1:8000", "0123abcd"


def client_of(analysis, key=KEY):
    return TestClient(make_app(analysis, analysis.path.parent / "cast", KEY), f"{OWN}/{key}")


def rename(client, revision=None, **options):
    revision = revision or client.get("/api/revision").json()
    asked = {"kind": "rename", "old": "Speaker 1", "new": "Ada", "revision": revision}
    return client.post("/api/correct", json=asked, **options)


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example:8000"},
        {"host": "127.0.0.1.example"},
        {"origin": "https://other.example"},
        {"origin": "http://127.0.0.1:9000"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_other_sites_and_hosts_are_refused(analysis, headers):
    client = client_of(analysis)
    for path in ("/", "/api/state", "/api/video"):
        assert client.get(path, headers=headers).status_code in (400, 403)
        assert "Speaker" not in client.get(path, headers=headers).text
    assert rename(client, headers=headers).status_code in (400, 403)
    assert not analysis.log.path.exists()


@pytest.mark.parametrize("key", ["", "0123abce", "0123abcde", "é"])
def test_a_caller_whom_the_system_cannot_name_needs_the_key(analysis, key):
    client = client_of(analysis, key)
    for path in ("/", "/api/state", "/api/video"):
        assert client.get(path).status_code == 403
    assert rename(client, analysis.revision).status_code == 403


def status_for(user, url):
    """The answer to a request from a socket that belongs to a user."""
    parts, me = urlsplit(url), os.geteuid()
    os.seteuid(user)
    try:
        connection = socket.socket()
    finally:
        os.seteuid(me)
    with connection, connection.makefile("rb") as answer:
        connection.connect((parts.hostname, parts.port))
        connection.sendall(f"GET {parts.path} HTTP/1.1\r\nHost: {parts.netloc}\r\n\r\n".encode())
        return int(answer.readline().split()[1])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux names the caller")
def test_the_same_user_needs_no_key_and_another_is_refused_with_it(analysis):
    with served(analysis.path) as server:
        urls = [
            f"{server.url}api/state",
            *(urljoin(server.url, f"{root}/api/state") for root in ("", "/" + "0" * 32)),
        ]
        assert [status_for(os.geteuid(), url) for url in urls] == [200] * 3
        if os.geteuid() == 0:  # Nobody else can act as another user.
            assert [status_for(65534, url) for url in urls] == [403] * 3


def test_a_person_has_the_colour_that_exports_give_them(analyse):
    lines = [Line(f"P{n}", (f"P{n}",), 2 + n) for n in range(10)]
    analysis = analyse(made_up.evidence(lines * 2))
    colours = client_of(analysis).get("/api/state").json()["colours"]
    assert colours == palette(analysis.result)
    assert len({*colours[2:10]}) == 8


def test_a_form_cannot_correct(analysis):
    assert rename(client_of(analysis), headers={"content-type": "text/plain"}).status_code == 403


@pytest.mark.parametrize("path", ["/analysis.json", "/..%2Fapp.py", "/app.py", "/evidence-0.npz"])
def test_no_other_file_is_served(analysis, path):
    assert client_of(analysis).get(path).status_code == 404


def test_a_stale_tab_is_refused_and_brought_up_to_date(analysis):
    client = client_of(analysis)
    seen = client.get("/api/revision").json()
    load(analysis.path).rename("Speaker 2", "Bo")
    refused = rename(client, seen)
    assert refused.status_code == 409
    assert refused.json()["state"]["names"][:2] == [["Speaker 1", False], ["Bo", True]]
    assert rename(client, headers={"origin": OWN}).status_code == 200
    assert [person.name for person in analysis.folder.load_result()[0].people][:2] == ["Ada", "Bo"]


@pytest.mark.parametrize(
    "asked",
    [
        {"kind": "fly"},
        {"kind": "rename", "old": "Speaker 1", "new": 3},
        {"kind": "reassign", "turns": [{"start": "x"}], "name": "Ada"},
        {"kind": "reassign", "turns": [], "name": "Ada"},
        {"kind": "reassign", "turns": [{"start": 5, "end": 1, "person": "Speaker 1"}], "name": "A"},
        {"kind": "face", "time": "inf", "x": 0, "y": 0, "name": None},
        {"kind": "reword", "start": "nan", "end": 1, "was": "a", "text": "b"},
    ],
)
def test_a_malformed_correction_is_refused(analysis, asked):
    answer = client_of(analysis).post("/api/correct", json=asked | {"revision": analysis.revision})
    assert answer.status_code == 400
    assert not analysis.log.path.exists()


def test_a_missing_video_is_named_and_the_rest_works(analysis):
    state = client_of(analysis).get("/api/state").json()
    assert "has moved" in state["media"]["problem"]
    assert len(state["turns"]) == 12


def test_every_export_is_a_download(demo_copy):
    client = client_of(demo_copy)
    for ending in (kind.ending for kind in FORMATS):
        answer = client.get("/api/export", params={"ending": ending})
        assert answer.headers["content-disposition"] == f'attachment; filename="demo{ending}"'
        assert b"admiral" in answer.content.lower() or ending == ".scc"  # It is in hexadecimal.
    assert client.get("/api/export", params={"ending": "/../x.srt"}).status_code == 400


def test_a_stream_begins_at_the_time_asked_for(demo_copy, tmp_path):
    start = int(demo_copy.result.source.duration) - 4
    body = client_of(demo_copy).get("/api/stream", params={"start": start}).content
    with av.open(io.BytesIO(body)) as file:
        assert 100 <= sum(1 for _ in file.decode(video=0)) <= 125
    (tmp_path / "part.mp4").write_bytes(body)
    heard = load_sound(tmp_path / "part.mp4", 0, 2)
    truth = load_sound(demo_copy.video(), start, start + 2)
    lag = np.fft.irfft(np.fft.rfft(heard) * np.fft.rfft(truth).conj()).argmax()
    assert min(lag, len(heard) - lag) / 16000 < 0.03
