"""Corrections of words: their speakers and their text."""

import json
import random

import made_up
import pytest
from made_up import Line

from castline import InputError, load
from castline.cast.forget import forget_person
from castline.corrections.entries import Correction, Wording
from castline.result import Passage, Words, text_of
from castline.words.passages import TimedWord, timed_passage

SAID = ["Is it redy now?", "Yes, it is.", "Then we go home.", "So we go."]


def transcript(texts=SAID, shift=0.0):
    """Line n is said from 3.6 n seconds, in the turns of Ada and Bo."""
    words = [
        TimedWord(word, start := 3.6 * n + 0.6 * k + 0.3 + shift, start + 0.4)
        for n, text in enumerate(texts)
        for k, word in enumerate(text.split())
    ]
    return Words((timed_passage(0, 15, " ".join(texts), words),), segments=True)


@pytest.fixture
def analyse(tmp_path):
    evidence = made_up.evidence([Line(name, (name,)) for name in ["Ada", "Bo"] * 2])
    return lambda words: made_up.analysis(
        tmp_path / "a", evidence, made_up.cast(["Ada", "Bo"]), words
    )


def lines(analysis):
    for caption, words in zip(analysis.captions, analysis.result.caption_words(), strict=True):
        assert caption.text == text_of(words, lines=True)
        assert {word.person for word in words} == {caption.person}
    return [(caption.person and caption.person.name, caption.text) for caption in analysis.captions]


def speakers(analysis):
    return [word.person and word.person.name for word in analysis.words]


@pytest.mark.parametrize("name", ["Ada", "Bo", "Cy", None])
@pytest.mark.parametrize("row", [0, 1, 3, 4, 6])
def test_one_word_moves_alone_and_undo_brings_it_back(analyse, row, name):
    analysis = analyse(transcript())
    before, word = speakers(analysis), analysis.words[row]
    analysis.reassign_words(word, name)
    assert speakers(load(analysis.path)) == [*before[:row], name, *before[row + 1 :]]
    assert analysis.words[row].confidence == 1 and lines(analysis)
    under = [turn.person.name for turn in analysis.turns if turn.start < word.middle < turn.end]
    assert under == [name] * bool(name)
    analysis.undo()
    assert speakers(analysis) == before


@pytest.mark.parametrize("name", ["Bo", None])
def test_a_span_moves_its_words(analyse, name):
    analysis = analyse(transcript())
    analysis.reassign((1.4, 3.0), name)
    assert speakers(analysis)[:4] == ["Ada", "Ada", name, name]


def test_given_words_follow_a_rename_and_yield_to_a_later_span(analyse):
    analysis = analyse(transcript())
    analysis.reassign_words(analysis.find("redy")[0], "Cy")
    analysis.rename("Cy", "Di")
    assert speakers(analysis)[:4] == ["Ada", "Ada", "Di", "Ada"]
    analysis.reassign((0, 3), "Bo")
    assert speakers(analysis)[:4] == ["Bo"] * 4


def test_a_reworded_dash_caption_keeps_its_words_when_a_line_is_reassigned(analyse):
    analysis = analyse(Words((Passage(0.5, 3, "- Is it redy?\n- Yes it iz."),)))
    analysis.reword(1.0, "- Is it quite ready?\n- Yes, it is.")
    analysis.reassign((0.3, 1.8), "Bo")
    assert lines(analysis) == [("Bo", "Is it quite ready?"), ("Ada", "Yes, it is.")]


def test_a_word_that_was_typed_can_be_given_away(analyse):
    analysis = analyse(transcript())
    analysis.reword(analysis.find("now")[0], "now? Sure.")
    analysis.reassign_words(analysis.find("sure")[0], "Bo")
    assert lines(analysis)[:2] == [("Ada", "Is it redy now?"), ("Bo", "Sure.")]


def test_a_rewording_outlives_another_transcript_or_is_named_in_a_note(analyse):
    analyse(transcript()).reword(1.0, "Is it ready now?")
    assert (
        lines(analyse(transcript(["Is it Reddy now", *SAID[1:]], 0.2)))[0][1] == "Is it ready now?"
    )
    other = analyse(transcript(["Quite other words here.", *SAID[1:]]))
    assert "'Is it ready now?'" in other.result.notes[-1]
    assert lines(analyse(transcript()))[0][1] == "Is it ready now?"


