from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
import staged
import studio
from studio import BLUE, LEFT, RED, RIGHT, film, room, shots, talk, where

from castline.edit.follow.regions import face_regions, is_slide, picture_region
from castline.edit.switching import best_shots
from castline.media.pictures import read_pictures


def holds(crop, box):
    return np.all(np.array(crop[:2]) <= box[:2]) and np.all(np.array(crop[2:]) >= box[2:])


def test_the_camera_cuts_just_before_each_new_speaker_and_stands_still():
    ada, bo, again = shots(talk([(0, 5, "Ada"), (6, 10, "Bo"), (10, 15, "Ada")]))
    assert [ada.name, bo.name, again.name] == ["Ada", "Bo", "Ada"]
    assert 5.7 < bo.start < 6 and again.start == pytest.approx(10, abs=0.05)
    assert [len(shot.panes[0].times) for shot in (ada, bo, again)] == [1, 1, 1]
    assert holds(ada.panes[0].crops[0], LEFT) and holds(bo.panes[0].crops[0], RIGHT)
    assert np.array_equal(ada.panes[0].crops, again.panes[0].crops)


@pytest.mark.parametrize("pause", [(5, 5), (4.6, 6.2)])
def test_a_yeah_gets_no_cut(pause):
    (shot,) = shots(talk([(0, pause[0], "Ada"), (5, 5.8, "Bo"), (pause[1], 12, "Ada")]))
    assert shot.name == "Ada"


@pytest.mark.parametrize("size", [(720, 1280), (720, 720)])
def test_a_quick_exchange_splits_the_frame(size):
    quick = [(8 + n, 9 + n, ("Bo", "Ada")[n % 2]) for n in range(7)]
    alone, pair, after = shots(talk([(0, 8, "Ada"), *quick, (15, 22, "Ada")]), size)
    assert (alone.name, pair.name, after.name) == ("Ada", "Ada, Bo", "Ada")
    first, second = pair.panes
    assert holds(first.crops[0], LEFT) and holds(second.crops[0], RIGHT)
    assert second.place == pytest.approx((0, 0.5, 1, 1) if size[1] == 1280 else (0.5, 0, 1, 1))


def test_neighbours_share_one_crop_rather_than_jump():
    seen = [(0, 12, "Ada", (0.4, 0.3, 0.46, 0.44)), (0, 12, "Bo", (0.52, 0.3, 0.58, 0.44))]
    (shot,) = shots(talk([(0, 6, "Ada"), (6, 12, "Bo")], seen), (720, 720))
    assert all(holds(shot.panes[0].crops[0], box) for *_, box in seen)


@pytest.mark.parametrize("seed", range(3))
def test_no_shot_is_under_a_second_however_people_talk(seed):
    rng = np.random.default_rng(seed)
    starts = np.cumsum(rng.uniform(0.1, 2.5, 40)).tolist()
    turns = [(t, t + rng.uniform(0.1, 3), str(rng.choice(["Ada", "Bo"]))) for t in starts]
    found = shots(talk(turns, cuts=[20.0]))
    assert min(shot.end - shot.start for shot in found) >= 1
    assert all(a.end == b.start for a, b in pairwise(found))


def test_a_walker_is_followed_smoothly_and_never_late():
    made = talk([(0, 14, "Ada")], [(0, 14, "Ada", LEFT)])
    walk = np.interp(made.faces.time, [6, 8], [0, 0.5])[:, None] * (1, 0, 1, 0)
    shake = np.random.default_rng(0).normal(0, 0.002, walk.shape)
    faces = replace(made.faces, box=made.faces.box + walk + shake)
    (shot,) = shots(replace(made, faces=faces))
    crops = np.array([shot.panes[0].crop_at(time) for time in faces.time])
    assert all(map(holds, crops, faces.box))
    assert np.ptp(crops[:120, 0]) == np.ptp(crops[-120:, 0]) == 0
    assert np.diff(crops[:, 0]).min() > -1e-4 and np.abs(np.diff(crops[:, 0], 2)).max() < 0.002


def test_a_scene_with_no_face_is_shown_whole_and_a_huge_face_is_not_cut():
    huge = (0.3, 0.1, 0.7, 0.9)
    close, empty = shots(talk([(0, 8, "Ada")], [(0, 4, "Ada", huge)], cuts=[4.0]))
    assert holds(close.panes[0].crops[0], huge) and not close.fills_frame
    assert empty.start == 4 and empty.panes[0].crops.tolist() == [[0, 0, 1, 1]]


