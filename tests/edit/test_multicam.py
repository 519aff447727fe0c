import csv
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import opentimelineio as otio
import pytest
import studio
from studio import LEFT, RIGHT, talk
from typer.testing import CliRunner

import castline
from castline.cli import app
from castline.errors import InputError
from castline.media.align import clock_on
from castline.media.pictures import read_pictures
from castline.media.sound import load_sound

SECONDS, RATE = 24, 25
TURNS = [(0, 7, "Ada"), (4, 4.5, "Bo"), (7.5, 17, "Bo"), (13, 24, "Ada")]
# When each camera starts, whom it sees, and its red.
CAMERAS = {"ada": (0, ["Ada"], 40), "bo": (2.4, ["Bo"], 120), "wide": (1.2, ["Ada", "Bo"], 200)}
SOUND = studio.bursts(SECONDS)


@pytest.fixture(scope="module")
def cameras(tmp_path_factory):
    """Each picture's green tells the time, in a cycle of ten frames."""
    folder, analyses = tmp_path_factory.mktemp("multicam"), []
    for name, (start, people, red) in CAMERAS.items():
        frames = range(round(start * RATE), SECONDS * RATE)
        pictures = [np.full((18, 32, 3), (red, 30 + n % 10 * 20, 90), np.uint8) for n in frames]
        video = studio.film(folder / f"{name}.mp4", pictures, RATE, [SOUND[round(start * 16000) :]])
        turns = [(max(a - start, 0), b - start, who) for a, b, who in TURNS]
        seen = [
            (0, SECONDS - start, who, box) for who, box in zip(people, (LEFT, RIGHT), strict=False)
        ]
        analyses.append(studio.analysis(talk(turns, seen), video).path)
    return analyses


def test_the_cut_shows_the_speaker_and_the_wide_shot_for_crosstalk(cameras, tmp_path):
    ran = CliRunner().invoke(app, ["multicam", *map(str, cameras), "-o", str(tmp_path / "cut.csv")])
    assert ran.stdout.splitlines()[3].split() == [
        "wide.mp4",
        "1.20",
        "s",
        "1",
        "0:04",
        "Ada,",
        "Bo",
    ]
    rows = list(csv.DictReader((tmp_path / "cut.csv").open()))
    assert [row["camera"] for row in rows] == ["ada.mp4", "bo.mp4", "wide.mp4", "ada.mp4"]
    assert [float(row["start"]) for row in rows] == pytest.approx([0, 7.35, 13, 17], abs=0.1)
    assert float(rows[1]["start"]) - float(rows[1]["camera_start"]) == pytest.approx(2.4)


def test_the_video_is_in_step_to_the_frame_whichever_camera_gives_the_sound(cameras, tmp_path):
    castline.multicam([cameras[1], cameras[2], cameras[0]], out := tmp_path / "cut.mp4")
    colours = np.array([picture.rgb[9, 16] for picture in read_pictures(out)], int)
    assert np.rint((colours[:, 1] - 30) / 20).tolist() == [n % 10 for n in range(SECONDS * RATE)]
    assert colours[[50, 250, 375, 500], 0] == pytest.approx([40, 120, 200, 40], abs=8)
    heard = load_sound(out)
    for second in (0, 10, 22):
        part = slice(second * 16000, (second + 1) * 16000)
        assert np.corrcoef(heard[part], SOUND[part])[0, 1] > 0.7


def test_no_shot_is_shorter_than_asked(cameras):
    shots = castline.multicam(cameras, min_shot=7, offsets=[0, 2.4, 1.2]).timeline.shots
    assert len(shots) > 1 and min(shot.end - shot.start for shot in shots) >= 7


def test_editors_get_each_camera_over_one_sound(cameras, tmp_path):
    cut = castline.multicam(cameras)
    read = otio.adapters.read_from_file(str(cut.write(tmp_path / "cut.xml")), "fcp_xml")
    pictures, sounds = ([clip.media_reference.name for clip in track] for track in read.tracks)
    assert pictures == ["ada.mp4", "bo.mp4", "wide.mp4", "ada.mp4"] and set(sounds) == {"ada.mp4"}
    first, second, *_ = ElementTree.parse(cut.write(tmp_path / "cut.fcpxml")).find(".//spine")
    sound = second.find("asset-clip")
    assert (second.get("srcEnable"), sound.get("srcEnable")) == ("video", "audio")
    assert (sound.get("ref"), sound.get("start")) == (first.get("ref"), second.get("offset"))


def test_a_camera_that_mistakes_a_voice_for_a_while_is_outvoted(cameras, tmp_path):
    turns = [(0, 2, "Ada"), (2, 4.6, "Bo"), (5.1, 14.6, "Bo"), (10.6, 21.6, "Ada")]
    wrong = castline.load(cameras[1])
    made = replace(talk(turns, [(0, 21.6, "Bo", LEFT)]), source=wrong.result.source)
    folder = studio.staged.save(made, tmp_path / "bo").path
    first = castline.multicam([cameras[0], folder, cameras[2]]).timeline.shots[0]
    assert first.name == "Ada" and first.end > 7


def test_clocks_that_drift_apart_are_followed():
    rng, count = np.random.default_rng(0), 100 * 1800
    reference = rng.normal(size=(count, 5))
    other = reference[np.rint(500 + np.arange(count - 900) * (1 + 1e-4)).astype(int)]
    start, drift = clock_on(reference, other)
    assert start == pytest.approx(5, abs=0.02) and drift == pytest.approx(1e-4, abs=1e-5)


def test_mistakes_are_refused_with_their_cure(cameras, tmp_path):
    video = studio.film(
        tmp_path / "other.mp4", [studio.room((32, 18))] * 20, 1, [studio.bursts(20, 7)]
    )
    other = studio.analysis(talk([(0, 20, "Ada")]), video).path
    for inputs, options, cure in [
        ([cameras[0], other], {}, "share no sound"),
        ([cameras[0], cameras[0]], {}, "two different videos"),
        (cameras, {"offsets": [0, 1]}, "one --offset in seconds for each"),
        (cameras, {"offsets": [0, 1, 1e9]}, "No camera runs"),
        (cameras, {"min_shot": 0}, "Give 0.5 to 60"),
        (cameras, {"file": tmp_path / "cut.gif"}, "End it in"),
        (cameras, {"file": cameras[0].with_suffix("")}, "overwrite an input"),
    ]:
        with pytest.raises(InputError, match=cure):
            castline.multicam(inputs, **options)
