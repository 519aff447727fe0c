"""Kills, full disks, damage and read-only folders, at every step of everything that writes."""

import errno
import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import made_up
import numpy as np
import pytest

import castline
from castline.cast.folder import add_samples, cast_files
from castline.store.atomic import write_text
from castline.store.folder import Folder
from castline.store.layout import is_stored
from castline.store.outputs import check_output

PEOPLE = ["Ada", "Bo", "Speaker 2", "Dée"]


def people(folder):
    return [person.name for person in castline.load(folder).people]


def decide_again(folder):
    """What `analyze` does once it has evidence."""
    earlier = castline.load(folder)
    made_up.analysis(folder, earlier.evidence, earlier.cast)


@pytest.fixture
def killed(tmp_path, monkeypatch):
    """Does a job, and gives copies of the folder as a kill at each of its steps would leave it."""

    def killed(folder, job):
        copies = []

        def copying(step):
            def first_copy(*arguments, **options):
                copies.append(shutil.copytree(folder, tmp_path / f"killed/{len(copies)}/analysis"))
                return step(*arguments, **options)

            return first_copy

        with monkeypatch.context() as patch:
            for name in ("fsync", "replace", "rename", "unlink"):
                patch.setattr(os, name, copying(getattr(os, name)))
            job(folder)
        assert len(copies) > 1
        return copies

    return killed


@pytest.mark.parametrize(
    ("job", "after"),
    [
        (lambda folder: castline.load(folder).rename("Bo", "Cy"), ["Ada", "Cy", *PEOPLE[2:]]),
        (lambda folder: castline.load(folder).merge("Speaker 2", "Bo"), ["Ada", "Bo", "Dée"]),
        (decide_again, PEOPLE),
    ],
)
def test_a_kill_leaves_the_old_result_or_the_new(kept, killed, job, after):
    for copy in killed(kept, job):
        assert people(copy) in (PEOPLE, after)
        castline.load(copy).rename("Ada", "Eve")
        assert people(copy)[0] == "Eve"
        assert [len([*copy.glob(kind)]) for kind in ("cast-*", "faces-*", ".partial*")] == [1, 1, 0]
    assert people(kept) == after


def test_forgetting_again_after_a_kill_leaves_nothing(kept, killed, tmp_path):
    (cast := tmp_path / "cast").mkdir()
    for copy in killed(kept, lambda folder: castline.forget_person("Ada", cast, [folder])):
        (cast / "Ada").mkdir()
        castline.forget_person("Ada", cast, [copy])
        assert people(copy) == people(kept)
        stored = b"".join(file.read_bytes() for file in copy.iterdir())
        assert b"Ada" not in stored
        assert "Ada".encode("utf-32-le") not in stored
        printed = castline.load(copy).evidence.tracks.embedding.any(axis=1)
        assert printed.tolist() == [False, True, True] * 2


def test_forgetting_goes_past_a_damaged_analysis_and_names_it(kept, tmp_path):
    damaged = shutil.copytree(kept, kept.with_name("a-first"))
    (damaged / "analysis.json").write_text("{")
    castline.load(kept).export(kept.with_name("analysis.json"))
    with pytest.raises(castline.InputError, match="a-first may still know Bo"):
        castline.forget_person("Bo", tmp_path, [kept.parent])
    assert "Bo" not in people(kept)


def test_a_kill_leaves_no_part_of_a_sample_in_a_cast(killed, tmp_path):
    (cast := tmp_path / "cast/Ada").mkdir(parents=True)
    (cast / "a.jpg").write_text("Old")
    (tmp_path / "a.jpg").write_text("New")
    for copy in killed(cast.parent, lambda cast: add_samples(cast, "Ada", [tmp_path / "a.jpg"])):
        add_samples(copy, "Ada", [tmp_path / "a.jpg"])
        assert sorted(file.read_text() for file in cast_files([copy])["Ada"]) == ["New", "Old"]


def test_what_a_killed_run_left_goes_when_the_file_is_next_written(killed, tmp_path):
    (out := tmp_path / "out").mkdir()
    first = killed(out, lambda folder: write_text(folder / "a.txt", "A"))[0]
    (left,) = first.iterdir()
    write_text(first / "a.txt", "It may be a running writer's")
    assert left.exists()
    os.utime(left, (0, 0))
    write_text(first / "a.txt", "B")
    assert [file.name for file in first.iterdir()] == ["a.txt"]


