"""The server, called in this process: what it lets in, and what it gives out."""

import io
import os
import secrets
import shutil
import socket
import sys
import threading
from urllib.parse import urljoin, urlsplit

import av
import made_up
import numpy as np
import pytest
from made_up import Line
from review_page import served, until
from starlette.testclient import TestClient

from castline import load
from castline.cli.review import open_library
from castline.corrections.correctable import Correctable
from castline.corrections.log import Log
from castline.export.colours import palette
from castline.media.sound import load_sound
from castline.progress import silent
from castline.review.app import make_app
from castline.review.library import Library
from castline.review.messages import for_the_page
from castline.review.tasks import Catalog

OWN, KEY = "http://127.0.0.1:8000", "0123abcd"
RENAME = {"kind": "rename", "old": "Speaker 1", "name": "Ada"}


def client_of(source, key=KEY, **settings):
    """A client for a folder, or for one analysis, whose id it then gives with every question."""
    path = getattr(source, "path", source)
    client = TestClient(make_app(open_library(path, None, **settings), KEY), f"{OWN}/{key}")
    client.params = {"video": path.name}
    return client


def correct(client, action=RENAME, saw=None, id=None, tab="one", after=None, wait=True, **options):
    video, id = client.params["video"], id or secrets.token_hex(4)
    saw = saw or client.get("/api/revision").json()
    sent = {"id": id, "tab": tab, "saw": saw, "source": "0" * 64, "action": action, "after": after}
    answer = client.post("/api/correct", json={"video": video, "correction": sent}, **options)
    if wait and answer.status_code == 200:
        return client.get("/api/outcome", params={"video": video, "id": id})
    return answer


def give(start, person, to):
    speech = {"start": start, "end": start + 3, "person": person, "heard": [person]}
    return {"kind": "give", "speech": [speech], "to": to}


def upload(client, path, body, **query):
    headers = {"content-type": "application/octet-stream"}
    return client.post(f"/api/{path}", params=query, content=body, headers=headers)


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
    for path in ("/", "/api/state", "/api/file"):
        assert client.get(path, headers=headers).status_code in (400, 403)
        assert "Speaker" not in client.get(path, headers=headers).text
    assert correct(client, headers=headers).status_code in (400, 403)
    assert not analysis.log.path.exists()


@pytest.mark.parametrize("key", ["", "0123abce", "0123abcde", "é"])
def test_a_caller_whom_the_system_cannot_name_needs_the_key(analysis, key):
    client = client_of(analysis, key)
    for path in ("/", "/api/state", "/api/file"):
        assert client.get(path).status_code == 403
    assert correct(client, saw=analysis.revision).status_code == 403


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
        urls = [urljoin(server.url, f"{root}/api/videos") for root in (".", "", "/" + "0" * 32)]
        assert [status_for(os.geteuid(), url) for url in urls] == [200] * 3
        if os.geteuid() == 0:  # Nobody else can act as another user.
            assert [status_for(65534, url) for url in urls] == [403] * 3


def test_a_person_has_the_colour_that_exports_give_them(analyse):
    lines = [Line(f"P{n}", (f"P{n}",), 2 + n) for n in range(10)]
    analysis = analyse(made_up.evidence(lines * 2))
    colours = [
        person["colour"] for person in client_of(analysis).get("/api/state").json()["people"]
    ]
    assert colours == palette(analysis.result)[:-1]
    assert len({*colours[2:10]}) == 8


def test_a_form_cannot_correct(analysis):
    assert correct(client_of(analysis), headers={"content-type": "text/plain"}).status_code == 403


@pytest.mark.parametrize("path", ["/analysis.json", "/..%2Fapp.py", "/app.py", "/evidence-0.npz"])
def test_no_other_file_is_served(analysis, path):
    assert client_of(analysis).get(path).status_code == 404


def test_a_stale_correction_is_replayed_if_what_it_saw_still_stands(analysis):
    client, seen = client_of(analysis), analysis.revision
    analysis.reassign(4.0, "Speaker 3")
    assert correct(client, give(3.6, "Speaker 2", "Speaker 1"), seen).status_code == 400
    assert correct(client, {"kind": "undo"}, seen).status_code == 400
    assert correct(client, RENAME, seen, headers={"origin": OWN}).status_code == 200
    assert correct(client, give(7.2, "Speaker 3", "Speaker 1"), seen).status_code == 400
    assert [turn.person.name for turn in load(analysis.path).turns[:2]] == ["Ada", "Speaker 3"]


def test_a_correction_that_is_sent_again_is_made_once(analysis):
    client, seen, action = client_of(analysis), analysis.revision, give(0, "Speaker 1", "Speaker 2")
    for sender in (client, client, client_of(analysis)):  # The last is a restarted server.
        assert correct(sender, action, seen, id="same").status_code == 200
    assert load(analysis.path).history.entries == 1