def test_replace_keeps_punctuation_and_is_one_step(analyse):
    analysis = analyse(transcript())
    assert analysis.replace("We Go", "they went").summary == "Replaced the words in 2 places"
    assert [text for _, text in lines(analysis)[2:]] == ["Then they went home.", "So they went."]
    analysis.undo()
    assert [text for _, text in lines(analysis)] == SAID
    with pytest.raises(InputError, match="Nobody says 'hom'"):
        analysis.replace("hom", "x")


def test_a_stale_word_is_refused(analyse):
    analysis = analyse(transcript())
    (word,) = analysis.find("redy")[0]
    analysis.reword(word, "ready")
    with pytest.raises(InputError, match="changed or gone"):
        analysis.reassign_words(word, "Bo")


@pytest.mark.parametrize("seed", range(6))
def test_any_run_of_corrections_does_just_what_each_asks(analyse, seed):
    rng, analysis = random.Random(seed), analyse(transcript())
    for _ in range(8):
        words, first = analysis.words, rng.randrange(len(analysis.words))
        last = min(first + rng.randint(1, 3), len(words))
        texts, people = [word.text for word in words], speakers(analysis)
        if rng.random() < 0.5:
            texts[first:last] = new = rng.choices(["we", "go", "Yes.", "so,"], k=rng.randint(1, 4))
            analysis.reword(words[first:last], " ".join(new))
            people[first:last] = speakers(analysis)[first : first + len(new)]
        else:
            people[first:last] = [name := rng.choice(["Ada", "Bo", "Cy"])] * (last - first)
            analysis.reassign_words(words[first:last], name)
        assert ([word.text for word in analysis.words], speakers(analysis)) == (
            texts,
            people,
        )
        assert lines(analysis)


def test_an_analysis_saved_without_words_gets_them_with_its_rewordings(analyse):
    analysis = analyse(Words((Passage(0, 3, "ADA: Is it\nredy?"), Passage(3.6, 6, "Yes."))))
    analysis.log.append(Correction("", wordings=(Wording(0, 3, "Is it\nready?", "Is it\nredy?"),)))
    manifest = load(analysis.path).path / "analysis.json"
    stored = json.loads(manifest.read_text())
    del stored["words"]
    manifest.write_text(json.dumps(stored))
    assert text_of(load(analysis.path).words) == "Is it ready? Yes."
    for file in analysis.path.glob("evidence-*"):
        file.unlink()
    assert speakers(load(analysis.path)) == ["Ada"] * 3 + ["Bo"]


def test_a_forgotten_name_leaves_the_words_that_were_given_away(analyse, tmp_path):
    analysis = analyse(transcript(["Here is Ada now.", *SAID[1:]]))
    analysis.reassign_words(analysis.find("is Ada")[0], "Bo")
    forget_person("Ada", tmp_path, [analysis.path])
    assert "Ada" not in analysis.log.path.read_text()
    assert speakers(load(analysis.path))[1:3] == ["Bo", "Bo"]


def test_a_rewording_follows_subtitles_that_are_brought_into_time(analyse):
    analyse(Words((Passage(4, 6, "Helo."),))).reword(5.0, "Hello.")
    moved = analyse(Words((Passage(0.5, 2.5, "Helo."),), retiming=(1, -3.5)))
    assert lines(moved) == [("Ada", "Hello.")]


def test_a_rewording_that_a_new_transcript_agrees_with_needs_no_note(analyse):
    analyse(transcript()).replace("redy", "ready")
    assert not analyse(transcript(["Is it ready now?", *SAID[1:]])).result.notes


def test_words_that_were_nobodys_can_be_given_back_with_their_span(analyse):
    analysis = analyse(transcript())
    analysis.reassign((0, 3), None)
    analysis.reassign((0, 3), "Bo")
    assert speakers(analysis)[:4] == ["Bo"] * 4


def test_trimming_a_turn_leaves_its_last_word_in_its_sentence(analyse):
    analysis = analyse(transcript())
    analysis.move(1.0, 0, 2.2)
    assert speakers(analysis)[:4] == ["Ada"] * 4


def test_a_display_name_with_no_turn_keeps_its_words_and_can_be_renamed(analyse):
    said = (Passage(0, 3, "Hello.", "Ada"), Passage(3.1, 3.5, "Hi.", "cy@example.org"))
    analysis = analyse(Words(said))
    analysis.rename("cy@example.org", "Cy")
    analysis.reassign(4.0, "Bo")
    assert lines(analysis) == [("Ada", "Hello."), ("Cy", "Hi.")]
    assert [person.name for person in analysis.people] == ["Ada", "Bo", "Cy"]