@pytest.mark.parametrize("writes", [1, 2])
def test_a_correction_that_reached_the_log_holds_on_a_full_disk(kept, monkeypatch, caplog, writes):
    made, fsync = count(), os.fsync

    def filling(file):
        if next(made) >= writes:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(file)

    monkeypatch.setattr(os, "fsync", filling)
    before = {*kept.iterdir()}
    castline.load(kept).rename("Bo", "Cy")
    assert "corrections are kept" in caplog.text
    assert people(kept)[1] == "Cy"
    assert {*kept.iterdir()} == before
    with pytest.raises(OSError, match=r"No space.*out\.srt"):
        castline.load(kept).export(kept.parent / "out.srt")


@pytest.mark.parametrize("left", [None, 0, 0.5, 0.98])
@pytest.mark.parametrize(
    "pattern", ["analysis.json", "words.json", "evidence-*", "cast-*", "faces-[0-9a-f]*"]
)
def test_a_file_that_is_gone_or_cut_short_is_named(kept, pattern, left):
    (file,) = kept.glob(pattern)
    (log,) = kept.glob("corrections-*")
    whole, corrections = file.read_bytes(), log.read_bytes()
    file.unlink()
    if left is not None:
        file.write_bytes(whole[: int(len(whole) * left)])
    with pytest.raises(
        castline.InputError, match=f"({file.name}|not a finished).*castline analyze"
    ):
        castline.load(kept).redo()
    assert log.read_bytes() == corrections


@pytest.mark.parametrize("left", [0, 0.01, 0.5, 0.999])
def test_a_log_that_is_cut_short_does_not_cost_the_corrected_result(kept, left):
    (log,) = kept.glob("corrections-*")
    analysis = castline.load(kept)
    evidence, cast = analysis.evidence, analysis.cast
    os.truncate(log, int(log.stat().st_size * left))
    with pytest.raises(castline.InputError, match="of its 9 entries"):
        castline.load(kept)
    with pytest.raises(castline.InputError, match="of its 9 entries"):
        made_up.analysis(kept, evidence, cast)
    assert [person.name for person in analysis.folder.load_result()[0].people] == PEOPLE


def test_a_deleted_log_is_noticed(kept, caplog):
    next(kept.glob("corrections-*")).unlink()
    assert people(kept) == ["Ada", "Speaker 1", "Speaker 2"]
    assert "0 of its 9 entries" in caplog.text


def test_a_changed_byte_is_harmless_or_named(kept):
    (file,) = kept.glob("cast-*")
    whole, folder = file.read_bytes(), Folder(kept)
    embeddings = folder.load_cast(file.name)[0].faces.embedding
    for place in range(0, len(whole), 13):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 0x21]) + whole[place + 1 :])
        try:
            assert np.array_equal(folder.load_cast(file.name)[0].faces.embedding, embeddings)
        except castline.InputError as error:
            assert "damaged" in str(error)


def test_anothers_file_with_the_manifests_name_is_no_analysis(tmp_path):
    (tmp_path / "analysis.json").write_text("Mine")
    with pytest.raises(castline.InputError, match="is not an analysis"):
        Folder(tmp_path).claim()
    assert not is_stored(tmp_path / "analysis.json")
    assert (tmp_path / "analysis.json").read_text() == "Mine"


def test_no_output_lands_on_any_analysiss_file_or_on_a_device(kept, tmp_path):
    other = shutil.copytree(kept, tmp_path / "other")
    (other / "words.json").unlink()
    (tmp_path / "link").symlink_to(other)
    for name in ("archive/analysis/analysis.json", "other/words.json", "link/Analysis.JSON"):
        with pytest.raises(castline.InputError, match="overwrite an input"):
            castline.load(kept).export(tmp_path / name)
    assert castline.load(kept).export(kept / "turns.json").is_file()
    with pytest.raises(castline.InputError, match="device"):
        check_output(Path(os.devnull), [])


READER = """
import castline, sys
from castline.store.folder import Folder
folder, out = sys.argv[1:]
analysis = castline.load(folder)
print(analysis.export(out).read_text())
print(len(castline.find(folder + "/..", "goodbye")), "found")
for write in (lambda: analysis.rename("Ada", "Eve"), Folder(folder + "2").claim):
    try:
        write()
    except castline.InputError as error:
        print(error)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_read_only_archive_can_be_read_with_corrections_that_only_the_log_holds(kept, tmp_path):
    powerless = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.geteuid() == 0)
    if powerless and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to be bound by permissions")
    analysis = castline.load(kept)
    analysis.autosave = False
    analysis.rename("Bo", "Cy")
    subprocess.run(["chmod", "-R", "a-w", kept.parent], check=True)
    command = [*powerless, sys.executable, "-c", READER, kept, tmp_path / "out.txt"]
    shown = subprocess.run(command, capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", kept.parent], check=True)
    assert "Cy" in shown.stdout, shown.stderr
    assert "1 found" in shown.stdout
    assert shown.stdout.count("cannot be written to") == 2