def test_a_voice_that_may_be_any_of_the_faces_gets_the_whole_picture():
    turns = [(0, 5, "Ada"), (5, 10, "Speaker 2")]
    ada, anyone = shots(talk(turns, [(0, 10, "Ada", LEFT), (0, 10, None, RIGHT)]))
    assert ada.name == "Ada" and anyone.panes[0].crops.tolist() == [[0, 0, 1, 1]]
    assert len(shots(talk(turns, [(0, 10, "Ada", LEFT)]))) == 1


def test_a_voice_with_only_a_speck_of_a_face_is_not_shown_on_a_listener():
    turns = [(0, 5, "Ada"), (5, 10, "Speaker 3"), (10, 15, "Bo")]
    seen = [(0, 15, "Ada", LEFT), (0, 15, "Bo", RIGHT), (0, 15, "Speaker 3", (0.5, 0, 0.51, 0.02))]
    assert [shot.name for shot in shots(talk(turns, seen))] == ["Ada", "", "Bo"]


def test_a_slide_with_a_small_speaker_is_shown_whole(tmp_path):
    face = (0.88, 0.06, 0.93, 0.17)
    slide = np.full((180, 320, 3), 250, np.uint8)
    slide[:50, 250:] = room()[:50, 250:]
    for name, picture, width in (("slide", slide, 1), ("room", room(), 0.32)):
        video = film(tmp_path / f"{name}.mp4", [picture] * 25)
        (shot,) = shots(staged.filmed(talk([(0, 1, "Ada")], [(0, 1, "Ada", face)]), video))
        assert np.ptp(shot.panes[0].crops[0, ::2]) == pytest.approx(width, abs=0.15)


def test_a_large_presenter_on_a_plain_wall_is_a_slide_only_beside_text():
    wall, face = np.full((360, 640), 240, np.uint8), np.array([[0.8, 0.2, 0.92, 0.45]])
    assert [is_slide(wall, (0, 0, 1, 1), face, lines) for lines in (2, 6)] == [False, True]


def test_a_crop_keeps_to_its_tile_and_off_black_bars_but_a_table_is_no_edge():
    faces = np.array([[0.2, 0.2, 0.3, 0.4], [0.7, 0.2, 0.8, 0.4], [0.2, 0.6, 0.3, 0.8]])
    gray = np.random.default_rng(0).integers(100, 104, (360, 640)).astype(np.uint8)
    gray[320:] += 80
    assert face_regions(gray, faces) == [(0, 0, 1, 1)] * 3
    gray[:180, 320:] += 40
    gray[180:] += 20
    gray[:36] = 16
    assert picture_region(gray, faces) == pytest.approx((0, 0.1, 1, 1), abs=0.01)
    tiles = [(0, 0.1, 0.5, 0.5), (0.5, 0.1, 1, 0.5), (0, 0.5, 1, 1)]
    assert np.array(face_regions(gray, faces)) == pytest.approx(np.array(tiles), abs=0.01)


@pytest.mark.parametrize("frame", [59, 60, 61])
def test_the_crop_changes_on_the_very_frame_of_a_cut(tmp_path, frame):
    """At 60 frames a second, several frames share a tick."""
    pictures = [room(faces=[(LEFT, RED)])] * frame + [room(faces=[(RIGHT, BLUE)])] * 20
    cut, end = np.floor((frame - 1) / 60 * 25 + 1.5) / 25, len(pictures) / 60
    made = talk([(0, end, "Ada")], [(0, cut, "Ada", LEFT), (cut, end, "Bo", RIGHT)], cuts=[cut])
    made = replace(made, frame_times=np.arange(len(pictures)) / 60)
    analysis = studio.analysis(made, film(tmp_path / "a.mp4", pictures, 60))
    out = analysis.render(tmp_path / "out.mp4", follow="9:16", style="none", height=160)
    frames = [picture.rgb for picture in read_pictures(out)]
    assert len(frames) == len(pictures) and frames[0].shape == (160, 90, 3)
    for n, pixels in enumerate(frames):
        assert where(pixels, RED if n < frame else BLUE)[::2].mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_the_shots_are_the_best_of_all_that_are_long_enough(seed):
    worth, least = np.random.default_rng(seed).random((9, 3)), np.array([2, 3, 2])

    def score(views):
        edges = [0, *(np.flatnonzero(np.diff(views)) + 1), 9]
        allowed = all(b - a >= least[views[a]] for a, b in pairwise(edges))
        return worth[range(9), views].sum() - 0.2 * len(edges) if allowed else -np.inf

    found = [view for start, end, view in best_shots(worth, least, 0.2) for _ in range(start, end)]
    runs = ([a] * i + [b] * j + [c] * k + [d] * (9 - i - j - k)
            for a, b, c, d in product(range(3), repeat=4)
            for i, j, k in product((0, 2, 3, 4, 5), repeat=3) if i + j + k <= 9)  # fmt: skip
    assert score(found) >= max(map(score, runs)) - 1e-9
