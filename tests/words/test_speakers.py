import random

import made_up
import pytest
import staged

from castline.decide.decide import decide
from castline.evidence import Cast
from castline.result import BY_HAND, Passage, Words
from castline.settings import Settings
from castline.words.captions import UNHEARD_NOTE, with_captions
from castline.words.tags import with_tags
from castline.words.transcripts import timed_passage

TWO = [(0, 2, "Ada"), (2.1, 4, "Bo")]


def captions(turns, *passages, segments=False, **options):
    result = with_captions(staged.result(turns), Words(passages, segments=segments), **options)
    return [(caption.person and caption.person.name, caption.text) for caption in result.captions]


def tags(*texts, cast=()):
    words = Words(tuple(Passage(n, n + 1, text) for n, text in enumerate(texts)))
    hints = with_tags(made_up.cast(cast) if cast else Cast(), words).hints
    return hints.name.tolist()


def test_a_caption_goes_to_whoever_speaks_most_of_it():
    assert captions(TWO, Passage(0.2, 2.5, "It lingers.")) == [("Ada", "It lingers.")]


def test_sounds_and_words_far_from_speech_are_nobodys():
    found = captions(TWO, Passage(0, 1, "[door slams]"), Passage(9, 10, "THE END"))
    assert found == [(None, "[door slams]"), (None, "THE END")]


def test_dashes_split_a_caption_between_two_speakers():
    assert captions(TWO, Passage(0, 4, "- Ready?\n- No, not yet.")) == [
        ("Ada", "Ready?"),
        ("Bo", "No, not yet."),
    ]


def test_dashes_with_one_voice_keep_the_caption_whole_and_unnamed():
    assert captions(TWO[:1], Passage(0, 2, "- Ready?\n- No.")) == [(None, "- Ready?\n- No.")]


def test_a_minus_sign_is_not_a_dash():
    assert captions(TWO, Passage(0, 2, "-5 degrees")) == [("Ada", "-5 degrees")]


def test_sure_turns_split_at_the_end_of_a_sentence():
    found = captions(TWO, Passage(0, 4, "Are you ready? No, I am not."))
    assert found == [("Ada", "Are you ready?"), ("Bo", "No, I am not.")]


@pytest.mark.parametrize(
    ("turns", "text"),
    [
        ([(0, 2.1, "Ada"), (2.1, 4, "Bo", 0.7)], "Are you ready? No, I am not."),
        ([(0, 3.6, "Ada"), (3.6, 4, "Bo")], "Are you ready to go out? No."),
        ([(0, 4, "Ada"), (1.5, 2.5, "Bo")], "Are you ready? No, I am not."),
        (TWO, "One sentence all the way through"),
        (TWO, "We will ask Dr. House about it"),
    ],
)
def test_weak_evidence_splits_nothing(turns, text):
    assert captions(turns, Passage(0, 4, text)) == [("Ada", text)]


def test_word_times_place_the_split():
    words = [
        ("Well,", 0, 0.9),
        ("no.", 1, 1.9),
        *(
            (w, 2.2 + n / 4, 2.4 + n / 4)
            for n, w in enumerate(["But", "you", "said.", "You", "really", "did."])
        ),
    ]
    passage = timed_passage(0, 4, "Well, no. But you said. You really did.", words)
    assert captions(TWO, passage, segments=True) == [
        ("Ada", "Well, no."),
        ("Bo", "But you said. You really did."),
    ]


@pytest.mark.parametrize("seed", range(30))
def test_no_word_is_changed_lost_or_reordered(seed):
    rng, turns, now = random.Random(seed), [], 0
    for _ in range(12):
        turns.append((now, now := now + rng.uniform(0.3, 6), rng.choice(["Ada", "Bo", "Cy"])))
    vocabulary = [
        "so",
        "well,",
        "yes.",
        "why?",
        "日本語です。",
        "1,5",
        "-7",
        "supercalifragilistic",
    ]
    texts = [rng.choice(vocabulary) for _ in range(90)]
    step = now / len(texts)
    words = [(text, n * step, (n + 0.8) * step) for n, text in enumerate(texts)]
    passage = timed_passage(0, now, " ".join(texts), words if seed % 3 else ())
    segments = seed % 2 == 0
    made = with_captions(staged.result(turns), Words((passage,), segments=segments)).captions
    assert "".join("".join(c.text.split()) for c in made) == "".join(texts)
    assert all(0 <= c.start < c.end <= now + 1e-3 for c in made)
    if segments:
        assert max(len(c.text) for c in made) <= 84
        assert max(c.end - c.start for c in made) <= 7.001


def test_tags_in_every_style_are_names():
    assert tags("ADA: Hi.", "[Bo] Hi.", "- DR. WHO (softly): Hi.", ">> CY: Hi.") == [
        "Ada",
        "Bo",
        "Dr. Who",
        "Cy",
    ]
    assert tags("李明：你好", "李明：再见") == ["李明", "李明"]  # noqa: RUF001


@pytest.mark.parametrize(
    "text",
    [
        *("Remember: be kind.", "WOMAN 2: Hi.", "MAN ON TV: Hi.", "[Laughs] Hi.", "[MUSIC] Hi."),
        *("[sighs] Hi.", "[Thunder]", "At 10:30 sharp.", "SPEAKER_01: Hi.", "NOTE: a draft"),
        *("(Softly) Hi.", "[Door slams] Hi.", "See https://example.org", "[Thunder] Hi."),
    ],
)
def test_prose_sounds_and_roles_are_not_names(text):
    assert tags(text) == []


def test_tags_take_the_casts_spelling():
    assert tags("ada lovelace: Hi.", "ADA: Hi.", "[MCKAY] Hi.", cast=["Ada Lovelace", "McKay"]) == [
        "Ada Lovelace",
        "Ada Lovelace",
        "McKay",
    ]


def test_one_tag_names_a_person_throughout_with_no_cast():
    evidence = made_up.evidence([made_up.Line(name, (name,)) for name in "ABABAB"])
    texts = ["ADA: One.", "[Bo] Two.", "Three.", "Four.", "Five.", "Six."]
    words = Words(tuple(Passage(3.6 * n, 3.6 * n + 3, text) for n, text in enumerate(texts)))
    result = with_captions(decide(evidence, with_tags(Cast(), words), Settings()), words)
    assert [caption.person.name for caption in result.captions] == ["Ada", "Bo"] * 3
    assert [caption.text for caption in result.captions[:2]] == ["One.", "Two."]


def test_a_tag_outranks_the_turns_and_a_correction_outranks_the_tag():
    passage = Passage(0, 2, "BO: Hello.")
    assert captions(TWO, passage) == [("Bo", "Hello.")]
    assert captions([(0, 2, "Ada", 1.0, {BY_HAND: 9}), TWO[1]], passage) == [("Ada", "Hello.")]
    assert captions(TWO, passage, renamed={"Bo": "Ada", "Ada": "Bo"}) == [("Ada", "Hello.")]


def test_a_tag_that_names_nobody_stays_in_the_text():
    assert captions(TWO, Passage(9, 10, "CY: Hello.")) == [(None, "CY: Hello.")]


def test_subtitles_for_another_video_are_noted_once():
    words = Words(tuple(Passage(10 + n, 11 + n, "Hello.") for n in range(10)))
    result = with_captions(with_captions(staged.result(TWO), words), words)
    assert result.notes == (UNHEARD_NOTE,)
    assert with_captions(result, Words()).notes == ()
