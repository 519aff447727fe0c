"""A video saved in another way gives the same names at the same times."""

import numpy as np
import pytest

import castline
from castline.tables.rttm import read_rttm

VARIANTS = {
    "60 fps.mp4": {"rate": 60},
    "5 fps.mp4": {"rate": 5},
    "variable rate.mkv": {"rate": [60, 12, 30, 25, 8]},
    "turned.mp4": {"turned": True},
    "anamorphic.mp4": {"squeeze": 2},
    "ten bits.mkv": {"pixel_format": "yuv420p10le"},
    "interlaced.ts": {"x264": {"flags": "+ildct", "x264-params": "tff=1"}},
    "no stated length.mkv": {"muxer": {"live": "1"}},
    "late first timestamp.ts": {"first_timestamp": 100},
    "sound starts late.mkv": {"sound_starts": 0.25},
    "opposite phase.mp4": {"gains": (1, -1)},
    "one silent channel.mp4": {"gains": (0, 1)},
    "surround.mp4": {"gains": (0, 0, 1, 0, 0, 0)},
    "on the subwoofer's channel.mkv": {"gains": (0, 0, 0, 1, 0, 0), "codec": "flac"},
    "picture only.mp4": {"gains": ()},
    "muted.mp4": {"gains": (0,)},
    "sound lags.mp4": {"sound_lags": 0.4},
    "sound leads.mp4": {"sound_lags": -0.4},
}


@pytest.fixture(scope="module")
def exchange(demo):
    """The start and end of two lines in a two-shot, and the lines' times within that."""
    lines = read_rttm(demo / "demo.rttm")["demo"][1:3]
    start, end = round((lines.start[0] - 0.4) * 25) / 25, lines.end[1] + 0.3
    return start, end, np.c_[lines.start, lines.end] - start


@pytest.mark.parametrize("name", VARIANTS)
def test_the_same_names_at_the_same_times(demo, excerpt, exchange, tmp_path, name):
    (start, end, lines), lag = exchange, VARIANTS[name].get("sound_lags", 0)
    video = excerpt(tmp_path / name, start, end, **VARIANTS[name])
    analysis = castline.analyze(video, demo / "cast", model_set="light")
    heard = any(VARIANTS[name].get("gains", [1]))
    for person, line, across in zip(
        ["Astronaut", "Admiral"], lines + lag, [0.27, 0.73], strict=True
    ):
        own = [
            turn for turn in analysis.turns if turn.person.name == person and turn.start < line[1]
        ]
        assert [own[0].start, own[-1].end] == pytest.approx(line, abs=0.2 if heard else 0.5)
        faces = analysis.faces.at(line[0] + 0.7)
        assert faces.box[faces.speaking.argmax(), ::2].mean() == pytest.approx(across, abs=0.03)
    if lag:
        assert analysis.result.sound_offset == pytest.approx(lag, abs=0.1)


def test_sound_only(excerpt, exchange, tmp_path):
    start, end, lines = exchange
    analysis = castline.analyze(
        excerpt(tmp_path / "a.wav", start, end, picture=False), model_set="light"
    )
    assert [turn.person.name for turn in analysis.turns] == ["Speaker 1", "Speaker 2"]
    assert [turn.start for turn in analysis.turns] == pytest.approx(lines[:, 0], abs=0.2)
    assert len(analysis.faces) == 0


def test_a_file_that_is_cut_short_says_so(demo, excerpt, exchange, tmp_path):
    video = excerpt(tmp_path / "short.mkv", exchange[0], exchange[1] + 4)
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    analysis = castline.analyze(video, demo / "cast", model_set="light")
    assert analysis.turns[0].person.name == "Astronaut"
    assert "cut short" in analysis.result.notes[-1]


def test_a_damaged_span_is_reported_and_nothing_drifts(demo, excerpt, exchange, tmp_path):
    start, end, lines = exchange
    video = excerpt(tmp_path / "damaged.ts", start, end, picture=False)
    data = bytearray(video.read_bytes())
    first, last = len(data) // 6, len(data) // 3
    data[first:last] = np.random.default_rng(0).bytes(last - first)
    video.write_bytes(data)
    analysis = castline.analyze(video, model_set="light")
    assert "damaged" in analysis.result.notes[0]
    assert analysis.turns[-1].end == pytest.approx(lines[1, 1], abs=0.25)
