"""Where lines and captions break, in any script."""

import pytest
import staged

from castline.export.captions.layout import lay_out
from castline.export.captions.rules import choose_rules
from castline.export.wrap import right_to_left


def lines(text, seconds=6, name=None, preset=None, **overrides):
    made = staged.result(captions=[(0, seconds, name, text)])
    return [item.lines for item in lay_out(made, rules=choose_rules(preset, overrides))]


@pytest.mark.parametrize(
    "wanted",
    [
        ("Well, that is what you do with patients:", "you give them their medicine."),
        ("I made it sound a bit cooler, yeah.", "The rest is true."),
        ("We took the last of the medicine", "to the old man in the corner room."),
        ("She could have gone", "if the weather had been any good."),
        ("We are going to hear again", "from Dr. Grace Hopper about it."),
        ("Yesterday she counted", "a hundred and two empty seats."),
        ("Wir haben gestern den ganzen Abend", "mit dem neuen Nachbarn geredet."),
        ("Nous avons passé toute la soirée", "dans le jardin de la voisine !"),
        ("Мы долго говорили про это,", "но так ничего и не решили вчера."),
    ],
)
def test_lines_break_at_phrases(wanted):
    assert lines(" ".join(wanted)) == [wanted]


def test_a_thai_line_breaks_before_a_connective_and_not_inside_a_compound():
    wanted = ("เมื่อวานนี้พวกเราเดินทางไปโรงพยาบาล", "เพื่อเยี่ยมคุณยายที่กำลังพักรักษาตัวอยู่")
    assert lines("".join(wanted)) == [wanted]


def test_the_sources_own_break_is_kept_unless_a_preset_cuts_afresh():
    assert lines("Short,\nand a longer line.") == [("Short,", "and a longer line.")]
    assert lines("Short,\nand a longer line.", preset="plain") == [("Short, and a longer line.",)]


def test_three_lines_become_two_and_a_name_never_adds_a_third():
    assert lines("One of them\nwas here,\nand left.") == [("One of them was here,", "and left.")]
    text = "The first line is as long as lines get, and the second one is just as long, too."
    shown = lines(text, name="Ada Lovelace")
    assert max(map(len, shown)) == 2 and len(shown) == 2
    assert " ".join(line for caption in shown for line in caption) == f"Ada Lovelace: {text}"


def test_the_sources_two_dashes_stay_on_their_own_lines():
    assert lines("- Ready?\n- Yes.", 1.5, preset="netflix") == [("- Ready?", "- Yes.")]


@pytest.mark.parametrize(
    "words",
    [
        [
            "昨日の",
            "会議で",
            "ショッピングセンターの",
            "プロジェクトは",
            "まだ",
            "終わって",
            "いません。",
        ],
        ["เมื่อ", "วาน", "นี้", "พวก", "เรา", "เดิน", "ทาง", "ไป", "โรง", "พยาบาล", "เพื่อ", "เยี่ยม"],
        [
            "我们",
            "昨天下午",
            "讨论",
            "《项目",
            "管理",
            "手册》",
            "其实",
            "没有",
            "正式",
            "出版",
            "发行。",
        ],
    ],
)
@pytest.mark.parametrize("length", [24, 30, 42])
def test_scripts_without_spaces_break_between_words(words, length):
    shown = [line for caption in lines("".join(words * 2), line_length=length) for line in caption]
    allowed = {"".join((words * 2)[:n]) for n in range(2 * len(words) + 1)}
    assert len(shown) > 1 and "".join(shown) == "".join(words * 2)
    assert all("".join(shown[:n]) in allowed for n in range(len(shown)))


def test_a_word_longer_than_a_line_is_broken_between_letters_and_not_lost():
    word = "a\u0301\u0323" * 30
    shown = [line for caption in lines(word, line_length=10) for line in caption]
    assert [len(line) for line in shown] == [20, 20, 20]


@pytest.mark.parametrize("name", [None, "Speaker 1"])
@pytest.mark.parametrize(
    "text", ["אתמול בערב קניתי בחנות הגדולה\niPhone חדש ויקר מאוד!", "iPhone זה מה שקניתי!"]
)
def test_a_caption_has_one_direction(text, name):
    (shown,) = lines(text, name=name)
    assert all(map(right_to_left, shown)) and any(line[0] == "\u200f" for line in shown)


def test_a_hebrew_name_does_not_turn_an_english_line_around():
    assert lines("How are you?", name="דנה") == [("\u200eדנה: How are you?",)]
