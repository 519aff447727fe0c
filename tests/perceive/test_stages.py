"""The stages' own logic, with simple stand-ins for their networks."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter, gaussian_filter1d

from castline.columns import runs, spread, unit
from castline.evidence import Observations, Segments
from castline.media.pictures import Picture
from castline.models.detections import Detections
from castline.perceive import sync
from castline.perceive.pool import InferencePool
from castline.perceive.shots import CutFinder
from castline.perceive.speech import Heard, Listener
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


class DriftingFace:
    """A finder whose face moves a pixel a tick, and which misses it once."""

    fair = 0.5

    def __call__(self, pictures):
        return [self.find(round(picture.time * 25)) for picture in pictures]

    def find(self, tick):
        box = np.array([[100.0 + tick, 40, 160 + tick, 120]])
        return Detections(box, np.zeros((1, 5, 2)), np.ones(1))[: int(tick != 12)]


@pytest.mark.parametrize("pool", POOLS)
def test_a_track_glides_between_key_frames_survives_a_miss_and_ends_at_a_cut(pool):
    tracker, faces = Tracker(DriftingFace(), pool), []
    for tick in range(40):
        pixels = np.roll(scenery(0), tick, axis=1)
        faces += tracker.push(tick, Picture.from_rgb(tick / 25, pixels), is_cut=tick == 30)
    faces += tracker.flush()
    assert [(face.tick, face.track) for face in faces] == [(n, n // 30) for n in range(40)]
    assert [face.box[0] for face in faces[:9]] == list(range(100, 109))


def by_level(windows):
    """A segmenter to which each sample's value is the class."""
    return np.eye(7)[np.array(windows)[:, ::640].round().astype(int)]


@pytest.mark.parametrize("pool", POOLS)
@pytest.mark.parametrize("block", [333, 16000, 10**7])
def test_segments_end_at_pauses_changes_and_overlaps_whatever_the_block_size(block, pool):
    classes = np.repeat([0, 1, 2, 0, 1, 4, 2, 0], [20, 300, 30, 50, 40, 15, 130, 10])
    sound = np.repeat(classes, 640).astype(np.float32)
    sound[1::2] += 0.1
    listener = Listener(by_level, pool=pool)
    cutter = SegmentCutter(listener, lambda samples: samples[-1:])
    heard = [h for n in range(0, len(sound), block) for h in listener.push(sound[n : n + block])]
    heard += listener.flush()
    segments = Segments.join(
        [segment for h in heard for segment in cutter.push(h)] + cutter.flush()
    )
    assert Heard.join(heard).speech.round().tolist() == (classes > 0).tolist()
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
