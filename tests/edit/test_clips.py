from dataclasses import replace

import numpy as np
import pytest
import staged
import studio
from studio import talk
from typer.testing import CliRunner

from castline.cli import app
from castline.edit.clips import Stretch, find_stretches
from castline.edit.draw.reframed import said_between
from castline.errors import InputError
from castline.media.container import probe
from castline.result import Person
from castline.words.tokens import with_even_words


def spoken(*captions):
    return with_even_words(talk([row[:3] for row in captions], captions=captions))


def texts(made, **options):
    return [
        " ".join(word.text for word in said_between(made, each.start, each.end).words)
        for each in find_stretches(made, **options)
    ]


def test_a_stretch_goes_on_through_a_yeah_and_holds_whole_sentences():
    made = spoken(
        (0, 4, "Ada", "This is first."),
        (4, 4.5, "Bo", "Yeah."),
        (4.5, 10, "Ada", "This is second. And then I"),
        (10, 12, "Bo", "Let me stop you there."),
        (12, 20, "Ada", "went on. Here is more of it."),
    )
    assert texts(made, min_seconds=3) == [
        "This is first. Yeah. This is second.",
        "Here is more of it.",
    ]
    assert texts(made, person=Person("Bo"), min_seconds=1) == ["Let me stop you there."]


def test_a_long_talk_is_parted_at_sentence_ends_with_no_word_lost():
    made = spoken(
        *((7 * n, 7 * n + 6.5, "Ada", f"Sentence number {n} ends here.") for n in range(20))
    )
    parts = texts(made, max_seconds=30)
    assert " ".join(parts) == " ".join(caption.text for caption in made.captions)
    assert all(part.startswith("Sentence") and part.endswith(".") for part in parts)
    assert all(5 <= each.end - each.start <= 30 for each in find_stretches(made, max_seconds=30))


def test_with_no_words_a_long_turn_is_parted_where_it_is_quiet(tmp_path):
    sound = np.random.default_rng(0).normal(0, 0.1, 16000 * 16)
    sound[7 * 16000 : round(7.6 * 16000)] = 0
    video = studio.film(tmp_path / "a.mp4", [studio.room((32, 18))] * 16, 1, [sound])
    first, second = find_stretches(staged.filmed(talk([(0, 16, "Ada")]), video), max_seconds=12)
    assert 7 < first.end == second.start < 7.6


def test_a_clip_does_not_open_on_a_flash_of_the_scene_before():
    made = replace(talk([(3, 9, "Ada")], seconds=12), cuts=np.array([2.92, 9.2]))
    (stretch,) = find_stretches(made)
    assert (stretch.start, stretch.end) == (2.92, 9.2)


@pytest.mark.parametrize("name", ["../../etc", "a:b*c?", ".", "李" * 200, staged.AWKWARD])
def test_any_name_makes_a_plain_file_name(name):
    stem = Stretch(3725.9, 3730, Person(name)).stem
    assert stem.endswith("-01-02-05") and len(stem.encode()) < 200
    assert not set(stem) & set('<>:"/\\|?*.') and not stem.startswith("-")


def test_the_command_writes_a_file_for_each_stretch(tmp_path):
    video = studio.film(tmp_path / "a.mp4", [studio.room()] * 40, 5, [studio.bursts(8)])
    made = spoken((0.5, 3, "Ada", "Here is one."), (4, 7, "Bo", "And here is another."))
    analysis = studio.analysis(made, video)
    options = ["--min-seconds", "2", "--person", "bo", "--follow", "1:1", "--height", "120"]
    ran = CliRunner().invoke(app, ["clips", str(analysis.path), str(tmp_path / "clips"), *options])
    assert ran.stdout.split() == [str(clip := tmp_path / "clips/Bo-00-00-03.mp4")]
    assert (probe(clip).width, probe(clip).duration) == (120, pytest.approx(3.65, abs=0.2))
    with pytest.raises(InputError, match="Lower --min-seconds"):
        analysis.clips(tmp_path / "none")
    with pytest.raises(InputError, match="Nobody is called Cy"):
        analysis.clips(tmp_path / "none", person="Cy")
