from dataclasses import replace

import numpy as np
import pytest
import studio
from PIL import Image
from studio import BLUE, LEFT, RED, RIGHT, film, room, talk, where
from typer.testing import CliRunner

from castline.cli import app
from castline.edit.draw.fonts import find_font
from castline.edit.draw.introductions import introductions
from castline.edit.draw.lettering import Lettering, Text
from castline.edit.styles import STYLES
from castline.edit.timeline import overlap
from castline.evidence import ScreenText
from castline.media.pictures import picture_at
from castline.result import FoundName
from castline.words.tokens import with_even_words

GREEN, WHITE = (0, 255, 0), (255, 255, 255)
TURNS = [(0, 3, "Ada"), *((3 + n, 4 + n, ("Bo", "Ada")[n % 2]) for n in range(5))]
SAID = [(0, 3, "Ada", "One two six."), (5, 6, "Bo", "Quite so.")]


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    video = film(tmp_path_factory.mktemp("styles") / "a.mp4", [room()] * 200)
    return studio.analysis(with_even_words(talk(TURNS, captions=SAID)), video)


@pytest.mark.parametrize("style", ["bold", "pill"])
def test_the_highlight_goes_from_word_to_word(analysis, style):
    options = {"style": style, "highlight": "00ff00", "names": False, "height": 360}
    one, two, six = (where(analysis.still(time, **options), GREEN) for time in (0.4, 1.4, 2.6))
    assert one[2] <= two[0] + 0.01 and two[2] <= six[0] + 0.01
    assert where(analysis.still(1.4, **options | {"highlight": "none"}), GREEN) is None


def test_a_right_to_left_line_is_lit_from_the_right():
    style = replace(STYLES["clean"], highlight="#00ff00")
    lettering = Lettering(Text(("שלום עולם",), ("",)), style, 40, 600)
    assert lettering.lit(0, 5, 9)[1] < lettering.sprite.width * 0.4 < lettering.lit(0, 0, 4)[1]


@pytest.mark.parametrize("style", ["clean", "boxed", "bold", "pill"])
def test_captions_keep_off_faces_and_clear_of_a_phones_buttons(analysis, style):
    options = {"follow": "9:16", "style": style, "colour": "lime", "names": False, "height": 640}
    options["highlight"] = "yellow"
    alone, pair = analysis.still(1, **options), analysis.still(5.5, **options)
    assert where(alone, RED)[3] < where(alone, GREEN)[1] < where(alone, GREEN)[3] <= 0.8
    assert (
        where(pair, RED)[3] < where(pair, GREEN)[1] < where(pair, GREEN)[3] < where(pair, BLUE)[1]
    )


def test_the_size_and_the_font_are_the_users(analysis):
    def width(**options):
        picture = analysis.still(1, style="clean", colour="lime", height=360, **options)
        return np.ptp(where(picture, GREEN)[::2])

    assert width(font_size=10) == pytest.approx(2 * width(font_size=5), rel=0.05)
    assert width(font="roboto black") > width(font=str(find_font("Roboto Light")))


def test_a_still_is_the_frame_that_is_rendered(analysis, tmp_path):
    options = ["--follow", "4:5", "--height", "200", "--color", "cyan"]
    for name, more in (("a.mp4", []), ("a.png", ["--start", "0:05.5"])):
        ran = CliRunner().invoke(
            app, ["render", str(analysis.path), str(tmp_path / name), *options, *more]
        )
        assert ran.exit_code == 0, ran.output
    still = np.asarray(Image.open(tmp_path / "a.png"), int)
    assert still.shape == (200, 160, 3)
    assert np.abs(still - picture_at(tmp_path / "a.mp4", 5.5).rgb).mean() < 5


def test_a_name_caption_stands_under_its_face_and_off_the_caption(analysis):
    picture = analysis.still(1, style="clean", colour="lime", height=360)
    name = where(picture, WHITE, 25)
    assert name[1] > LEFT[3] and name[0] < np.mean(LEFT[::2]) < name[2]
    assert overlap(name, where(picture, GREEN)) == 0
    assert where(analysis.still(4.5, style="clean", colour="lime", height=360), WHITE, 25)[0] > 0.6


@pytest.mark.parametrize(
    ("role", "lines"), [("Dr.", ("Dr. Ada", "")), ("Chief Engineer", ("Ada", "Chief Engineer"))]
)
def test_a_title_stands_before_the_name_and_a_job_under_it(role, lines):
    made = talk([(0, 5, "Ada")], [(0, 5, "Ada", LEFT)])
    made = replace(made, names=(FoundName("Ada", "Ada", 1.0, True, role, ()),))
    assert [(each.name, each.role) for each in introductions(made, 0, 5)] == [lines]


def test_only_a_sure_name_is_introduced_once_and_over_its_own_face():
    turns = [(0, 3, "Bo"), (3, 6, "Speaker 1"), (6, 9, "Ada", 0.4), (9, 12, "Ada"), (12, 20, "Bo")]
    seen = [(0, 20, "Ada", LEFT), (10, 20, "Bo", RIGHT), (0, 20, "Speaker 1", (0.4, 0, 0.5, 0.2))]
    made = talk([*turns, (20, 25, "Ada")], seen)
    found = introductions(made, 0, 25)
    assert [(made.people[each.person].name, int(each.start)) for each in found] == [
        ("Ada", 9),
        ("Bo", 12),
    ]
    shown = replace(made, screen_text=(ScreenText(0, 25, "ADA (she/her)", (0, 0.9, 0.2, 1)),))
    assert introductions(shown, 0, 25) == found[1:]
