"""No output destroys a file that castline did not write, and only its own files are deleted."""

import os
import shutil
import stat

import made_up
import numpy as np
import pytest
import staged
from made_up import Line

import castline
from castline.batch.profiles import speakers_of
from castline.batch.videos import find_videos
from castline.store.folder import Folder
from castline.store.layout import LOCK
from castline.store.outputs import note_source, output


@pytest.fixture
def analysis(tmp_path):
    evidence = made_up.evidence([Line(name, (name,)) for name in ["Ada", "Bo"] * 3])
    return made_up.analysis(tmp_path / "a.mp4.castline", evidence, made_up.cast(["Ada"]))


def test_a_users_file_is_kept_under_a_backup_name_and_castlines_own_is_replaced(
    analysis, tmp_path, caplog
):
    (file := tmp_path / "a.rttm").write_text("Mine")
    analysis.export(file)
    assert "a.backup-1.rttm" in caplog.text
    analysis.rename("Ada", "Eve")
    analysis.export(file)
    assert "Eve" in file.read_text()
    file.write_text(edited := file.read_text().replace("Eve", "Eva"))
    analysis.export(file)
    backups = sorted(tmp_path.glob("*backup*"))
    assert [backup.read_text() for backup in backups] == ["Mine", edited]


def test_a_failed_output_leaves_the_users_file_where_it_was(tmp_path):
    (file := tmp_path / "a.txt").write_text("Mine")
    with pytest.raises(ZeroDivisionError), output(file):
        _ = 1 / 0
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.txt", "Mine")]


@pytest.mark.parametrize("analysed", ["beside it", "elsewhere"])
def test_no_video_is_written_over_another_analysiss_source(demo, tmp_path, analysed):
    video = staged.film(tmp_path / "other.mp4", [0])
    Folder(f"{video}.castline").claim() if analysed == "beside it" else note_source(video)
    before, analysis = video.read_bytes(), castline.load(demo / "demo.mp4.castline")
    moments = castline.find(analysis.path, speaker=analysis.people[0].name)
    for write in (analysis.render, lambda file: castline.cut_reel(moments, file)):
        with pytest.raises(castline.InputError, match="overwrite an input"):
            write(video)
    assert video.read_bytes() == before


def test_a_batch_does_not_take_an_export_for_the_videos_words(analysis, tmp_path, monkeypatch):
    (video := tmp_path / "a.mp4").touch()
    analysis.export(tmp_path / "a.srt")
    # The analysis knows its exports on another machine too.
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".another-user"))
    assert find_videos(tmp_path, [], tmp_path) == {video: None}
    (tmp_path / "a.vtt").write_text("WEBVTT")
    assert find_videos(tmp_path, [], tmp_path) == {video: tmp_path / "a.vtt"}


LIKE_NAMES = ["run-202401011200.npz", "faces-train.npz", "evidence-202401011200.npz"]


def test_a_folder_of_other_array_files_is_no_analysis(tmp_path):
    for name in LIKE_NAMES:
        np.savez(tmp_path / name, x=[1])
    with pytest.raises(castline.InputError, match="is not an analysis"):
        Folder(tmp_path).claim()


def test_a_users_files_inside_an_analysis_are_never_deleted(analysis):
    for name in LIKE_NAMES:
        np.savez(analysis.path / name, x=[1])
    made_up.analysis(analysis.path, analysis.evidence).rename("Speaker 1", "Cy")
    assert all((analysis.path / name).exists() for name in LIKE_NAMES)


def test_a_first_run_that_was_stopped_is_an_analysis_with_no_lock_file(tmp_path):
    folder = Folder(tmp_path / "a.castline")
    folder.claim()
    (folder.path / "words.json").write_text("{")
    (folder.path / LOCK).unlink(missing_ok=True)
    folder.claim()
    assert (folder.path / "words.json").exists()


def test_a_correction_keeps_the_work_of_a_stopped_run(analysis):
    (spans := analysis.folder.chunks("evidence-111111111111.npz")).mkdir()
    whole = shutil.copy(
        analysis.path / analysis.inputs.evidence, analysis.path / "evidence-222222222222.npz"
    )
    analysis.rename("Ada", "Eve")
    assert spans.exists() and whole.exists()
    made_up.analysis(analysis.path, analysis.evidence)
    assert not spans.exists() and not whole.exists()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_exactly_the_files_with_embeddings_are_private(analysis, kept):
    earlier = castline.load(kept)
    earlier.rename("Bo", "Cy")
    for folder in (analysis.path, kept):
        speakers_of(folder)
        for file in folder.glob("*.npz"):
            has_embeddings = any(
                "embedding" in k or "print" in k or "voice" in k for k in np.load(file)
            )
            assert has_embeddings == (not file.name.startswith("faces-"))
            assert has_embeddings == (stat.S_IMODE(file.stat().st_mode) == 0o600)


def test_a_name_that_looks_like_a_formula_comes_back_from_castlines_own_table(analysis, tmp_path):
    analysis.rename("Ada", "=Ada")
    assert castline.evaluate(analysis, analysis.export(tmp_path / "turns.csv")).naming == 100
