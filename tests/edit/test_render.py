import wave
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest
import staged
import studio
from staged import LEFT

from castline.edit.draw.fonts import find_font, line_mask
from castline.errors import InputError
from castline.export.captions.layout import lay_out
from castline.export.colours import COLOURS, rgb
from castline.media.container import probe
from castline.media.pictures import picture_at, read_pictures
from castline.media.sound import load_sound

TALK = staged.result([(0, 1, "Ada")], [(0, 2, "Ada", LEFT)], [(0, 1, "Ada", "Hello there.")])
SEEN = staged.result([(0, 1, "A")], [(0, 1, "A", LEFT)])


def coloured(pixels):
    """The box, in fractions, of what has the first person's colour."""
    y, x = np.nonzero(np.abs(pixels.astype(int) - rgb(COLOURS[0])).max(axis=2) < 70)
    height, width = pixels.shape[:2]
    return np.array([x.min(), y.min(), x.max(), y.max()]) / (width, height, width, height)


def test_the_caption_is_where_the_layout_puts_it_and_the_rest_is_unchanged(tmp_path):
    analysis = studio.analysis(TALK, staged.film(tmp_path / "a.mp4", [60, 120], (640, 360)))
    analysis.render(tmp_path / "out.mp4", boxes=False)
    (shown,) = lay_out(analysis.result)
    drawn = coloured(picture_at(tmp_path / "out.mp4", 0.5).rgb)
    assert np.all(drawn[:2] >= shown.box[:2]) and np.all(drawn[2:] <= shown.box[2:])
    assert drawn[2] - drawn[0] > 0.7 * (shown.box.x2 - shown.box.x1)
    assert np.abs(picture_at(tmp_path / "out.mp4", 1.5).rgb[30:].astype(int) - 120).max() <= 4
    assert [p.time for p in read_pictures(tmp_path / "out.mp4")] == pytest.approx(
        np.arange(50) / 25
    )
    assert np.array_equal(load_sound(tmp_path / "out.mp4"), load_sound(tmp_path / "a.mp4"))


def test_a_turned_video_comes_out_upright_with_the_speaker_boxed(tmp_path):
    video = staged.film(tmp_path / "a.mp4", [60], (640, 360), rotation=90)
    studio.analysis(SEEN, video).render(tmp_path / "o.mkv")
    before, after = picture_at(video, 0.5).rgb, picture_at(tmp_path / "o.mkv", 0.5).rgb
    assert after.shape == (640, 360, 3)
    assert after[-8, 8].min() > 240 and before[-8, 8].min() > 240
    assert coloured(after)[[0, 2, 3]] == pytest.approx(np.array(LEFT)[[0, 2, 3]], abs=0.01)


def test_sound_alone_is_rendered_on_a_blank_picture(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.int16(8000 * np.sin(np.arange(16000) / 4)).tobytes())
    made = staged.result([(0, 1, "Ada")], captions=[(0, 1, "Ada", "Hello.")])
    studio.analysis(made, tmp_path / "a.wav").render(tmp_path / "out.mp4")
    assert probe(tmp_path / "out.mp4").duration == pytest.approx(2, abs=0.1)
    assert coloured(picture_at(tmp_path / "out.mp4", 0.5).rgb)[1] > 0.85
    assert load_sound(tmp_path / "out.mp4").std() > 0.1


def test_a_large_picture_keeps_its_size_times_and_box(tmp_path):
    video = staged.film(tmp_path / "a.mp4", [60], (2560, 1440), rate=6)
    studio.analysis(SEEN, video).render(tmp_path / "o.mp4")
    pictures = list(read_pictures(tmp_path / "o.mp4"))
    assert [p.time for p in pictures] == pytest.approx(np.arange(6) / 6)
    assert (pictures[3].width, pictures[3].height) == (2560, 1440)
    assert coloured(pictures[3].rgb)[[0, 2, 3]] == pytest.approx(
        np.array(LEFT)[[0, 2, 3]], abs=0.01
    )


@pytest.mark.parametrize(("size", "matrix"), [((1280, 720), "ITU709"), ((640, 360), "ITU601")])
def test_drawn_colours_are_right_in_the_matrix_that_a_player_uses(tmp_path, size, matrix):
    video = staged.film(tmp_path / "a.mp4", [60], size, rate=2)
    out = studio.analysis(TALK, video).render(tmp_path / "o.mp4", backing="#20c040", boxes=False)
    frame = picture_at(out, 0).frame
    assert frame.colorspace == {"ITU709": 1, "ITU601": 6}[matrix]
    pixels = frame.reformat(format="rgb24", src_colorspace=matrix).to_ndarray().reshape(-1, 3)
    green = pixels[(pixels[:, 1] > 150) & (pixels[:, 0] < 70)]
    assert np.median(green, axis=0) == pytest.approx((0x20, 0xC0, 0x40), abs=4)


