"""Where captions stand, and that they hold still."""

import random
from dataclasses import replace
from itertools import combinations

import pytest
import staged
from staged import LEFT, RIGHT

from castline.evidence import ScreenText
from castline.export.captions.layout import lay_out
from castline.export.captions.rules import PRESETS, choose_rules

SENTENCE = "Well, that is what you do with patients: you give them their medicine."


def meets(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def test_a_caption_sits_under_its_speaker_and_names_them_once():
    first, second, third = lay_out(
        staged.result(
            seen=[(0, 6, "Ada", LEFT), (0, 6, "Bo", RIGHT)],
            captions=[(0, 2, "Ada", "Hello."), (2, 4, "Bo", "Hi."), (4, 6, "Ada", "Ready?")],
        )
    )
    assert first.box.middle[0] == pytest.approx(0.275) and LEFT[3] < first.box.y1 < 0.55
    assert second.box.middle[0] == pytest.approx(0.725)
    assert (first.lines, third.lines) == (("Ada: Hello.",), ("Ready?",))


def test_a_caption_that_crosses_cuts_is_shown_once_and_off_the_faces_of_every_shot():
    seen = [(0, 2, "Ada", LEFT), (2, 2.43, "Bo", (0.2, 0.5, 0.35, 0.7)), (2.43, 5, "Ada", RIGHT)]
    (item,) = lay_out(staged.result(seen=seen, captions=[(0, 5, "Ada", "Hello.")], cuts=[2, 2.43]))
    assert (item.start, item.end, item.lines, item.at_bottom) == (0, 5, ("Ada: Hello.",), True)


def test_a_sentence_is_divided_at_a_cut_and_not_named_again():
    seen = [(0, 2.8, "Ada", LEFT), (2.8, 5, "Bo", LEFT)]
    first, second = lay_out(
        staged.result(seen=seen, captions=[(0, 5, "Ada", SENTENCE)], cuts=[2.8])
    )
    assert (first.end, second.start, first.at_bottom, second.at_bottom) == (2.8, 2.8, False, True)
    assert second.lines == ("you give them their medicine.",)


def test_it_snaps_to_a_cut_rather_than_flash():
    made = staged.result(seen=[(0, 2, "Ada", LEFT)], captions=[(0, 2.05, "Ada", "Hi.")], cuts=[2])
    assert [(item.start, item.end) for item in lay_out(made)] == [(0, 2)]


def test_it_holds_still_while_the_face_sways():
    seen = [(n, n + 1, "Ada", tuple(edge + 0.004 * (n % 3) for edge in LEFT)) for n in range(6)]
    shown = lay_out(staged.result(seen=seen, captions=[(n, n + 1, "Ada", "So.") for n in range(6)]))
    assert len({(round(item.box.middle[0], 4), round(item.box.y1, 4)) for item in shown}) == 1


def test_a_close_up_puts_it_to_the_side():
    face = (0.12, 0.05, 0.52, 0.95)
    made = staged.result(seen=[(0, 2, "A", face)], captions=[(0, 2, "A", "Give them medicine.")])
    (item,) = lay_out(made)
    assert face[2] < item.box.x1 < face[2] + 0.05


@pytest.mark.parametrize("size", [(1280, 720), (720, 1280), (640, 480)])
@pytest.mark.parametrize("seed", range(15))
def test_it_stays_in_the_safe_area_and_off_faces_and_other_captions(size, seed):
    rng = random.Random(seed)
    corners = [(rng.uniform(0, 0.85), rng.uniform(0, 0.8)) for _ in range(3)]
    boxes = [(x, y, x + 0.15, y + 0.2) for x, y in corners]
    seen = [(0, 3, name, box) for name, box in zip(["A", "B", None], boxes, strict=True)]
    captions = [(0, 3, "A", SENTENCE), (1, 3, rng.choice("BC"), "No, I do not.")]
    shown = lay_out(staged.result(seen=seen, captions=captions, size=size))
    for item in shown:
        assert min(item.box) >= 0.0499 and max(item.box) <= 0.9501 and len(item.lines) <= 2
        assert not any(meets(item.box, box) for box in boxes)
    assert not any(meets(a.box, b.box) for a, b in combinations(shown, 2) if b.start < a.end)


@pytest.mark.parametrize(("columns", "rows"), [(2, 1), (2, 2), (3, 2), (3, 3)])
def test_in_a_call_a_caption_stays_in_its_speakers_tile(columns, rows):
    tiles = [
        (x / columns, y / rows, (x + 1) / columns, (y + 1) / rows)
        for y in range(rows)
        for x in range(columns)
    ]
    seen, captions = [], []
    for n, (x1, y1, x2, y2) in enumerate(tiles):
        x, y, side = x1 + (0.35 + 0.15 * (n % 3)) * (x2 - x1), y1 + 0.1 * (y2 - y1), 0.3 / rows
        seen.append((0, 6 * len(tiles), f"P{n}", (x - side / 4, y, x + side / 4, y + side)))
        captions.append((6 * n, 6 * n + 6, f"P{n}", SENTENCE))
    shown = lay_out(staged.result(seen=seen, captions=captions))
    for item in shown:
        x1, y1, x2, y2 = tiles[item.person]
        assert x1 <= item.box.x1 < item.box.x2 <= x2 and y1 <= item.box.y1 < item.box.y2 <= y2
        assert len(item.lines) <= 2
    assert " ".join(item.caption.text for item in shown) == " ".join([SENTENCE] * len(tiles))


def test_in_a_tile_with_room_for_one_line_under_the_chin_it_has_one():
    low = [(0, 6, "Ada", (0.2, 0.58, 0.3, 0.85)), (0, 6, "Bo", (0.7, 0.58, 0.8, 0.85))]
    high = [(0, 6, "Cy", (0.2, 0.1, 0.3, 0.3)), (0, 6, "Di", (0.7, 0.1, 0.8, 0.3))]
    shown = lay_out(staged.result(seen=low + high, captions=[(0, 6, "Ada", SENTENCE)]))
    assert all(len(i.lines) == 1 and i.box.x2 < 0.5 and i.box.y1 >= 0.85 for i in shown)


@pytest.mark.parametrize("preset", [None, *PRESETS])
def test_it_keeps_off_text_only_while_that_is_shown(preset):
    text = ScreenText(0, 3, "Ada Lovelace, mathematician", (0.1, 0.8, 0.7, 0.92))
    made = staged.result(captions=[(0, 2, "Ada", "Hello there."), (5, 7, "Ada", "Goodbye.")])
    during, after = lay_out(replace(made, screen_text=(text,)), rules=choose_rules(preset))
    assert not meets(during.box, text.box) and not during.covers and after.at_bottom


def test_beside_a_slide_it_keeps_off_the_slides_text():
    lines = [ScreenText(0, 4, "A point", (0.05, y, 0.72, y + 0.06)) for y in (0.1, 0.3, 0.45, 0.6)]
    made = staged.result(
        seen=[(0, 4, "Ada", (0.84, 0.06, 0.92, 0.24))], captions=[(0, 4, "Ada", SENTENCE)]
    )
    shown = lay_out(replace(made, screen_text=tuple(lines)))
    assert not any(meets(item.box, line.box) for item in shown for line in lines)


def test_plain_placement_keeps_the_times_and_names_each_change_of_speaker():
    captions = [(0, 4, "Ada", "Hi."), (4, 6, "Ada", "So."), (6, 8, "Bo", "No.")]
    made = staged.result(seen=[(0, 8, "Ada", LEFT)], captions=captions, cuts=[2])
    assert [(i.start, i.end, i.at_bottom, *i.lines) for i in lay_out(made, "bottom")] == [
        (0, 4, True, "Ada: Hi."),
        (4, 6, True, "So."),
        (6, 8, True, "Bo: No."),
    ]


def test_each_word_has_its_place_in_the_lines_and_its_time():
    (item,) = lay_out(staged.result(captions=[(1, 5, None, SENTENCE)]))
    assert [item.lines[w.line][w.first : w.last] for w in item.words] == SENTENCE.split()
    assert (item.words[0].start, item.words[-1].end) == (1, 5)
    assert all(a.end <= b.start + 1e-6 for a, b in zip(item.words, item.words[1:], strict=False))
