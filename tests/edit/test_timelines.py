"""FCPXML and Premiere's XML, read by OpenTimelineIO's adapters and by the formats' own rules."""

from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import opentimelineio as otio
import pytest
import staged
import studio
from studio import LEFT, RIGHT, talk

QUICK = [(6 + n, 7 + n, ("Ada", "Bo")[n % 2]) for n in range(4)]
TURNS = [(0, 3, "Ada"), (3, 6, "Bo"), *QUICK]
NTSC = Fraction(30000, 1001)


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    path = tmp_path_factory.mktemp("timelines") / "a & b.mov"
    video = studio.film(
        path, [studio.room((640, 360))] * 300, NTSC, [studio.bursts(10)], timecode="01:00:00;00"
    )
    made = talk(TURNS, captions=[(0, 3, "Ada", staged.AWKWARD)])
    return studio.analysis(replace(made, frame_times=np.arange(300) / float(NTSC)), video)


def seconds(text):
    return Fraction(text.removesuffix("s"))


def numbers(text):
    return np.array(text.split(), float)


@pytest.mark.parametrize(("name", "adapter"), [("a.fcpxml", "fcpx_xml"), ("a.xml", "fcp_xml")])
def test_another_reader_finds_a_cut_at_each_change_of_speaker(tmp_path, name, adapter):
    video = studio.film(
        tmp_path / "a.mov", [studio.room()] * 225, 25, [studio.bursts(9)], timecode="01:00:00:00"
    )
    made = talk([(0, 3, "Ada"), (1, 1.4, "Bo"), (3, 9, "Bo")], cuts=[6.0])
    read = otio.adapters.read_from_file(
        str(studio.analysis(made, video).export(tmp_path / name)), adapter
    )
    timeline = read if isinstance(read, otio.schema.Timeline) else read[0]
    clips = timeline.video_tracks()[0].find_clips()
    assert [clip.name for clip in clips] == ["Ada", "Bo", "Bo"]
    assert [clip.source_range.start_time.to_seconds() for clip in clips] == [3600, 3603, 3606]
    assert timeline.duration().to_seconds() == 9
    assert clips[0].media_reference.target_url.endswith(video.as_posix())


def test_fcpxml_keeps_to_whole_frames_and_puts_each_face_where_the_render_does(analysis, tmp_path):
    root = ElementTree.parse(analysis.export(tmp_path / "a.fcpxml", follow="9:16"))
    asset, sequence = root.find(".//asset"), root.find(".//sequence")
    assert seconds(asset.get("start")) * NTSC == 107892 and sequence.get("tcFormat") == "DF"
    assert asset.get("src").endswith("a%20%26%20b.mov")
    assert root.find(".//marker").get("note") == staged.AWKWARD
    clips, reached = sequence.findall("spine/asset-clip"), 0
    for clip in clips:
        assert (
            seconds(clip.get("offset"))
            == reached
            == seconds(clip.get("start")) - seconds(asset.get("start"))
        )
        reached += seconds(clip.get("duration"))
        assert (reached * NTSC).denominator == 1
    assert reached == seconds(sequence.get("duration")) <= seconds(asset.get("duration"))

    def in_frame(clip, face):
        """The picture is fitted, scaled about its middle, and moved in percent of the height."""
        moved = clip.find("adjust-transform")
        drawn = np.array([720, 405]) * numbers(moved.get("scale"))
        middle = (360, 640) + numbers(moved.get("position")) * (12.8, -12.8)
        return (np.tile(middle, 2) + np.subtract(face, 0.5) * np.tile(drawn, 2)) / ((720, 1280) * 2)

    lower = clips[-1].find("asset-clip")
    assert (lower.get("lane"), lower.get("srcEnable"), lower.get("offset")) == (
        "1",
        "video",
        clips[-1].get("start"),
    )
    assert_as_rendered(
        analysis, in_frame(clips[0], LEFT), in_frame(clips[-1], LEFT), in_frame(lower, RIGHT)
    )
    top = float(lower.find("adjust-crop/trim-rect").get("top")) / 100
    assert in_frame(lower, (0, top, 1, 1))[1] == pytest.approx(0.5, abs=0.001)


