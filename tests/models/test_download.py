import errno
import hashlib
import os
import threading
import time
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub.constants
import pytest
from typer.testing import CliRunner

import castline
from castline.cli import app
from castline.errors import ModelError
from castline.models import catalog, choose, download
from castline.models.prepared import prepared
from castline.progress import silent
from castline.settings import Settings
from castline.words import whisper_files

CONTENT = b"weights"
MODEL = catalog.Model(
    "Big", catalog.Hub("a/b", "big.onnx", "pinned"), "MIT", hashlib.sha256(CONTENT).hexdigest()
)


class Hub(BaseHTTPRequestHandler):
    """Gives the server's `next` answers in order, and then each revision's own.

    An answer is a file's bytes, an HTTP status, "cut" for half a file, or "hang".
    """

    def do_GET(self):
        hub, revision = self.server, self.path.split("/")[3]
        hub.requests.append(revision)
        answer = hub.next.pop(0) if hub.next else hub.revisions.get(revision, 404)
        if answer == "hang":
            hub.stopped.wait()
        elif isinstance(answer, int):
            self.send_error(answer)
        else:
            start = int(self.headers.get("Range", "0").removeprefix("bytes=").rstrip("-"))
            body = (CONTENT if answer == "cut" else answer)[start:]
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            hub.sent += self.wfile.write(body[:3] if answer == "cut" else body)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty cache, and a hub on loopback."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.next, server.revisions = [], [], {"pinned": CONTENT}
    server.sent, server.stopped = 0, threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    template = server.url + "/{repo_id}/{revision}/{filename}"
    monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(download, "RETRY_WAITS", (0, 0, 0))
    monkeypatch.setenv("CASTLINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setitem(catalog.ROLES, "face embedding", (MODEL, catalog.LIGHT_FACE))
    yield server
    server.stopped.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def index(tmp_path, monkeypatch):
    """The only package index that pip sees: an empty folder."""
    (tmp_path / "index").mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    download._wheel_folder.cache_clear()
    return tmp_path / "index"


def chosen(**settings):
    return choose.choose_models(Settings(**settings), roles=["face embedding"])["face embedding"]


def test_a_model_is_downloaded_once_and_again_if_damaged(hub):
    assert chosen().path.read_bytes() == chosen().path.read_bytes() == CONTENT
    assert hub.requests == ["pinned"]
    chosen().path.write_bytes(b"wei")
    assert chosen().path.read_bytes() == CONTENT


@pytest.mark.parametrize(
    "revisions", [{"pinned": CONTENT, "main": b"exported anew"}, {"main": CONTENT}]
)
def test_the_known_file_is_found_on_either_revision(hub, revisions):
    hub.revisions = revisions
    assert chosen().path.read_bytes() == CONTENT


def test_another_file_on_the_main_branch_is_refused(hub):
    hub.revisions = {"main": b"other"}
    with pytest.raises(ModelError, match=r"Big could not be had .*HTTP 404.*checksum.*--models"):
        chosen(model_set="preferred")
    assert not download.local_path(MODEL).exists()


@pytest.mark.parametrize("answers", [[429], [503, 502, 429], ["cut"], ["cut", 503]])
def test_a_passing_failure_is_retried_and_no_byte_comes_twice(hub, answers):
    hub.next = list(answers)
    assert chosen().path.read_bytes() == CONTENT
    assert hub.sent == len(CONTENT)


@pytest.mark.parametrize(("answer", "cause"), [(429, "HTTP 429"), (b"other", "wrong checksum")])
def test_the_light_model_stands_in_until_the_hub_serves_the_preferred(hub, caplog, answer, cause):
    hub.revisions = {"pinned": answer, "main": answer}
    assert chosen().model == catalog.LIGHT_FACE
    assert cause in caplog.text
    hub.requests.clear()
    assert chosen().model == catalog.LIGHT_FACE
    assert hub.requests == ["pinned", "main"]
    hub.revisions["pinned"] = CONTENT
    assert chosen().model == chosen().model == MODEL
    assert caplog.text.count("`castline analyze`") == 1


def test_a_batch_keeps_the_models_that_it_began_with(hub):
    with choose.keeping_to([chosen(model_set="light").sha256]):
        assert chosen().model == catalog.LIGHT_FACE
    assert not hub.requests
    with choose.keeping_to([MODEL.sha256]):
        assert chosen().model == MODEL


def test_a_hub_that_hangs_is_left_alone_for_an_hour(hub, monkeypatch, caplog):
    other = replace(MODEL, name="Other", sha256="0" * 64)
    monkeypatch.setitem(catalog.ROLES, "second", (other, catalog.LIGHT_FACE))
    monkeypatch.setattr(download, "QUICK_TIMEOUT_SECONDS", 0.2)
    monkeypatch.setattr(choose, "SLOW_SECONDS", 0.1)
    hub.revisions = {}
    choose.choose_models(Settings(), roles=["face embedding", "second"])
    hub.revisions, hub.requests = {"pinned": "hang"}, []
    for _ in range(3):
        choose.choose_models(Settings(), roles=["face embedding", "second"])
    assert hub.requests == ["pinned"]
    assert "timed out" in caplog.text
    hub.revisions = {"pinned": CONTENT}
    for note in download.cache_folder().rglob("*unreachable"):
        os.utime(note, (time.time() - 1,) * 2)
    assert chosen().model == MODEL


def test_the_command_shows_the_cause(hub, monkeypatch):
    monkeypatch.setattr(catalog, "ROLES", {"face embedding": (MODEL, catalog.LIGHT_FACE)})
    hub.revisions = {"pinned": 403, "main": 403}
    assert "(HTTP 403)" in CliRunner().invoke(app, ["models"]).stdout
    hub.revisions = {"main": CONTENT}
    assert "unreachable" not in CliRunner().invoke(app, ["models"]).stdout


def test_a_model_folder_comes_first(hub, tmp_path):
    (tmp_path / "big.onnx").write_bytes(b"mine")
    assert chosen(models=tmp_path).path.read_bytes() == b"mine"
    assert not hub.requests


def test_whisper_is_pinned_and_hashed(hub):
    pinned = whisper_files.SIZES["tiny"]["revision"]
    hub.revisions = {pinned: b"{}", "main": b"{}"}
    with pytest.raises(ModelError, match=r"Whisper tiny .*wrong checksum.*--whisper"):
        whisper_files.whisper_folder("tiny", silent)
    assert hub.requests == [pinned, "main"]
    assert not list(download.cache_folder().iterdir())
    for size in whisper_files.SIZES.values():
        assert [len(size[key]) for key in ("revision", *whisper_files.FILES)] == [40] + [64] * 5


def test_a_file_is_taken_from_a_wheel_on_the_users_index(hub, index):
    with zipfile.ZipFile(index / "maker-1-py3-none-any.whl", "w") as archive:
        archive.writestr("maker/big.bin", CONTENT)
        archive.writestr(
            "maker-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: maker\nVersion: 1"
        )
        archive.writestr("maker-1.dist-info/WHEEL", "Wheel-Version: 1.0")
    model = replace(MODEL, source=catalog.Wheel("maker<=2", "maker/big.bin"))
    assert download.fetch(model).read_bytes() == CONTENT


def test_a_lost_wheel_gives_way_to_the_makers_site(hub, index):
    source = catalog.Wheel("maker==1", "maker/big.bin", f"{hub.url}/a/b/pinned/big.bin")
    assert download.fetch(replace(MODEL, source=source)).read_bytes() == CONTENT


@pytest.mark.parametrize("model_set", ["light", "preferred"])
def test_speakers_are_named_with_nothing_of_mediapipes(
    shared, demo, tmp_path, monkeypatch, caplog, model_set
):
    def gone(model, *_, **__):
        if "mediapipe" in str(model.source):
            raise ModelError(f"{model.name} could not be had.")
        return download.fetch(model)

    monkeypatch.setattr(choose, "obtain", gone)
    analysis = castline.analyze(
        demo / "demo.mp4",
        demo / "cast",
        output=tmp_path / "analysis",
        models=shared / "models",
        model_set=model_set,
    )
    assert {person.name for person in analysis.people if person.named} == {"Admiral", "Astronaut"}
    assert "Head angles will be rough" in caplog.text


def test_the_lip_network_is_under_two_megabytes():
    halves = (catalog.LIP_MOTION, catalog.LIP_SOUND)
    assert sum(download.local_path(half).stat().st_size for half in halves) < 2_000_000


def test_a_damaged_graph_is_built_again(hub, tmp_path):
    (tmp_path / "model").write_bytes(CONTENT)
    assert prepared(tmp_path / "model", lambda path: b"first") == b"first"
    assert prepared(tmp_path / "model", lambda path: b"second") == b"first"
    (kept,) = (tmp_path / "cache").glob("*/graph-*")
    kept.write_bytes(kept.read_bytes()[:-1])
    assert prepared(tmp_path / "model", lambda path: b"third") == b"third"


def failing(number):
    def fail(*_):
        raise OSError(number, "no")

    return fail


def test_a_read_only_cache_serves_the_light_model(hub, monkeypatch):
    monkeypatch.setattr(download, "replacing", failing(errno.EROFS))
    assert chosen().model == catalog.LIGHT_FACE


def test_a_full_disk_is_not_taken_for_a_hub_out_of_reach(hub, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr("os.fsync", failing(errno.ENOSPC))
        chosen()
    assert chosen().model == MODEL