@pytest.mark.parametrize("follow", [None, "1:1"])
def test_a_picture_that_changes_shape_keeps_its_shape_and_its_box(tmp_path, follow):
    """A square face, in a wide picture and then in an upright one."""
    boxes = {(320, 180): (0.4, 0.3, 0.525, 0.522), (180, 320): (0.2, 0.3, 0.422, 0.425)}
    with av.open(str(video := tmp_path / "a.webm"), "w") as file:
        stream = file.add_stream("libvpx", 10)
        stream.width, stream.height = 320, 180
        for second, (size, box) in enumerate(boxes.items()):
            encoder = av.CodecContext.create("libvpx", "w")
            encoder.width, encoder.height, encoder.pix_fmt = *size, "yuv420p"
            encoder.time_base = Fraction(1, 10)
            for n in range(10):
                frame = av.VideoFrame.from_ndarray(studio.room(size, [(box, studio.RED)]))
                frame.pts = 10 * second + n
                for packet in encoder.encode(frame):
                    packet.stream = stream
                    file.mux(packet)
    seen = [(n, n + 1, "A", box) for n, box in enumerate(boxes.values())]
    made = replace(studio.talk([(0, 2, "A")], seen, cuts=[1.0]), frame_times=np.arange(20) / 10)
    options = {"follow": follow, "style": "labelled", "height": 360}
    out = studio.analysis(made, video).render(tmp_path / "o.mp4", **options)
    for time in (0.5, 1.5):
        pixels = picture_at(out, time).rgb
        face = studio.where(pixels, studio.RED)
        width, height = (face[2:] - face[:2]) * pixels.shape[1::-1]
        assert width / height == pytest.approx(1, abs=0.1)
        assert coloured(pixels)[[0, 2, 3]] == pytest.approx(face[[0, 2, 3]], abs=0.025)


def test_a_stretch_has_its_own_pictures_and_sound(tmp_path):
    sound = studio.bursts(4)
    pictures = [np.full((90, 160, 3), 2 * n + 20, np.uint8) for n in range(100)]
    video = studio.film(tmp_path / "a.mp4", pictures, sounds=[sound])
    out = studio.analysis(SEEN, video).render(tmp_path / "o.mp4", start=2, end=3, style="none")
    greys = [int(picture.rgb[9, 9, 1]) for picture in read_pictures(out)]
    assert greys == pytest.approx(list(range(120, 170, 2)), abs=2.1)
    heard = load_sound(out)[:15000]
    assert np.corrcoef(heard, load_sound(video, 2, 3)[:15000])[0, 1] > 0.9


def test_a_caption_style_with_no_words_says_so(tmp_path, caplog):
    analysis = studio.analysis(SEEN, staged.film(tmp_path / "a.mp4", [0], (64, 36)))
    analysis.render(tmp_path / "a.mkv")
    assert not caplog.text
    analysis.render(tmp_path / "a.mkv", style="clean")
    assert "--transcribe" in caplog.text


def test_every_microphones_track_is_heard(tmp_path):
    tracks = [studio.bursts(2, n) * (np.arange(32000) // 16000 == n) for n in (0, 1)]
    video = studio.film(tmp_path / "a.mp4", [studio.room()] * 50, sounds=tracks)
    out = studio.analysis(SEEN, video).render(tmp_path / "o.mp4")
    assert load_sound(out, 0.1, 0.9).std() > 0.02 < load_sound(out, 1.1, 1.9).std()


@pytest.mark.parametrize(
    ("name", "options", "cure"),
    [
        ("out.gif", {}, "End it in .mp4"),
        ("out.mp4", {"follow": "tall"}, "Use 9:16"),
        ("out.mp4", {"follow": "9:0"}, "Use 9:16"),
        ("out.mp4", {"style": "neon"}, "Use labelled, clean"),
        ("out.mp4", {"colour": "none"}, "such as yellow"),
        ("out.mp4", {"font": "No Such Sans"}, "Install it"),
        ("out.mp4", {"font": __file__}, "Give a .ttf"),
        ("out.mp4", {"font_size": 48}, "2 to 20 percent"),
        ("out.mp4", {"height": 10**6}, "90 to 4320"),
        ("out.mp4", {"start": 5}, "not in the video"),
        ("out.mp4", {"start": 0.5, "end": 0.2}, "not after the start"),
    ],
)
def test_a_mistake_is_refused_with_its_cure(tmp_path, name, options, cure):
    analysis = studio.analysis(TALK, staged.film(tmp_path / "a.mp4", [0], (64, 36)))
    with pytest.raises(InputError, match=cure):
        analysis.render(tmp_path / name, **options)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("letters", ["李明", "كم", "שם", "कम", "กม", "한글", "Жы"])
def test_each_script_has_letters_of_its_own(letters, caplog):
    first, second = (line_mask(f"A {letter}", find_font("Roboto"), 24, 32) for letter in letters)
    if "No font" in caplog.text:
        pytest.skip("this machine has no font for the script")
    assert first.tobytes() != second.tobytes()