def test_premieres_xml_links_its_sound_and_puts_each_face_where_the_render_does(analysis, tmp_path):
    path = analysis.export(tmp_path / "a.xml", follow="9:16")
    root = ElementTree.parse(path)
    assert [root.findtext(f"sequence/rate/{tag}") for tag in ("timebase", "ntsc")] == ["30", "TRUE"]
    assert root.findtext(".//file/timecode/string") == "01:00:00;00"
    items = {item.get("id") for item in root.iter("clipitem")}
    assert {link.text for link in root.iter("linkclipref")} == items
    upper, lower = (
        track.findall("clipitem") for track in root.findall("sequence/media/video/track")
    )

    def in_frame(item, face):
        """The picture keeps its pixels, is scaled, and is moved in shares of its own size."""
        scale = float(item.findtext(".//parameter[parameterid='scale']/value")) / 100
        centre = [
            float(part.text) for part in item.find(".//parameter[parameterid='center']/value")
        ]
        pixels = (np.tile(centre, 2) + np.subtract(face, 0.5) * scale) * ((640, 360) * 2)
        return 0.5 + pixels / ((720, 1280) * 2)

    assert_as_rendered(
        analysis, in_frame(upper[0], LEFT), in_frame(upper[-1], LEFT), in_frame(lower[0], RIGHT)
    )
    read = otio.adapters.read_from_file(str(path), "fcp_xml")
    assert [track.kind for track in read.tracks] == ["Video", "Video", "Audio"]
    assert read.duration().value == 300


def assert_as_rendered(analysis, alone, upper, lower):
    first, pair = (analysis.still(time, follow="9:16", style="none", height=320) for time in (1, 8))
    assert alone == pytest.approx(studio.where(first, studio.RED), abs=0.025)
    assert upper == pytest.approx(studio.where(pair, studio.RED), abs=0.025)
    assert lower == pytest.approx(studio.where(pair, studio.BLUE), abs=0.025)


def test_a_pan_is_a_few_keyframes_and_needs_no_video(tmp_path):
    made = talk([(0, 14, "Ada")], [(0, 14, "Ada", LEFT)])
    walk = np.interp(made.faces.time, [6, 8], [0, 0.5])[:, None] * (1, 0, 1, 0)
    made = replace(made, faces=replace(made.faces, box=np.float32(made.faces.box + walk)))
    analysis = studio.load(staged.save(made, tmp_path / "a").path)
    keys = ElementTree.parse(analysis.export(tmp_path / "a.fcpxml", follow="9:16")).findall(
        ".//keyframe"
    )
    assert 4 <= len(keys) <= 20
    assert 4 < seconds(keys[0].get("time")) < 6.2 and 7.8 < seconds(keys[-1].get("time")) < 10
    assert numbers(keys[0].get("value"))[0] > 0 > numbers(keys[-1].get("value"))[0]
    frames = ElementTree.parse(analysis.export(tmp_path / "a.xml", follow="9:16")).findall(
        ".//when"
    )
    assert [int(frame.text) for frame in frames] == [seconds(key.get("time")) * 25 for key in keys]


@pytest.mark.parametrize("ending", [".fcpxml", ".xml"])
def test_any_name_stays_text_and_sound_alone_or_silence_is_a_timeline(tmp_path, ending):
    name = staged.AWKWARD + "\x01\n"
    for n, turns in enumerate(([(0, 2, name)], [])):
        folder = staged.save(staged.result(turns, size=(0, 0), seconds=2), tmp_path / f"{n}")
        root = ElementTree.parse(studio.load(folder.path).export(tmp_path / f"a{ending}"))
        texts = [text or "" for node in root.iter() for text in (node.text, *node.attrib.values())]
        assert (staged.AWKWARD in map(str.strip, texts)) == bool(turns)
        assert (
            len(root.findall(".//asset-clip") + root.findall(".//clipitem[@id='audio-1-1']")) == 1
        )
