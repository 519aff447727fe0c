import wave

import numpy as np
import pytest
import staged
from staged import LEFT

from castline.errors import InputError
from castline.export.captions.layout import lay_out
from castline.export.colours import COLOURS, rgb
from castline.export.fonts import line_mask
from castline.export.render import render
from castline.media.container import probe
from castline.media.pictures import picture_at, read_pictures
from castline.media.sound import load_sound

TALK = staged.result([(0, 1, "Ada")], [(0, 2, "Ada", LEFT)], [(0, 1, "Ada", "Hello there.")])


def coloured(pixels):
    """The box, in fractions, of what has the first person's colour."""
    y, x = np.nonzero(np.abs(pixels.astype(int) - rgb(COLOURS[0])).max(axis=2) < 70)
    height, width = pixels.shape[:2]
    return np.array([x.min(), y.min(), x.max(), y.max()]) / (width, height, width, height)


def test_the_caption_is_where_the_layout_puts_it_and_the_rest_is_unchanged(tmp_path):
    made = staged.filmed(TALK, staged.film(tmp_path / "a.mp4", [60, 120], (640, 360)))
    render(made, tmp_path / "out.mp4", boxes=False)
    (shown,) = lay_out(made)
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
    render(
        staged.filmed(staged.result([(0, 1, "A")], [(0, 1, "A", LEFT)]), video), tmp_path / "o.mkv"
    )
    before, after = picture_at(video, 0.5).rgb, picture_at(tmp_path / "o.mkv", 0.5).rgb
    assert after.shape == (640, 360, 3)
    assert after[-8, 8].min() > 240 and before[-8, 8].min() > 240
    assert coloured(after)[[0, 2, 3]] == pytest.approx(np.array(LEFT)[[0, 2, 3]], abs=0.01)


def test_sound_alone_is_rendered_on_a_blank_picture(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.int16(8000 * np.sin(np.arange(16000) / 4)).tobytes())
    made = staged.result([(0, 1, "Ada")], captions=[(0, 1, "Ada", "Hello.")])
    render(staged.filmed(made, tmp_path / "a.wav"), tmp_path / "out.mp4")
    assert probe(tmp_path / "out.mp4").duration == pytest.approx(2, abs=0.1)
    assert coloured(picture_at(tmp_path / "out.mp4", 0.5).rgb)[1] > 0.85
    assert load_sound(tmp_path / "out.mp4").std() > 0.1


def test_a_large_picture_keeps_its_size_times_and_box(tmp_path):
    video = staged.film(tmp_path / "a.mp4", [60], (2560, 1440), rate=6)
    made = staged.result([(0, 1, "A")], [(0, 1, "A", LEFT)])
    render(staged.filmed(made, video), tmp_path / "o.mp4")
    pictures = list(read_pictures(tmp_path / "o.mp4"))
    assert [p.time for p in pictures] == pytest.approx(np.arange(6) / 6)
    assert (pictures[3].width, pictures[3].height) == (2560, 1440)
    assert coloured(pictures[3].rgb)[[0, 2, 3]] == pytest.approx(
        np.array(LEFT)[[0, 2, 3]], abs=0.01
    )


def test_another_ending_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.mp4"):
        render(staged.filmed(TALK, staged.film(tmp_path / "a.mp4", [0])), tmp_path / "out.gif")


@pytest.mark.parametrize("letters", ["李明", "كم", "שם", "कम", "กม", "한글", "Жы"])
def test_each_script_has_letters_of_its_own(letters, caplog):
    first, second = (line_mask(f"A {letter}", 24, 32) for letter in letters)
    if "No font" in caplog.text:
        pytest.skip("this machine has no font for the script")
    assert first.tobytes() != second.tobytes()
