"""Finding, skipping and failing, with real analyses of short recordings."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from batch.fragile import Fragile
from typer.testing import CliRunner

import castline
from castline.batch import run, watchdog
from castline.batch.local import run_locally
from castline.batch.videos import find_videos
from castline.cast import enrolment
from castline.cli import app
from castline.store import folder
from castline.store.layout import LINKS


@pytest.fixture
def batch(tmp_path, monkeypatch):
    """Runs a batch in this process, and gives each file's state."""
    monkeypatch.setattr(run, "run_locally", lambda jobs, *_: (one.run(1) for one in jobs))

    def batch(*cast, **options):
        archive = run.analyze_archive(tmp_path, cast or None, model_set="light", **options)
        return [report.state for report in archive.reports]

    return batch


def test_the_command_goes_past_a_bad_file_and_one_rename_names_both(record, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = record(Path("tapes/a [b].WAV"), seconds=12)
    Path("tapes/1970").mkdir()
    shutil.copy(first, "tapes/1970/é.wav")
    Path(os.fsdecode(b"tapes/bad\xe9.mp4")).write_text("No video.")
    command = ["batch", "tapes", "--model-set", "light", "-o", "out"]
    shown = CliRunner().invoke(app, command)
    assert shown.exit_code == 1
    assert shown.stdout.startswith("2 analysed, 0 skipped, 1 failed.\nFailed: tapes/bad")
    assert "out/a [b].WAV.castline" in shown.stdout
    assert not list(Path("tapes").rglob("*.castline"))

    renamed = CliRunner().invoke(app, ["rename", "out/a [b].WAV.castline", "Speaker 1", "Ada"])
    assert "out/1970/é.wav.castline" in renamed.stdout
    assert castline.load("out/1970/é.wav.castline").people[0].name == "Ada"
    assert CliRunner().invoke(app, command).stdout.startswith("0 analysed, 2 skipped, 1 failed.")


def test_only_a_change_of_contents_is_analysed_again(batch, record, tmp_path):
    file, manifest = record(tmp_path / "a.wav"), tmp_path / "a.wav.castline/analysis.json"
    assert batch() == ["analysed"]
    saved = manifest.stat().st_mtime_ns
    os.utime(file, (0, 0))
    assert batch() == ["skipped"]
    assert manifest.stat().st_mtime_ns == saved
    record(file, start=5)
    assert batch() == ["analysed"]
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    assert batch() == ["analysed"]
    assert castline.load(manifest.parent).captions[0].text == "Hello"
    manifest.unlink()
    assert batch() == ["analysed"]


def test_a_changed_cast_or_model_is_analysed_again(batch, record, tmp_path):
    record(tmp_path / "a.wav")
    cast = tmp_path / "cast"
    record(cast / "Ada/voice.wav")
    assert batch(cast) == ["analysed"]
    assert batch(cast) == ["skipped"]
    (cast / "Ada").rename(cast / "Bo")
    assert batch(cast) == ["analysed"]
    assert castline.load(tmp_path / "a.wav.castline").people[0].name == "Bo"
    # An ONNX file with a documentation string added: the same network under another checksum.
    model = run.choose_models(castline.Settings(model_set="light"))["lip sound"].path
    (tmp_path / model.name).write_bytes(model.read_bytes() + b"\x32\x01x")
    assert batch(cast, models=tmp_path) == ["analysed"]


def test_what_was_done_by_hand_stays(batch, record, tmp_path):
    file, words = record(tmp_path / "a.wav"), tmp_path / "own words.srt"
    for subtitles, text in ((words, "Mine"), (tmp_path / "a.srt", "Theirs")):
        subtitles.write_text(f"1\n00:00:01,000 --> 00:00:02,000\n{text}\n")
    analysis = castline.analyze(file, subtitles=words, speakers=1, model_set="light")
    analysis.rename("Speaker 1", "Ada")
    assert batch() == ["skipped"]
    record(tmp_path / "cast/Bo/voice.wav")
    assert batch(tmp_path / "cast") == ["analysed"]
    analysis.refresh()
    assert analysis.inputs.settings.speakers == 1
    assert (analysis.captions[0].text, analysis.turns[0].person.name) == ("Mine", "Ada")


def test_a_useless_cast_stops_the_batch_before_any_video(batch, record, tmp_path):
    record(tmp_path / "a.wav")
    (tmp_path / "cast/Ada").mkdir(parents=True)
    (tmp_path / "cast/Ada/photo.jpg").write_text("No photo.")
    with pytest.raises(castline.InputError, match=r"photo\.jpg"):
        batch(tmp_path / "cast")
    assert not list(tmp_path.glob("*.castline"))


def test_videos_are_found_once_and_not_in_casts_or_analyses(tmp_path):
    names = "a.MP4 a.SRT ._a.MP4 x/b.mkv cast/Ada/c.mp4 .trash/d.mp4 y/.castline.lock y/e.mp4"
    for name in names.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "x/loop").symlink_to(tmp_path)
    found = find_videos(tmp_path, [tmp_path / "cast"], tmp_path)
    assert found == {tmp_path / "a.MP4": tmp_path / "a.SRT", tmp_path / "x/b.mkv": None}


