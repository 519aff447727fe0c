"""Pictures that lie on their side, change shape, hold small faces, or are HDR."""

from itertools import islice

import av
import numpy as np
import pytest
from av.video.reformatter import ColorPrimaries, ColorTrc
from PIL import Image

import castline
from castline.cast.enrolment import read_cast
from castline.media.photos import read_photo
from castline.media.pictures import Picture, picture_at, read_pictures
from castline.media.sound import load_sound
from castline.media.squares import square, warp
from castline.media.writer import write_video
from castline.models.choose import choose_models
from castline.settings import Settings
from castline.tables.rttm import read_rttm


@pytest.fixture(scope="module")
def line(demo):
    """The start and end of the Astronaut's line in a two-shot, where she is on the left."""
    lines = read_rttm(demo / "demo.rttm")["demo"]
    return round(lines.start[1] * 25) / 25, lines.end[1]


def speaking_centre(analysis, time):
    faces = analysis.faces.at(time)
    return faces.box[faces.speaking.argmax()].reshape(2, 2).mean(axis=0)


@pytest.mark.parametrize(("turns", "axis", "place"), [(1, 1, 0.73), (2, 0, 0.73), (3, 1, 0.27)])
def test_a_picture_on_its_side_is_named_and_boxed_as_a_player_shows_it(
    demo, excerpt, line, tmp_path, turns, axis, place
):
    video = excerpt(tmp_path / "a.mp4", *line, lying=turns)
    analysis = castline.analyze(video, demo / "cast", model_set="light")
    assert {turn.person.name for turn in analysis.turns} == {"Astronaut"}
    assert speaking_centre(analysis, 1.5)[axis] == pytest.approx(place, abs=0.03)
    assert "on its side" in analysis.result.notes[0]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_cast_photo_on_its_side_gives_the_same_embedding(demo, tmp_path, turns):
    photo = demo / "cast/Admiral/portrait.jpg"
    Image.fromarray(np.rot90(read_photo(photo), turns)).save(tmp_path / "a.png")
    choices = choose_models(Settings(model_set="light"))
    upright, turned = read_cast({"A": [photo, tmp_path / "a.png"]}, choices).faces.embedding
    assert upright @ turned > 0.98


def test_a_picture_may_change_shape(demo, line, tmp_path):
    frames = [p.pixels(640, 360) for p in islice(read_pictures(demo / "demo.mp4", line[0]), 50)]
    with (tmp_path / "a.h264").open("wb") as file:
        for part in ([frame[:, 70:272] for frame in frames[:20]], frames[20:]):
            encoder = av.CodecContext.create("libx264", "w")
            encoder.height, encoder.width = part[0].shape[:2]
            encoder.pix_fmt, encoder.framerate = "yuv420p", 25
            for frame in [*(av.VideoFrame.from_ndarray(p.copy(), "rgb24") for p in part), None]:
                file.writelines(map(bytes, encoder.encode(frame)))
    analysis = castline.analyze(tmp_path / "a.h264", model_set="light")
    assert (analysis.result.source.width, analysis.result.source.height) == (640, 360)
    assert analysis.result.cuts == pytest.approx([0.8])
    narrow, wide = (analysis.faces.at(time).box[:, ::2].mean(axis=1) for time in (0.4, 1.4))
    assert narrow == pytest.approx([0.5], abs=0.08)
    assert sorted(wide) == pytest.approx([0.27, 0.73], abs=0.03)


def test_faces_in_a_small_inset_are_found_and_named(demo, line, tmp_path):
    def slide(picture):
        return np.pad(picture.pixels(224, 126), [(0, 954), (1696, 0), (0, 0)], constant_values=250)

    sound = load_sound(demo / "demo.mp4", *line)
    pictures = islice(read_pictures(demo / "demo.mp4", line[0]), len(sound) // 640)
    write_video(tmp_path / "a.mp4", map(slide, pictures), sound)
    analysis = castline.analyze(tmp_path / "a.mp4", demo / "cast", model_set="light")
    assert {turn.person.name for turn in analysis.turns} == {"Astronaut"}
    assert speaking_centre(analysis, 1.5)[0] == pytest.approx((1696 + 0.27 * 224) / 1920, abs=0.01)


@pytest.mark.parametrize("turns", range(4))
def test_a_square_from_the_frames_planes_is_the_one_from_its_rgb(demo, turns):
    picture = picture_at(demo / "demo.mp4", 1).turned(turns)
    about = square(np.array([picture.width, picture.height]) / 2, 150, 112, 0.3)
    assert np.abs(picture.cut(about, 112) - warp(picture.rgb, about, 112).astype(int)).mean() < 2


def hdr_signal(rgb, transfer):
    """An ordinary colour as BT.2408 puts it into HDR, with white at 203 nits."""
    to_2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
    nits = 203 * np.dot(to_2020, (np.array(rgb) / 255) ** 2.4)
    if transfer == ColorTrc.SMPTE2084:
        power = (nits / 10000) ** 0.1593
        return ((0.8359 + 18.8516 * power) / (1 + 18.6875 * power)) ** 78.84
    scene = nits / 1000 * (np.dot([0.2627, 0.678, 0.0593], nits) / 1000) ** (-1 / 6)
    bright = 0.17883 * np.log((12 * scene - 0.28467).clip(1e-9)) + 0.55991
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


@pytest.mark.parametrize("transfer", [ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67])
@pytest.mark.parametrize("colour", [(200, 150, 120), (90, 60, 45), (60, 120, 180)])
def test_hdr_comes_in_the_colours_that_it_was_made_from(transfer, colour):
    red, _, blue = signal = hdr_signal(colour, transfer)
    luma = np.dot([0.2627, 0.678, 0.0593], signal)
    codes = 64 + 876 * luma, 512 + 896 * (blue - luma) / 1.8814, 512 + 896 * (red - luma) / 1.4746
    frame = av.VideoFrame(64, 64, "yuv420p10le")
    for plane, code in zip(frame.planes, codes, strict=True):
        plane.update(np.full(plane.buffer_size // 2, round(code), "<u2"))
    frame.color_trc, frame.color_primaries, frame.colorspace = transfer, ColorPrimaries.BT2020, 9
    picture = Picture(0, frame)
    views = [
        picture.rgb[5, 5],
        picture.planes(32, 32)[:, 5, 5],
        picture.cut(square(np.array([32, 32]), 20, 16), 16)[5, 5],
        Picture(0, picture.sdr_frame).rgb[5, 5],
    ]
    np.testing.assert_allclose(views, [colour] * 4, atol=9)
