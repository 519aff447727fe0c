import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from castline.decide.heads import head_cue
from castline.evidence import Directions, Observations, Source
from castline.group import identify, read_group
from castline.spatial import attention
from castline.spatial.attention import shipped_weights
from castline.spatial.gaze import heading, wrap
from castline.spatial.speakers import group_chances, steady_speakers

SOURCE = Source("film.mp4", "", 10.0, 1280, 720, 25.0, True)


@pytest.fixture
def group(talk, tmp_path):
    return read_group(talk.save(tmp_path / "heads.csv"))


@pytest.mark.parametrize("count", [3, 4, 6, 8])
@pytest.mark.parametrize("without", [("speaking",), ("speaking", "x", "y", "roll", "pitch")])
def test_finds_whom_the_listeners_face(talk_of, tmp_path, count, without):
    talk = talk_of(count)
    assert talk.right(identify(read_group(talk.save(tmp_path / "h.csv", without)))) > 0.85


def test_the_rooms_frame_and_the_order_of_people_do_not_matter(group):
    angles = group.angles[:, ::-1] + np.array([0, 0, 90])
    seats = 100 * group.seats[:, ::-1, ::-1] * [-1, 1] + 7
    moved = group_chances(replace(group, angles=angles, seats=seats))
    np.testing.assert_allclose(moved[:, ::-1], group_chances(group), atol=1e-3)


def test_a_tall_camera_or_a_low_chin_is_not_a_bowed_head(talk, group):
    tilted = replace(group, angles=group.angles + np.outer([-15, 12, 0, -10], [0, 1, 0]))
    assert talk.right(identify(tilted)) > 0.85


@pytest.mark.parametrize("seated", [True, False])
def test_no_look_ahead_is_blind_to_the_future(talk, group, seated):
    sound = Directions(talk.time, heading(talk.seats)[talk.speaker], np.ones(len(talk.time)))
    group = replace(group, seats=group.seats if seated else None, sensors=(sound,))
    angles, degrees = group.angles.copy(), sound.degrees.copy()
    angles[400:] += 40
    degrees[400:] += 100
    changed = replace(group, angles=angles, sensors=(replace(sound, degrees=degrees),))
    first, second = (group_chances(g, look_ahead=False) for g in (group, changed))
    np.testing.assert_allclose(first[:400], second[:400], atol=1e-4)
    assert (steady_speakers(first, False)[:400] == steady_speakers(second, False)[:400]).all()
    assert not np.allclose(first[400:], second[400:], atol=0.1)


def test_a_speaker_whose_head_is_unseen_is_still_found(talk, group):
    angles = group.angles.copy()
    angles[200:, 1] = np.nan
    found = group_chances(replace(group, angles=angles)).argmax(axis=1)
    assert (found[200:][talk.speaker[200:] == 1] == 1).mean() > 0.8


def test_a_long_recording_in_parts_gives_the_same_speakers(group, monkeypatch):
    whole = group_chances(group).argmax(axis=1)
    monkeypatch.setattr(attention, "PAIRS_AT_ONCE", 3000)
    monkeypatch.setattr(attention, "PART_MARGIN_STEPS", 150)
    assert (group_chances(group).argmax(axis=1) == whole).mean() > 0.97


def test_sound_in_bursts_mends_heads_that_say_nothing_for_a_while(talk, group):
    rng, angles = np.random.default_rng(0), group.angles.copy()
    angles[480:, :, 2] = heading(-talk.seats)
    degrees = heading(talk.seats)[talk.speaker] + 77 + rng.normal(0, 5, len(talk.time))
    degrees[np.arange(len(degrees)) % 40 // 10 == 1] = 77
    blind = replace(group, angles=angles)
    heard = replace(blind, sensors=(Directions(talk.time, degrees, np.ones(len(degrees))),))
    assert talk.right(identify(blind)) < 0.75
    assert talk.right(identify(heard)) > 0.9


def test_a_real_meeting(shared):
    """The shipped weights saw this group's looks, so this guards the code and is no score."""
    group = read_group(shared / "data/meetings/ES2008a.heads.csv.gz")
    right = group_chances(group).argmax(axis=1) == group.speaker
    assert right[group.speaker >= 0].mean() > 0.8


def observations(faces, ticks=100):
    """Each face is (first tick, centre, height, yaw)."""
    tick = np.concatenate([first + np.arange(ticks) for first, *_ in faces])
    box = np.repeat([[x - h / 4, 0.3, x + h / 4, 0.3 + h] for _, x, h, _ in faces], ticks, axis=0)
    pose = np.repeat([[yaw, 0.0, 0.0] for *_, yaw in faces], ticks, axis=0)
    return Observations(
        tick, np.repeat(np.arange(len(faces)), ticks), box, pose, 0 * tick, 0 * tick
    )


def test_the_head_cue_favours_the_face_that_others_turn_to():
    faces = [(0, 0.2, 0.16, 50), (0, 0.5, 0.2, 0), (0, 0.8, 0.16, -50), (100, 0.5, 0.2, 30)]
    left, middle, right, alone = head_cue(observations(faces), SOURCE, shipped_weights()).reshape(
        4, -1
    )
    assert middle.min() > 0 > max(left.max(), right.max())
    assert not alone.any()


def test_the_head_cue_follows_a_filmed_meeting(talk_of):
    talk = talk_of(3, turned=60)
    seats = talk.seats + np.array([4, 0])
    size = 0.2 * 8 / 9 / np.tan(np.radians(30)) / seats[:, 0]
    centre = 0.5 - seats[:, 1] / 0.2 * size * 9 / 16
    seen = observations(
        [(0, x, h, 0) for x, h in zip(centre, size, strict=True)], 5 * len(talk.time)
    )
    seen.pose[:, 0] = np.repeat(wrap(talk.yaw - heading(-seats)).T, 5)
    cue = head_cue(seen, SOURCE, shipped_weights()).reshape(3, -1)[:, ::5]
    assert (cue.argmax(axis=0) == talk.speaker).mean() > 0.85


def test_the_head_cue_says_little_of_a_video_call():
    seen = observations([(0, x, 0.2, 0) for x in (0.2, 0.5, 0.8)], 2000)
    seen.pose[:] = np.random.default_rng(0).normal(0, 6, seen.pose.shape)
    assert np.abs(head_cue(seen, SOURCE, shipped_weights())).mean() < 0.1


def test_the_head_cue_is_silent_with_no_faces_or_no_poses():
    two = observations([(0, 0.2, 0.2, np.nan), (0, 0.8, 0.2, np.nan)])
    assert head_cue(two[:0], SOURCE, shipped_weights()).shape == (0,)
    np.testing.assert_allclose(head_cue(two, SOURCE, shipped_weights()), 0, atol=0.02)


def test_the_model_loads_without_onnxruntime():
    code = "import sys, castline.spatial.attention as a; a.shipped_weights(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"onnxruntime", "torch", "sklearn"} & set(loaded)
