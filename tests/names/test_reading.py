"""Reading real pixels: what is read, when, and how seldom."""

import json
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import castline
from castline.media.pictures import Picture, read_pictures
from castline.media.sound import load_sound
from castline.media.writer import write_video
from castline.models.choose import choose_models
from castline.models.ocr import TEXT_ROLES, TextReader
from castline.names.labels import POSSIBLE
from castline.names.layout import name_lines
from castline.perceive.overlays import SAMPLE_TICKS, OverlayReader, join_overlays


def frame(*lines, border=None, size=(1280, 720)):
    image = Image.new("RGB", size, (40, 44, 52))
    draw = ImageDraw.Draw(image)
    for text, x, y in lines:
        draw.text((x, y), text, "white", ImageFont.load_default(18))
    if border:
        draw.rectangle(border, outline=(35, 217, 89), width=3)
    return np.asarray(image)


@cache
def networks():
    return choose_models(castline.Settings(), roles=TEXT_ROLES)


def read(*scenes, first=0, choices=None):
    """Each scene is pixels that stay for 2.4 seconds."""
    reader = OverlayReader(networks() if choices is None else choices)
    for number, pixels in enumerate(scenes, first):
        for tick in range(number * 60, number * 60 + 60, SAMPLE_TICKS):
            reader.push(tick, Picture.from_rgb(tick / 25, pixels))
    return reader.flush()


@pytest.fixture
def reads(monkeypatch):
    calls, real = [], TextReader.read
    monkeypatch.setattr(TextReader, "read", lambda *given: calls.append(1) or real(*given))
    return calls


def test_a_label_that_changes_is_read_once_for_each_name(reads):
    names = ["Ada Lovelace", "Ada Byron", "Ada Lovelace", "Ada Byron", "Ada"]
    text = read(*(frame((name, 20, 680)) for name in names)).text
    assert [line.text for line in text] == names
    assert [line.start for line in text] == pytest.approx(np.arange(5) * 2.4, abs=0.3)
    assert text[0].box == pytest.approx((0.014, 0.945, 0.1, 0.975), abs=0.01)
    assert len(reads) == 3


def test_a_line_that_grows_is_read_whole():
    text = read(frame(("Ada", 20, 680)), frame(("Ada Lovelace", 20, 680))).text
    assert [line.text for line in text] == ["Ada", "Ada Lovelace"]


@pytest.mark.parametrize("name", ["Li", "Jill"])
def test_a_short_name_is_read(name):
    assert [line.text for line in read(frame((name, 21, 680))).text] == [name]


def test_a_picture_with_no_text_is_never_read(reads):
    rng = np.random.default_rng(0)
    blotches = Image.fromarray(rng.integers(256, size=(45, 80, 3), dtype=np.uint8))
    assert read(np.asarray(blotches.resize((1280, 720))), frame()).text == ()
    assert not reads


def test_a_line_is_one_stay_across_spans_and_a_change_of_size():
    label = frame(("Grace Hopper", 20, 680))
    (line,) = join_overlays([read(label), read(label, first=1)]).text
    assert (line.start, line.end) == pytest.approx((0, 4.8), abs=0.3)
    upright = frame(("Alan Kay", 20, 600), size=(360, 640))
    assert [line.text for line in read(label, upright).text] == ["Grace Hopper", "Alan Kay"]


def test_a_highlight_is_followed_from_tile_to_tile():
    labels = ("Ada Lovelace", 20, 500), ("Grace Hopper", 660, 500)
    tiles = (4, 180, 636, 540), (644, 180, 1276, 540)
    lit = read(*(frame(*labels, border=tile) for tile in tiles)).highlights
    boxes = np.array([each.box for each in lit]) * (1280, 720, 1280, 720)
    assert boxes == pytest.approx(np.array(tiles), abs=8)
    assert lit[1].start == pytest.approx(2.4, abs=0.3)


def test_news_stills_give_the_name_in_the_caption_and_no_other(shared):
    for file in sorted((shared / "data/names/stills").iterdir()):
        lines = read(np.asarray(Image.open(file).convert("RGB"))).text
        names = [n.label.name for n in name_lines(lines) if n.label.likeness >= POSSIBLE]
        assert (names or ["nobody"]) == [file.stem[2:]]


def test_nothing_is_read_without_the_networks():
    assert read(frame(("Ada Lovelace", 20, 680)), choices={}).text == ()


def test_analyze_names_a_person_from_a_caption(demo, tmp_path):
    """In these seconds of the demo the astronaut speaks, alone in the shot."""
    line = next(c for c in castline.load(demo / "demo.mp4.castline").captions if "found" in c.text)

    def captioned():
        for picture in read_pictures(demo / "demo.mp4", line.start):
            if picture.time > line.end:
                return
            image = Image.fromarray(picture.pixels(640, 360))
            draw = ImageDraw.Draw(image)
            draw.rectangle((120, 300, 520, 340), (10, 30, 110))
            draw.text((130, 306), "ADA LOVELACE | Engineer", "white", ImageFont.load_default(22))
            yield np.asarray(image)

    sound = load_sound(demo / "demo.mp4", line.start, line.end)
    write_video(tmp_path / "news.mp4", captioned(), sound)
    analysis = castline.analyze(tmp_path / "news.mp4", model_set="light")
    assert {turn.person.name for turn in analysis.turns} == {"Ada Lovelace"}
    assert [(name.role, name.applied) for name in analysis.names] == [("Engineer", True)]
    said = [event.person for event in castline.live(tmp_path / "news.mp4", model_set="light")]
    assert [person.name for person in said if person][-1] == "Ada Lovelace"
    saved = analysis.save_to_cast("Ada Lovelace", tmp_path / "cast")
    assert {file.parent.name for file in saved} == {"Ada Lovelace"}
    exported = json.loads(analysis.export(tmp_path / "news.json").read_text("utf-8"))
    assert exported["names"][0]["evidence"][0]["text"].startswith("ADA LOVELACE")
