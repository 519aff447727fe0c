"""Exports read the video no more than they must, and link to it from where they will be kept."""

import shutil

import pympi
import pytest
import staged

import castline
from castline.export.formats import FORMATS
from castline.media import container

TALK = staged.result([(0, 1, "Ada")], [(0, 1, "Ada", staged.LEFT)], [(0, 1, "Ada", "Hi.")])


@pytest.fixture
def analysis(tmp_path):
    video = staged.film(tmp_path / "a.mp4", [90] * 2, (32, 32))
    return castline.load(staged.save(staged.filmed(TALK, video), f"{video}.castline").path)


def test_only_the_page_with_pictures_hashes_the_video_and_only_once(
    analysis, tmp_path, monkeypatch
):
    hashed, fingerprint = [], container.fingerprint
    monkeypatch.setattr(
        container, "fingerprint", lambda path: hashed.append(path) or fingerprint(path)
    )
    for kind in FORMATS:
        hashed.clear()
        analysis.export(tmp_path / f"out{kind.ending}")
        assert len(hashed) == (kind.ending == ".html"), kind.ending


def test_a_changed_video_gives_no_pictures(analysis, tmp_path, caplog):
    staged.film(tmp_path / "a.mp4", [200] * 2, (32, 32))
    assert "<img" not in analysis.export(tmp_path / "a.html").read_text("utf-8")
    assert "no pictures" in caplog.text


def link(path):
    return pympi.Eaf(str(path)).media_descriptors[0]["RELATIVE_MEDIA_URL"]


def test_elans_link_starts_where_the_file_will_be_kept(analysis, tmp_path):
    (tmp_path / "scratch").mkdir()
    assert link(analysis.export(tmp_path / "scratch/a.eaf")) == "./../a.mp4"
    assert link(analysis.export(tmp_path / "scratch/b.eaf", beside=tmp_path)) == "./a.mp4"


def test_a_link_follows_a_video_that_moved_with_its_analysis(analysis, tmp_path):
    (tmp_path / "new").mkdir()
    for name in ("a.mp4", "a.mp4.castline"):
        shutil.move(tmp_path / name, tmp_path / "new")
    staged.film(tmp_path / "a.mp4", [200], (32, 32))
    moved = castline.load(tmp_path / "new/a.mp4.castline")
    assert link(moved.export(tmp_path / "a.eaf")) == "./new/a.mp4"
