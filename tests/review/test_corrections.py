"""Corrections on made-up evidence: what they must do, teach and leave alone."""

from dataclasses import replace

import made_up
import numpy as np
import pytest
from made_up import Line

from castline import InputError, load
from castline.result import BY_HAND, Passage, Words

RANDOM = np.random.default_rng(0)


def names(analysis):
    return [turn.person.name for turn in analysis.turns]


def everything(analysis):
    return analysis.people, analysis.turns, analysis.captions, analysis.faces.person.tolist()


def with_voice(evidence, added):
    embeddings = made_up.unit(evidence.segments.embedding + added)
    return replace(evidence, segments=replace(evidence.segments, embedding=embeddings))


def words(*rows):
    return Words(tuple(Passage(*row) for row in rows))


def test_a_rename_needs_no_evidence_and_leaves_other_numbers(analysis):
    (analysis.path / analysis.inputs.evidence).unlink()
    analysis.rename("speaker 1", " Ada  Lovelace ")
    assert names(load(analysis.path)) == ["Ada Lovelace", "Speaker 2", "Speaker 3"] * 4
    analysis.undo()
    assert names(analysis) == ["Speaker 1", "Speaker 2", "Speaker 3"] * 4


def test_numbers_stay_through_a_merge_and_are_never_used_twice(analysis):
    analysis.merge("Speaker 1", "Speaker 2")
    assert names(analysis) == ["Speaker 2", "Speaker 2", "Speaker 3"] * 4
    analysis.split([7.5])
    assert names(analysis)[:3] == ["Speaker 2", "Speaker 2", "Speaker 4"]


def test_people_who_are_seen_together_still_merge(analyse):
    analysis = analyse(made_up.evidence([Line(n, ("Ada", "Bo")) for n in ["Ada", "Bo"] * 6]))
    analysis.merge("Speaker 2", "Speaker 1")
    assert [person.name for person in analysis.people] == ["Speaker 1"]


