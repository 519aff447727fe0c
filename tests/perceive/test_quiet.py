from dataclasses import replace

import numpy as np

from castline.evidence import Activity, Evidence, Observations, Segments, Source
from castline.perceive.picture import nothing_seen
from castline.perceive.quiet import with_quiet_speech


def evidence(speech, in_sync):
    """Two segments of one speaker, at ticks 0 to 20 and 100 to 120, and a face throughout."""
    ticks, ones = np.arange(120), np.ones(120)
    same = np.array([[np.nan] * 3, [0.9, np.nan, np.nan]])
    segments = Segments(np.r_[0, 100], np.r_[20, 120], np.r_[1, 1], np.eye(2), np.ones(2), same)
    face = Observations(
        ticks, 0 * ticks, ones, ones, ones, np.where(np.isin(ticks, in_sync), 1, -1)
    )
    return Evidence(
        source=Source("a.mp4", "", 4.8, 640, 360, 25, True),
        models={},
        frame_times=ticks / 25,
        cuts=ticks[:0],
        observations=face,
        tracks=nothing_seen()[0],
        activity=Activity(speech * ones, 0 * ones, ones),
        segments=segments,
        sound_offset=0.0,
    )


def test_lips_in_sync_find_doubted_speech_and_neighbours_stay_linked():
    after = with_quiet_speech(replace(evidence(0.2, range(40, 70)), sound_offset=0.2))
    found = after.segments
    assert after.activity.speech[[30, 60]].tolist() == [0.2, 0.9]
    assert np.c_[found.start, found.end].tolist() == [[0, 20], [48, 72], [100, 120]]
    assert found.weight.tolist() == [1, 0, 1]
    np.testing.assert_equal(found.same[2], [np.nan, 0.9, np.nan])


def test_lips_add_nothing_in_silence_or_at_the_edge_of_speech():
    assert len(with_quiet_speech(evidence(0.01, range(40, 70))).segments) == 2
    assert len(with_quiet_speech(evidence(0.2, range(30))).segments) == 2
