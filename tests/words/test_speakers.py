import random

import made_up
import pytest
import staged

from castline.decide.decide import decide
from castline.evidence import Cast
from castline.result import BY_HAND, Passage, Words
from castline.settings import Settings
from castline.words.captions import UNHEARD_NOTE, with_captions
from castline.words.passages import TimedWord, timed_passage
from castline.words.timing import Speech
from castline.words.utterances import utterances, with_tags

TWO = [(0, 2, "Ada"), (2.1, 4, "Bo")]


def captions(turns, *passages, segments=False):
    result = with_captions(staged.result(turns), Words(passages, segments=segments))
    return [(caption.person and caption.person.name, caption.text) for caption in result.captions]


def tags(*texts, cast=()):
    words = Words(tuple(Passage(n, n + 1, text) for n, text in enumerate(texts)))
    return with_tags(Cast(), utterances(words, cast, Speech.unknown())).hints.name.tolist()


def heard(*timed):
    """Whisper's words, each as its text and its end. Each starts where the last one ends."""
    starts = [0, *(end for _, end in timed)]
    words = [TimedWord(text, start, end) for (text, end), start in zip(timed, starts, strict=False)]
    return timed_passage(0, starts[-1], " ".join(word.text for word in words), words)


def evenly(text, start=0.0, pace=0.3):
    return [(word, start + pace * n) for n, word in enumerate(text.split(), 1)]


def words(turns, passage):
    return with_captions(staged.result(turns), Words((passage,), segments=True)).words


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
    assert [said for _, said in captions(turns, Passage(0, 4, text))] == [text]


def test_word_times_place_the_split():
    words = [
        ("Well,", 0, 0.9),
        ("no.", 1, 1.9),
        *(
            (w, 2.2 + n / 4, 2.4 + n / 4)
            for n, w in enumerate(["But", "you", "said.", "You", "really", "did."])
        ),
    ]
    passage = timed_passage(
        0, 4, "Well, no. But you said. You really did.", [TimedWord(*w) for w in words]
    )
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
    words = [TimedWord(text, n * step, (n + 0.8) * step) for n, text in enumerate(texts)]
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
        *("ON PHONE: Hi.", "OVER RADIO: Hi.", "V.O.: Hi.", "WHISPERING: Hi.", "IN SPANISH: Hi."),
        *("LOOK: Hi.", "YOUNG MAN: Hi.", "BREAKING NEWS: Hi.", "TV: Hi.", "MAN'S VOICE: Hi."),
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
    cast = with_tags(Cast(), utterances(words, [], Speech.of(evidence)))
    result = with_captions(decide(evidence, cast, Settings()), words)
    assert [caption.person.name for caption in result.captions] == ["Ada", "Bo"] * 3
    assert [caption.text for caption in result.captions[:2]] == ["One.", "Two."]


def test_a_tag_outranks_the_turns_and_a_correction_outranks_the_tag():
    passage = Passage(0, 2, "BO: Hello.")
    assert captions(TWO, passage) == [("Bo", "Hello.")]
    assert captions([(0, 2, "Ada", 1.0, {BY_HAND: 9}), TWO[1]], passage) == [("Ada", "Hello.")]


def test_a_tag_that_names_nobody_stays_in_the_text():
    assert captions(TWO, Passage(9, 10, "CY: Hello.")) == [(None, "CY: Hello.")]


def test_subtitles_for_another_video_are_noted_once():
    words = Words(tuple(Passage(10 + n, 11 + n, "Hello.") for n in range(10)))
    result = with_captions(with_captions(staged.result(TWO), words), words)
    assert result.notes == (UNHEARD_NOTE,)
    assert with_captions(result, Words()).notes == ()


@pytest.mark.parametrize("opening", ["Look: She", "Listen: I", "Behold: she", "Mira: ella"])
def test_prose_is_no_name_however_often_it_opens_a_line(opening):
    assert tags("Why?", f"{opening} is here.", "And?", f"{opening} was there.", "Oh.") == []


def test_a_voice_on_the_phone_keeps_its_name():
    assert tags("ADA ON PHONE: Hi.", "ADA: Hi.", "BO V.O.: Hi.") == ["Ada", "Ada", "Bo"]


def test_a_reply_with_loose_times_goes_to_its_own_turn():
    turns = [(0, 1.9, "Ada"), (1.9, 3, "Bo"), (2.6, 5, "Ada")]
    passage = heard(
        *evenly("I did not know you were there.", pace=0.24),
        *evenly("Neither did I.", 1.6),
        *evenly("Okay, then I heard a beep.", 2.7),
    )
    assert [text for _, text in captions(turns, passage, segments=True)] == [
        "I did not know you were there.",
        "Neither did I.",
        "Okay, then I heard a beep.",
    ]


def test_a_word_whose_start_runs_back_through_a_pause_is_timed_by_its_end():
    found = words([(0, 1.3, "Ada"), (2.5, 4, "Bo")], heard(*evenly("it is late"), ("so", 2.8)))
    assert (found[-1].person.name, found[-1].start) == ("Bo", pytest.approx(2.5, abs=0.05))


def test_a_yeah_under_anothers_speech_goes_to_its_own_speaker():
    passage = heard(*evenly("So we went there, yeah, and it was shut all day."))
    found = words([(0, 3.5, "Ada"), (1.15, 1.55, "Bo")], passage)
    assert [(w.text, w.overlapped) for w in found if w.person.name == "Bo"] == [("yeah,", True)]


def test_a_sentence_stays_with_its_speaker_through_an_overlap():
    passage = heard(*evenly("So we went there and it was shut all day."))
    found = words([(0, 3.5, "Ada"), (1.15, 1.85, "Bo")], passage)
    assert {word.person.name for word in found} == {"Ada"}


def test_an_interruption_changes_the_speaker_inside_a_sentence():
    passage = heard(*evenly("what I meant to say was no you never did say that"))
    found = words([(0, 1.8, "Ada"), (1.8, 3.6, "Bo")], passage)
    assert [word.person.name for word in found] == ["Ada"] * 6 + ["Bo"] * 6


def test_the_words_of_a_doubtful_turn_are_doubtful():
    passage = heard(*evenly("Are you there?"), *evenly("I am here.", 2))
    found = words([(0, 1, "Ada"), (2, 3, "Bo", 0.6)], passage)
    assert [word.doubtful for word in found] == [False] * 3 + [True] * 3


def test_lyrics_over_a_scrap_of_a_turn_are_nobodys():
    song = Passage(0, 3, "\u266a Jingle bells \u266a")
    assert captions([(1, 1.2, "Speaker 5", 0.18)], song) == [(None, song.text)]
    assert captions([(0, 3, "Ada")], song) == [("Ada", song.text)]