def test_a_dead_or_hung_worker_costs_only_the_video_that_always_stops_it(tmp_path):
    jobs = [
        Fragile(tmp_path / "a", 9, hangs=True),
        Fragile(tmp_path / "b", 1),
        Fragile(tmp_path / "c", 0),
    ]
    reports = {report.video.name: report.state for report in run_locally(jobs, 2, 2)}
    assert reports == {"a": "failed", "b": "analysed", "c": "analysed"}
    assert [one.video.read_text() for one in jobs] == ["..", "..", "."]


def test_only_real_progress_puts_the_watchdog_off(batch, record, tmp_path, monkeypatch):
    wound = []
    monkeypatch.setattr(
        watchdog.faulthandler, "dump_traceback_later", lambda s, **_: wound.append(s)
    )
    with watchdog.watchdog(5) as progress:
        for done in (1, 1, 1, 2):
            progress("Watching", done, 9)
    assert wound == [5, 5, 5]
    record(tmp_path / "a.wav")
    batch(stall=70)
    assert len(wound) > 4
    assert 70 < wound[-1] < 71


def test_a_worker_reads_the_cast_once(batch, record, tmp_path, monkeypatch):
    for name in ("a.wav", "b.wav", "cast/Ada/voice.wav"):
        record(tmp_path / name)
    reads, read = [], enrolment._read
    monkeypatch.setattr(enrolment, "_read", lambda *given: reads.append(1) or read(*given))
    assert batch(tmp_path / "cast") == ["analysed"] * 2
    assert len(reads) == 1
    assert batch() == ["analysed"] * 2
    assert castline.load(tmp_path / "b.wav.castline").people[0].name == "Ada"


def test_a_damaged_analysis_is_made_again_with_its_corrections(batch, record, tmp_path):
    record(tmp_path / "a.wav")
    batch()
    castline.load(analysis := tmp_path / "a.wav.castline").rename("Speaker 1", "Ada")
    for pattern in (
        "analysis.json",
        "evidence-*",
        "cast-*",
        "faces-????????????.npz",
        "batch.json",
    ):
        (file,) = analysis.glob(pattern)
        file.write_bytes(file.read_bytes()[:50])
        assert batch() == ["analysed"]
        assert castline.load(analysis).people[0].name == "Ada"


def test_a_video_that_another_run_holds_is_reported(batch, record, tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "LOCK_SECONDS", 0)
    for name in ("a.wav", "b.wav"):
        record(tmp_path / name)
    other = folder.Folder(tmp_path / "a.wav.castline")
    other.claim()
    with ThreadPoolExecutor(1) as pool, other.lock:
        assert pool.submit(batch).result() == ["failed", "analysed"]


def test_a_newer_batchs_files_are_left_alone(batch, record, tmp_path):
    record(tmp_path / "a.wav")
    batch()
    receipt, newer = tmp_path / "a.wav.castline/batch.json", '{"format": 99}'
    receipt.write_text(newer)
    assert batch() == ["failed"]
    (tmp_path / LINKS).write_text(newer)
    with pytest.raises(castline.InputError, match="newer castline"):
        batch()
    assert receipt.read_text() == (tmp_path / LINKS).read_text() == newer
