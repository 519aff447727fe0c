"""The stages' own logic, with simple stand-ins for their networks."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import find_objects, gaussian_filter, gaussian_filter1d, label

from castline.columns import runs, spread, unit
from castline.evidence import Observations, Segments
from castline.media.pictures import Picture
from castline.models.detections import Detections
from castline.models.face_finders import FaceFinder
from castline.perceive import sync
from castline.perceive.pool import InferencePool
from castline.perceive.shots import CutFinder
from castline.perceive.speech import SpeechDetector, SpeechTicks
from castline.perceive.ticks import Ticker
from castline.perceive.tracks import Tracker
from castline.perceive.voices import MAX_TICKS, SegmentCutter

POOLS = [InferencePool(), InferencePool(cores=3), InferencePool(cores=2, batch=4)]


def scenery(seed):
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(180, 320)), 8)
    return np.dstack([(128 + 40 * noise / noise.std()).clip(0, 255).astype(np.uint8)] * 3)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.booleans(), min_size=1))
def test_runs_and_spread_are_inverses(flags):
    assert spread(*runs(np.array(flags)).T)[0].tolist() == np.flatnonzero(flags).tolist()


@pytest.mark.parametrize("rate", [5, 24, 25, 29.97, 60])
def test_every_tick_gets_the_frame_then_on_screen(rate):
    ticker, pixels = Ticker(), scenery(0)
    frames = [Picture.from_rgb(n / rate, pixels) for n in range(int(rate * 2) + 1)]
    ticks = [pair for frame in frames for pair in ticker.push(frame)]
    assert [tick for tick, _ in ticks] == list(range(len(ticks)))
    assert all(-0.021 <= tick / 25 - shown.time <= max(0.021, 1 / rate) for tick, shown in ticks)


def test_a_cut_is_found_and_a_pan_is_not():
    frames = [np.roll(scenery(n // 20), 3 * n, axis=1) for n in range(40)]
    finder = CutFinder()
    assert [n for n, frame in enumerate(frames) if finder.push(Picture.from_rgb(0, frame))] == [20]


def test_a_cut_inside_an_inset_is_found():
    finder, cuts = CutFinder(), []
    for n in range(40):
        slide = np.full((720, 1280, 3), 250, np.uint8)
        slide[:180, -320:] = np.roll(scenery(n // 20), n, axis=1)
        cuts += [n] * finder.push(Picture.from_rgb(0, slide))
    assert cuts == [20]


class BrightSquares(FaceFinder):
    """A finder to which each white square is a face, unless it is under 10 of its pixels high."""

    faint = fair = sure = clear = 0.5
    PIXELS = 160 * 90

    def detect(self, batch):
        return [self.find(image[0]) for image in batch]

    def find(self, image):
        parts = find_objects(label(image > 240)[0])
        box = np.array([[x.start, y.start, x.stop, y.stop] for y, x in parts], float).reshape(-1, 4)
        box = box[box[:, 3] - box[:, 1] >= 10]
        return Detections(box, np.zeros((len(box), 5, 2)), np.ones(len(box)))


def follow(squares_at, ticks, cut=None):
    """The faces, where `squares_at` gives each square's left, top and side at a tick."""
    tracker, faces = Tracker(BrightSquares()), []
    for tick in range(ticks):
        pixels = np.full((360, 640, 3), 60, np.uint8)
        for x, y, side in squares_at(tick):
            pixels[y : y + side, x : x + side] = 255
        faces += tracker.push(tick, Picture.from_rgb(tick / 25, pixels), is_cut=tick == cut)
    return faces + tracker.flush()


def test_a_track_glides_between_key_frames_survives_a_miss_and_ends_at_a_cut():
    faces = follow(lambda tick: [(100 + tick, 40, 80)] * (tick != 12), 40, cut=30)
    assert [(face.tick, face.track) for face in faces] == [(n, n // 30) for n in range(40)]
    assert [face.box[0] for face in faces[:9]] == pytest.approx(range(100, 109), abs=2)


def test_a_face_that_enters_between_searches_is_traced_back():
    faces = follow(lambda tick: [(100, 40, 80), (400, 200, 80)][: 1 + (tick >= 14)], 30)
    assert [face.tick for face in faces if face.track == 1] == list(range(13, 30))


def test_a_face_too_small_for_the_whole_picture_is_found_where_it_moves():
    faces = follow(lambda tick: [(100, 40, 80), (590 + tick // 4, 20, 20)], 80)
    assert len(small := [face for face in faces if face.track == 1]) > 50
    assert small[-1].box == pytest.approx([609, 20, 629, 40], abs=1.5)


def by_level(windows):
    """A segmenter to which each sample's value is the class."""
    return np.eye(7)[np.array(windows)[:, ::640].round().astype(int)]


@pytest.mark.parametrize("pool", POOLS)
@pytest.mark.parametrize("block", [333, 16000, 10**7])
def test_segments_end_at_pauses_changes_and_overlaps_whatever_the_block_size(block, pool):
    classes = np.repeat([0, 1, 2, 0, 1, 4, 2, 0], [20, 300, 30, 50, 40, 15, 130, 10])
    sound = np.repeat(classes, 640).astype(np.float32)
    sound[1::2] += 0.1
    detector = SpeechDetector(by_level, pool=pool)
    cutter = SegmentCutter(detector, lambda samples: samples[-1:])
    heard = [h for n in range(0, len(sound), block) for h in detector.push(sound[n : n + block])]
    heard += detector.flush()
    segments = Segments.join(
        [segment for h in heard for segment in cutter.push(h)] + cutter.flush()
    )
    assert SpeechTicks.join(heard).speech.round().tolist() == (classes > 0).tolist()
    assert spread(segments.start, segments.end)[0].tolist() == np.flatnonzero(classes).tolist()
    assert (segments.end - segments.start).max() <= MAX_TICKS
    assert all(
        len(set(classes[a:b])) == 1 for a, b in zip(segments.start, segments.end, strict=True)
    )
    assert segments.start[segments.voices == 2].tolist() == [440]
    own = classes[segments.start[:8]]
    assert segments.same[1:8, 0].round().tolist() == [a == b for a, b in pairwise(own)]


@pytest.mark.parametrize("offset", [-12, 0, 3, 12])
def test_the_offset_is_found_and_only_the_speaker_is_in_sync(offset):
    rng = np.random.default_rng(0)
    sound, other = unit(gaussian_filter1d(rng.normal(size=(2, 400, 32)), 1, axis=1))
    ticks, ones = np.tile(np.arange(50, 350), 2), np.ones(600)
    lips = unit(
        np.vstack([sound[ticks[:300] + offset], other[:300]]) + 0.4 * rng.normal(size=(600, 32))
    )
    seen = Observations(ticks, np.repeat([0, 1], 300), ones, ones, 3 * ones, ones)
    ratios = sync.shift_ratios(seen, lips, sound)
    votes = sync.shift_votes(seen, ratios, np.ones(400))
    assert sync.best_offset(sync.track_votes(seen, votes)) == pytest.approx(offset, abs=1)
    speaker, listener = sync.sync_odds(seen, ratios, votes, offset).reshape(2, -1).mean(axis=1)
    assert speaker > 1 and listener < 0