def test_a_save_that_fails_can_be_sent_again(analysis, monkeypatch):
    def full_disk(log, *entries):
        raise OSError(28, "No space left on device")

    client = client_of(analysis)
    with monkeypatch.context() as patch:
        patch.setattr(Log, "append", full_disk)
        assert correct(client, id="same").status_code == 503
    assert client.get("/api/state").json()["history"] == []
    assert correct(client, id="same").status_code == 200
    assert load(analysis.path).people[0].name == "Ada"


@pytest.fixture
def decision(monkeypatch):
    """No decision ends until this is set."""
    allowed, decided = threading.Event(), Correctable._decided
    monkeypatch.setattr(Correctable, "_decided", lambda *all: allowed.wait() and decided(*all))
    yield allowed
    allowed.set()


def test_corrections_during_a_decision_are_safe_at_once_and_outlive_a_kill(
    analysis, decision, tmp_path
):
    client, seen = client_of(analysis), analysis.revision
    actions = [give(0, "Speaker 1", "Speaker 2"), give(0, "Speaker 2", "Speaker 3"), RENAME]
    answers = [correct(client, actions[n], seen, f"c{n}", wait=False).json() for n in range(3)]
    assert [answer["logged"] for answer in answers] == [True, False, False]
    assert client.get("/api/faces", params={**client.params, "start": 0}).json()["rows"]
    killed = shutil.copytree(analysis.path, tmp_path / "killed.castline")
    decision.set()
    for folder, server in ((analysis.path, client), (killed, client_of(killed))):
        state = server.get("/api/outcome", params={**server.params, "id": "c2"}).json()["state"]
        assert state["made"][-2:] == ["c1", "c2"]
        assert [turn.person.name for turn in load(folder).turns[:4:3]] == ["Speaker 3", "Ada"]
        assert not any(folder.glob("*backlog*"))


def test_no_correction_overtakes_one_that_failed_while_it_waited(analysis, decision, monkeypatch):
    client, seen, append = client_of(analysis), analysis.revision, Log.append
    actions = [give(0, "Speaker 1", "Speaker 2"), RENAME, give(7.2, "Speaker 3", "Speaker 2")]

    def send(n, **options):
        return correct(client, actions[n], seen, f"c{n}", after=f"c{n - 1}", **options).status_code

    def full_once(log, *entries):
        monkeypatch.setattr(Log, "append", append)
        raise OSError(28, "No space left on device")

    assert [send(n, wait=False) for n in range(3)] == [200] * 3
    monkeypatch.setattr(Log, "append", full_once)
    decision.set()
    assert client.get("/api/outcome", params={**client.params, "id": "c2"}).status_code == 503
    assert [send(n) for n in (2, 1, 2)] == [503, 200, 200]
    assert [step.summary[:4] for step in load(analysis.path).history.done] == [
        "Gave",
        "Rena",
        "Gave",
    ]


@pytest.mark.parametrize(
    "action",
    [
        {"kind": "fly"},
        {"kind": "rename", "old": "Speaker 1", "name": 3},
        {"kind": "give", "speech": [{"start": "x"}], "to": "Ada"},
        {"kind": "give", "speech": [], "to": "Ada", "new": True},
        give(-5, "Speaker 1", "Speaker 2"),
        {"kind": "giveface", "time": "inf", "x": 0, "y": 0, "to": None},
        {"kind": "reword", "words": {"start": 1, "text": ""}, "text": "b"},
        {"kind": "undo", "of": "unknown"},
    ],
)
def test_a_malformed_correction_is_refused(analysis, action):
    assert correct(client_of(analysis), action).status_code == 400
    assert not analysis.log.path.exists()


def test_a_missing_video_is_named_and_the_rest_works(analysis):
    state = client_of(analysis).get("/api/state").json()
    assert "has moved" in state["media"]["problem"]
    assert len(state["turns"]) == 12


def test_every_format_on_offer_has_a_preview_and_a_download(demo_copy):
    client = client_of(demo_copy)

    def ask(path, ending):
        asked = {"video": demo_copy.path.name, "choice": {"ending": ending}}
        return client.post(f"/api/{path}", json=asked)

    endings = [kind["ending"] for kind in client.get("/api/outputs").json()["formats"]]
    assert {".docx", ".vtt", ".html", ".fcpxml"} < {*endings}
    for ending in endings:
        assert ask("export", ending).headers["x-file-name"] == f"demo{ending}"
        preview = ask("preview", ending).json()
        assert preview.get("text") or preview["captions"][0]["lines"]
    assert b'RELATIVE_MEDIA_URL="./demo.mp4"' in ask("export", ".eaf").content
    assert ask("export", "/../x.srt").status_code == 400


