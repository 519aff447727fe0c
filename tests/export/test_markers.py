"""Editors' markers, and the source's timecode under them."""

import re
from fractions import Fraction

import av
import numpy as np
import opentimelineio as otio
import pytest
import staged

from castline.export.formats import export
from castline.media.timecode import NTSC, Timecode, source_timecode

TURNS = [(0.5, 2.0, "Ada"), (1.6, 2.5, "Bo | Cy"), (1.6, 2.9, "Di")]
TALK = staged.result(TURNS, captions=[(0.5, 1.6, "Ada", "12 monkeys.")], seconds=3)


@pytest.fixture
def write(tmp_path):
    def write(ending, rate, **tags):
        video = staged.film(tmp_path / "take 1.mov", [0] * 3, (32, 32), rate, **tags)
        export(staged.filmed(TALK, video), tmp_path / f"a{ending}")
        return tmp_path / f"a{ending}"

    return write


@pytest.mark.parametrize(
    ("rate", "tag", "marked"),
    [
        (25, "10:00:00:00", "10:00:00:12"),
        (30 * NTSC, "00:59:59;29", "01:00:00;13"),
        (30, "01:00:00;00", "01:00:00;15"),
    ],
)
def test_markers_are_on_the_sources_timecode(write, rate, tag, marked):
    (clip,) = otio.adapters.read_from_file(str(write(".otio", rate, timecode=tag))).find_clips()
    assert [marker.name for marker in clip.markers] == [name for _, _, name in TURNS]
    assert clip.source_range.start_time.to_timecode() == tag
    assert clip.markers[0].marked_range.start_time.to_timecode() == marked
    assert clip.markers[0].comment == "12 monkeys."
    edl = write(".edl", rate, timecode=tag).read_text(encoding="utf-8")
    assert re.search(rf"\* LOC: {marked} YELLOW +ADA", edl)
    assert ("FCM: DROP FRAME" in edl) == (";" in tag)


@pytest.mark.parametrize(
    ("rate", "tags", "marked"),
    [
        (30 * NTSC, {"timecode": "01:00:00:00"}, "01:00:00:14"),
        (120 * NTSC, {"timecode": "01:00:00:00"}, "01:00:00:29"),
        (10, {}, "00:00:00:12"),
    ],
)
def test_an_edl_at_other_rates(write, rate, tags, marked):
    assert f"* LOC: {marked} " in write(".edl", rate, **tags).read_text("utf-8")


def test_a_high_rate_keeps_the_whole_time(write):
    path = write(".otio", 120 * NTSC, timecode="01:00:00:00")
    (clip,) = otio.adapters.read_from_file(str(path)).find_clips()
    assert clip.source_range.start_time.to_seconds() == pytest.approx(3603.6)


def test_an_edl_plays_the_whole_clip_under_its_name_with_an_event_for_each_marker(write):
    path = write(".edl", 25, timecode="10:00:00:00")
    clips = list(otio.adapters.read_from_file(str(path), rate=25).video_tracks()[0].find_clips())
    assert {clip.name for clip in clips} == {"take 1.mov"}
    assert sum(clip.duration().value for clip in clips) == 75
    assert [[marker.name for marker in clip.markers] for clip in clips] == [
        [],
        ["ADA"],
        ["BO ¦ CY"],
        ["DI"],
    ]
    assert "10:00:01:15\n |C:ResolveColorYellow |M:Ada |D:38\n" in path.read_text("utf-8")


def test_resolves_markers_are_an_event_each_on_frames_of_their_own(write):
    blocks = write(".markers.edl", 25, timecode="01:00:00:00").read_text("utf-8").split("\n\n")
    assert blocks[0] == "TITLE: take 1\nFCM: NON-DROP FRAME"
    assert blocks[1].splitlines() == [
        "001  001      V     C        01:00:00:12 01:00:00:13 01:00:00:12 01:00:00:13",
        '"12 monkeys." |C:ResolveColorYellow |M:Ada |D:38',
    ]
    assert [block.split()[4] for block in blocks[2:]] == ["01:00:01:15", "01:00:01:16"]
    assert all(block.count("|") == 3 for block in blocks[1:])


def test_a_broadcast_wav_counts_from_its_time_reference(tmp_path):
    with av.open(str(tmp_path / "a.wav"), "w", options={"write_bext": "1"}) as file:
        file.metadata["time_reference"] = str(48000 * (10 * 3600 + 2))
        stream = file.add_stream("pcm_s16le", 48000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 4800), np.int16), layout="mono")
        frame.sample_rate = 48000
        file.mux(stream.encode(frame))
    timecode = source_timecode(tmp_path / "a.wav", 0)
    assert (timecode.start, timecode.label(timecode.frame(1))) == (36002, "10:00:03:00")


@pytest.mark.parametrize("rate", [30 * NTSC, 60 * NTSC])
def test_drop_frame_labels_agree_with_another_librarys(rate):
    timecode = Timecode(Fraction(rate), drop=True)
    for frame in [*range(1790, 1810), *range(3590, 3610), *range(0, 2_000_000, 8991)]:
        assert timecode.label(frame) == otio.opentime.RationalTime(frame, float(rate)).to_timecode()
        assert Timecode.starting(timecode.parts(frame), rate, True).first == frame