def test_one_turn_teaches_those_like_it(analyse):
    """On the phone Ada sounds just different enough to be taken for someone else."""
    lines = [Line("Ada", ("Ada",)), Line("Bo", ("Bo",)), Line("Ada by phone")] * 4
    evidence, own = made_up.evidence(lines), made_up.sample("voice", "Ada", RANDOM, 0)
    by_phone = (np.arange(len(evidence.segments)) // 2 % 3 == 2)[:, None]
    for likeness in np.arange(1, 0, -0.05, np.float32):
        analysis = analyse(with_voice(evidence, likeness * own * by_phone))
        if len(analysis.people) == 3:
            break
    analysis.rename("Speaker 1", "Ada")
    outcome = analysis.reassign(analysis.turns[2], "Ada")
    assert names(analysis) == ["Ada", "Speaker 2", "Ada"] * 4
    assert [(change.was, change.now) for change in outcome.changes] == [("Speaker 3", "Ada")] * 3


def test_a_name_does_not_freeze_wrong_turns(analyse):
    """Twins are first taken for one person; one turn of the second brings the rest."""
    lines = [Line(name, lips=0) for name in ["Ada"] * 5 + ["Twin"] * 4]
    lines = [replace(line, seconds=4 if line.speaker == "Ada" else 3) for line in lines]
    evidence = made_up.evidence(lines)
    ada, twin = (made_up.sample("voice", name, RANDOM, 0) for name in ("Ada", "Twin"))
    is_twin = evidence.segments.start[:, None] > 22 * 25
    for likeness in np.arange(0.1, 0.7, 0.01, np.float32):
        analysis = analyse(with_voice(evidence, likeness * is_twin * (ada - twin)))
        if len(analysis.people) == 1:
            break
    assert len(analysis.people) == 1
    analysis.rename("Speaker 1", "Ada")
    outcome = analysis.split([analysis.turns[6]], "Twin")
    assert names(analysis) == ["Ada"] * 5 + ["Twin"] * 4
    assert [(change.was, change.now) for change in outcome.changes] == [("Ada", "Twin")] * 3


def test_what_was_set_by_hand_stays_against_all_evidence(analysis):
    analysis.reassign(0.5, "Speaker 2")
    analysis.move(4.0, 3.71, 5.03)
    analysis.reassign(8.0, "Speaker 1")
    analysis.merge("Speaker 3", "Speaker 1")
    by_hand = [(t.start, t.end, t.person.name) for t in analysis.turns if BY_HAND in t.cues]
    assert by_hand == [(0, 3, "Speaker 2"), (3.71, 5.03, "Speaker 2"), (7.2, 10.2, "Speaker 1")]
    assert not [turn for turn in analysis.turns if 5.03 <= turn.start < 7.2]


def test_nobodys_turn_does_not_take_the_rest_of_a_person(analysis):
    outcome = analysis.reassign(0.5, None)
    assert names(analysis) == (["Speaker 1", "Speaker 2", "Speaker 3"] * 4)[1:]
    assert outcome.changes == ()
    assert analysis.faces.at(1.0).speaking.max() < 0.1


def test_a_growing_turn_takes_from_its_neighbour(analysis):
    analysis.move(0.5, 0, 4.5)
    assert [(t.start, t.end) for t in analysis.turns[:2]] == [(0, 4.5), (4.5, 6.6)]


def test_a_span_in_silence_becomes_a_turn(analysis):
    analysis.reassign((3.1, 3.5), "Speaker 3")
    turn = analysis.turns[1]
    assert (turn.start, turn.end, turn.person.name) == (3.1, 3.5, "Speaker 3")


def test_reassigning_one_side_of_an_overlap_keeps_the_other(analyse, talk):
    evidence = made_up.evidence([Line(line.speaker, pause=0) for line in talk])
    segments = evidence.segments
    segments.voices[1], segments.embedding[1] = (
        2,
        made_up.unit(segments.embedding[1] + segments.embedding[2]),
    )
    analysis = analyse(evidence)
    first, second = analysis.turns[:2]
    assert second.start < first.end
    analysis.reassign(first, "Speaker 3")
    assert names(analysis)[:2] == ["Speaker 3", "Speaker 2"]
    assert analysis.turns[1].start == second.start


def test_a_face_is_found_again_by_its_place(analyse):
    lines = [Line(name, ("Ada", "Bo")) for name in ["Ada", "Bo"] * 3] + [Line("Ada", ("Ada", "Cy"))]
    analysis = analyse(made_up.evidence(lines))
    analysis.reassign_face(22.0, (0.75, 0.35), "Cy")
    lines[-1] = replace(lines[-1], seen=("Ada", "Cy"))
    lines[0] = replace(lines[0], seen=("Ada", "Passer-by", "Bo"))
    again = analyse(made_up.evidence(lines, seed=5))
    assert [again.people[n].name for n in again.faces.at(22.0).person] == ["Speaker 1", "Cy"]


def test_undo_and_redo_give_back_exactly_what_was_there(analyse, talk):
    analysis = analyse(made_up.evidence(talk), words=words((0, 3, "Helo"), (3.6, 6.6, "Yes")))
    steps = [
        lambda: analysis.rename("Speaker 1", "Ada"),
        lambda: analysis.reassign(4.0, "Ada"),
        lambda: analysis.rename("Speaker 3", "Cy"),
        lambda: analysis.reword(1.0, "Hello"),
        lambda: analysis.merge("Speaker 2", "Cy"),
        lambda: analysis.reassign_face(1.0, (0.5, 0.3), None),
        lambda: analysis.rename("Ada", None),
        lambda: analysis.move(8.0, 7.0, 9.0),
    ]
    states = [everything(analysis)]
    for step in steps:
        step()
        states.append(everything(analysis))
        assert states[-1] != states[-2]
    for state in states[-2::-1]:
        load(analysis.path).undo()
        assert everything(load(analysis.path)) == state
    for state in states[1:]:
        analysis.redo()
        assert everything(analysis) == state


def test_corrections_outlive_new_evidence_that_numbers_people_otherwise(analyse, talk):
    analysis = analyse(made_up.evidence(talk), words=words((7.2, 10.2, "Helo")))
    analysis.rename("Speaker 2", "Bo")
    analysis.reword(8.0, "Hello")
    talk[0] = Line("Newcomer", ("Newcomer",))
    again = analyse(made_up.evidence(talk, seed=3))
    assert names(again)[:6] == ["Speaker 4", "Bo", "Speaker 3", "Speaker 1", "Bo", "Speaker 3"]
    assert again.captions[0].text == "Hello"


def test_a_later_cast_names_the_numbered_and_not_the_named(analyse, talk):
    evidence = made_up.evidence(talk)
    analysis = analyse(evidence)
    analysis.rename("Speaker 1", "Countess")
    analysis.reassign(4.0, "Speaker 2")
    again = analyse(evidence, made_up.cast(faces=["Ada", "Bo", "Cy"]))
    assert names(again) == ["Countess", "Bo", "Cy"] * 4


def test_a_name_typed_in_error_does_not_follow_into_a_later_cast(analyse, talk):
    evidence = made_up.evidence(talk)
    analysis = analyse(evidence)
    analysis.rename("Speaker 1", "Bo")
    analysis.rename("Bo", "Ada")
    assert names(analyse(evidence, made_up.cast(faces=["Bo"])))[:3] == ["Ada", "Bo", "Speaker 3"]


def test_two_cast_names_can_be_swapped(analyse, talk):
    analysis = analyse(made_up.evidence(talk), made_up.cast(faces=["Ada", "Bo"]))
    for old, new in [("Ada", "x"), ("Bo", "Ada"), ("x", "Bo")]:
        analysis.rename(old, new)
    analysis.reassign(8.0, "Speaker 1")
    assert names(analysis) == ["Bo", "Ada", "Speaker 1"] * 4


def test_a_tagged_caption_follows_its_renamed_person(analyse, talk):
    tagged = words((0, 3, "ADA: One"), (3.6, 6.6, "BO: Two"))
    analysis = analyse(made_up.evidence(talk), words=tagged)
    for old, new in [("Ada", "x"), ("Bo", "Ada"), ("x", "Bo")]:
        analysis.rename(old, new)
    analysis.reassign(8.0, "Cy")
    assert [(c.person.name, c.text) for c in analysis.captions] == [("Bo", "One"), ("Ada", "Two")]


@pytest.mark.parametrize(
    ("correct", "message"),
    [
        (lambda a: a.rename("Zed", "Ada"), "Nobody is called Zed"),
        (lambda a: a.rename("Speaker 1", "speaker 2"), "Merge the two"),
        (lambda a: a.rename("Speaker 1", " "), "no name"),
        (lambda a: a.rename("Speaker 1", "a\x00b"), "no name"),
        (lambda a: a.merge("Speaker 1", "Speaker 1"), "two people"),
        (lambda a: a.reassign(3.3, "Ada"), "Nobody speaks"),
        (lambda a: a.reassign((900, 901), "Ada"), "inside the video"),
        (lambda a: a.move(1.0, 2, float("nan")), "no turn"),
        (lambda a: a.reassign_face(1.0, (0.01, 0.01), "Ada"), "no face"),
        (lambda a: a.reword(1.0, "Hello"), "No caption"),
        (lambda a: a.undo(), "no correction"),
        (lambda a: a.redo(), "no correction"),
    ],
)
def test_a_mistake_is_refused_and_not_logged(analysis, correct, message):
    with pytest.raises(InputError, match=message):
        correct(analysis)
    assert not analysis.log.path.exists()


def test_a_turn_given_to_a_newcomer_takes_no_sure_turns_of_the_same_voice_and_face(drama, tmp_path):
    analysis = drama("preferred", tmp_path / "a")
    turns = [t for t in analysis.turns if t.person.name == "House" and 1.5 < t.duration < 2.6]
    for turn in turns[:3]:
        assert len(analysis.reassign(turn, "Newcomer").changes) <= 1
        analysis.undo()