def test_a_library_reaches_nothing_outside_its_folder(demo, tmp_path):
    inside, outside = tmp_path / "inside", shutil.copytree(demo, tmp_path / "outside")
    shutil.copytree(demo / "demo.mp4.castline", inside / "copy.castline")
    (inside / "linked").symlink_to(outside)
    (inside / "linked.mp4").symlink_to(outside / "demo.mp4")
    client = client_of(inside)
    assert [video["id"] for video in client.get("/api/videos").json()] == ["copy.castline"]
    there = "demo.mp4.castline"
    for video in (f"../outside/{there}", f"{outside}/{there}", f"linked/{there}", "linked.mp4", ""):
        assert client.get("/api/state", params={"video": video}).status_code == 400
        tasks = [{"kind": "analyse", "video": video}]
        assert client.post("/api/add_jobs", json={"tasks": tasks}).status_code == 400
    assert "is not in" in client.get("/api/file", params={"video": "copy.castline"}).text
    found = client.get("/api/search", params={"words": "lips"}).json()["moments"]
    assert [moment["video"] for moment in found] == ["copy.castline"]
    assert b"linked" not in (inside / ".castline-index.sqlite").read_bytes()
    assert {
        one["video"] for who in client.get("/api/people").json() for one in who["appearances"]
    } == {"copy.castline"}
    catalogue = Catalog(".html").run(Library.of(inside), tmp_path, silent).read_text("utf-8")
    assert catalogue.count('"link"') == 1 and "image/jpeg" not in catalogue


def test_a_format_whose_package_is_missing_is_not_offered(analysis, monkeypatch):
    monkeypatch.setitem(sys.modules, "opentimelineio", None)
    endings = [kind["ending"] for kind in client_of(analysis).get("/api/outputs").json()["formats"]]
    assert ".otio" not in endings and ".edl" in endings


def test_notices_name_videos_by_title_and_cures_by_the_pages_controls(tmp_path):
    said = f"Ada is in {tmp_path / 'a.mp4.castline'}. Lower --min-seconds."
    assert for_the_page(said, tmp_path) == "Ada is in a.mp4. Render a selection instead."


def test_a_dropped_file_replaces_nothing_and_stays_in_the_folder(demo, tmp_path):
    client, video = client_of(tmp_path), (demo / "demo.mp4").read_bytes()
    (tmp_path / "a b.mp4").write_text("The user's own.")
    for _ in range(2):
        assert (
            upload(client, "add_video", video, name="../a b.mp4").json() == "a%20b%202.mp4.castline"
        )
    refused = upload(client, "add_video", b"Not a video.", name="b.mp4").json()["error"]
    assert refused.startswith("b.mp4")
    assert upload(client, "add_video", video, name="c.py").status_code == 400
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a b 2.mp4", "a b.mp4"]
    assert (tmp_path / "a b.mp4").read_text() == "The user's own."


def test_jobs_resume_after_a_restart_and_go_on_past_a_bad_file(demo, tmp_path):
    (tmp_path / "a.mp4").write_text("Not a video.")
    shutil.copy(demo / "demo.mp4", tmp_path)
    shutil.copytree(demo / "demo.mp4.castline", tmp_path / "demo.mp4.castline")
    tasks = [{"kind": "analyse", "video": f"{name}.mp4.castline"} for name in ("a", "demo", "a")]
    with client_of(tmp_path, model_set="light") as client:
        assert client.post("/api/add_jobs", json={"tasks": tasks}).status_code == 200
    with client_of(tmp_path, model_set="light") as client:
        until(lambda: client.get("/api/jobs").json()[-1]["state"] in ("done", "failed"), 200)
        bad, good = client.get("/api/jobs").json()
    assert (bad["state"], good["state"]) == ("failed", "done")
    assert "a.mp4" in bad["ending"]["problem"]


def test_a_photo_names_the_cast_and_a_rename_moves_it(demo, tmp_path):
    client = client_of(tmp_path, model_set="light")
    photo = (demo / "cast/Admiral/portrait.jpg").read_bytes()
    assert upload(client, "add_photo", photo, name="me.jpg", person="Grase").status_code == 200
    assert upload(client, "add_photo", photo, name="me.jpg", person="../x").status_code == 400
    client.post("/api/name_person", json={"seen": [], "name": "Grace", "was": "Grase"})
    assert [(one["name"], one["photos"]) for one in client.get("/api/people").json()] == [
        ("Grace", 1)
    ]
    assert (
        client.get("/api/photo", params={"name": "Grace"}).headers["content-type"] == "image/jpeg"
    )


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
