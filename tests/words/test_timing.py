import random
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from castline.result import Passage, Words, text_of
from castline.words.retiming import FILM, retimed
from castline.words.timing import Speech
from castline.words.tokens import spread_words
from castline.words.utterances import utterances


def speech(spans, seconds):
    time = np.arange(seconds * 25) / 25
    chance = sum(1.0 * ((start <= time) & (time < end)) for start, end in spans)
    return Speech(chance, np.zeros_like(time))


def timed(passages, heard):
    return [word for said in utterances(Words(passages), [], heard) for word in said.words]


def test_words_are_laid_on_the_speech_inside_their_caption():
    caption = Passage(0, 7, "Are you coming? I really could not say.")
    words = timed((caption,), speech([(1, 2.3), (4, 5.2)], 8))
    edges = [words[0].start, words[2].end, words[3].start, words[-1].end]
    assert edges == approx([1, 2.3, 4, 5.2], abs=0.1)


def test_with_no_speech_heard_words_share_their_caption_evenly():
    words = timed((Passage(2, 4, "one two"),), Speech.unknown())
    assert [(word.start, word.end) for word in words] == [(2, 3), (3, 4)]


def test_lines_under_one_time_find_their_own_speech():
    lines = ["Shall we begin now?", "Yes.", "Then I will read the minutes."]
    passages = tuple(Passage(3 * n, 3 * n + 3, t, continues=n > 0) for n, t in enumerate(lines))
    said = utterances(Words(passages), [], speech([(0.5, 1.8), (2.4, 2.9), (6, 7.8)], 9))
    assert [line.words[0].start for line in said] == approx([0.5, 2.4, 6], abs=0.1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Well, it's 3.5%.", ["Well,", "it's", "3.5%."]),
        ("Dr.\xa0King", ["Dr.", "King"]),
        ("Vraiment ? Oui", ["Vraiment ?", "Oui"]),
        ("你好。「我用Mac」", ["你", "好。", "「我", "用", "Mac」"]),
        ("コーヒーです", ["コーヒー", "で", "す"]),
        ("เมื่อวาน", ["เมื่", "อ", "วา", "น"]),
    ],
)
def test_text_splits_into_words_and_joins_again(text, expected):
    words = spread_words(text, 0, 1)
    assert ([word.text for word in words], text_of(words)) == (expected, text)


def dialogue(seed):
    rng, now, passages = random.Random(seed), 35.0, []
    while now < 280:
        seconds = rng.uniform(0.8, 4)
        passages.append(Passage(now, now + seconds + 0.3, "word " * round(3 * seconds)))
        now += seconds + rng.choice([0.3, 0.4, 1, 2.5])
    return Words(tuple(passages)), speech([(p.start, p.end - 0.3) for p in passages], 300)


@pytest.mark.parametrize(
    ("rate", "shift", "note"),
    [
        (1, 2, "were 2.0 s late"),
        (1, -30, "were 30.0 s early"),
        (FILM / 25, 0, "made for 25 frames a second in place of 23.976, and"),
        (25 / FILM, 7, "made for 23.976 frames a second in place of 25 and 6.7 s late"),
    ],
)
def test_subtitles_are_brought_into_time(rate, shift, note):
    right, heard = dialogue(0)
    off = [
        replace(p, start=p.start * rate + shift, end=p.end * rate + shift) for p in right.passages
    ]
    found = retimed(Words(tuple(off)), heard)
    assert [p.start for p in found.passages] == approx([p.start for p in right.passages], abs=0.1)
    assert note in found.notes[0]


def test_subtitles_in_time_or_for_another_video_are_left_alone():
    right, heard = dialogue(0)
    for words in (right, *(dialogue(seed)[0] for seed in range(1, 6))):
        assert retimed(words, heard) is words
    assert retimed(right, Speech.unknown()) is right
