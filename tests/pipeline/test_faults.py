"""What goes wrong around an analysis ends in a right result or a clear message.

These use the demo video and the models. tests/store does without both.
"""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import castline
from castline.store.folder import Folder


@pytest.fixture
def video(demo, tmp_path):
    """A copy of the demo, with its analysis beside it."""
    shutil.copytree(demo / "demo.mp4.castline", tmp_path / "demo.mp4.castline")
    video = shutil.copy(demo / "demo.mp4", tmp_path / "demo.mp4")
    analyze(video, demo / "cast")
    return video


def analyze(video, cast=None):
    return castline.analyze(video, cast, model_set="light")


def folder_of(video):
    return video.with_name(f"{video.name}.castline")


def names(analysis):
    return [person.name for person in analysis.people]


def test_a_full_disk_leaves_the_earlier_result(video, monkeypatch):
    def full(path, **arrays):
        path.write_bytes(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savez", full)
    with pytest.raises(OSError, match="No space"):
        analyze(video)
    assert "Astronaut" in names(castline.load(folder_of(video)))
    assert not list(folder_of(video).glob(".partial*"))


def test_two_runs_on_one_video_leave_one_whole_result(video, demo):
    with ThreadPoolExecutor(2) as pool:
        results = [names(one) for one in pool.map(analyze, [video] * 2, [None, demo / "cast"])]
    assert names(castline.load(folder_of(video))) in results
    assert len(list(folder_of(video).glob("faces-*.npz"))) == 1


@pytest.mark.parametrize("pattern", ["analysis.json", "faces-*.npz"])
def test_a_damaged_analysis_says_so_and_is_rebuilt_with_its_corrections(video, demo, pattern):
    castline.load(folder_of(video)).rename("Speaker 1", "Narrator")
    (file,) = folder_of(video).glob(pattern)
    file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(castline.InputError, match="damaged"):
        castline.load(folder_of(video))
    assert names(analyze(video, demo / "cast")) == ["Narrator", "Astronaut", "Admiral"]


def test_an_analysis_from_a_newer_castline_is_left_alone(video):
    manifest = folder_of(video) / "analysis.json"
    manifest.write_text(text := json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(castline.InputError, match="newer castline"):
        analyze(video)
    assert manifest.read_text() == text


def test_a_video_is_found_when_moved_with_its_analysis_and_not_when_changed(video, tmp_path):
    (moved := tmp_path / "moved").mkdir()
    for path in (video, folder_of(video)):
        path.rename(moved / path.name)
    analysis = castline.load(folder_of(moved / video.name))
    assert analysis.video() == moved / video.name
    analysis.video().write_bytes(b"another")
    with pytest.raises(castline.InputError, match="moved or changed"):
        analysis.render(tmp_path / "out.mp4")


def test_no_output_overwrites_the_video_by_any_name(video, tmp_path, monkeypatch):
    monkeypatch.chdir(folder_of(video))
    (tmp_path / "soft.mp4").symlink_to(video)
    (tmp_path / "hard.srt").hardlink_to(video)
    (tmp_path / "again").symlink_to(tmp_path)
    analysis = castline.load(".")
    for name in (video, "../demo.mp4", "../soft.mp4", "../hard.srt", "../again/demo.mp4"):
        for write in (analysis.render, analysis.export):
            with pytest.raises(castline.InputError, match="overwrite an input"):
                write(name)


def test_no_output_overwrites_what_was_given_even_after_a_move(video, demo, tmp_path_factory):
    here = video.parent
    shutil.copy(demo / "demo.srt", here)
    (here / "cast/Ada").mkdir(parents=True)
    shutil.copy(next((demo / "cast").glob("*/*")), here / "cast/Ada")
    (here / "cast/Ada/clip.mp4").touch()
    (here / "log.csv").write_text("time,degrees\n1,10\n2,20\n")
    given = {"subtitles": here / "demo.srt", "directions": here / "log.csv"}
    castline.analyze(video, here / "cast", model_set="light", **given)
    for place in (here, shutil.copytree(here, tmp_path_factory.mktemp("moved") / "all")):
        analysis = castline.load(folder_of(place / video.name))
        for name in ("demo.srt", "log.csv", "cast/Ada/clip.mp4"):
            with pytest.raises(castline.InputError, match="overwrite an input"):
                analysis.writable(place / name)
        assert analysis.export(place / "new.srt") == analysis.export(place / "new.srt")


def test_a_second_run_says_that_it_waits(video, caplog):
    with ThreadPoolExecutor(1) as pool, Folder(folder_of(video)).lock:
        second = pool.submit(analyze, video)
        while "Waiting for another castline" not in caplog.text:
            assert not second.done()
            time.sleep(0.01)
    assert second.result().turns


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_render_that_is_stopped_leaves_the_earlier_file(video, tmp_path, stop):
    (out := tmp_path / "out.mp4").write_text("Earlier")
    command = [sys.executable, "-m", "castline", "render", folder_of(video), out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not any(file.stat().st_size for file in tmp_path.glob(".partial*")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.communicate()[1]
    assert out.read_text() == "Earlier"
    assert len([*tmp_path.glob(".partial*")]) == (stop == "SIGKILL")
