"""The queue, on made-up evidence with one planted fault each."""

from dataclasses import replace

import made_up
import numpy as np
import pytest
from made_up import Line

from castline.corrections.queue import doubts
from castline.review.state import describe


def test_a_clean_result_has_an_empty_queue(analysis):
    assert analysis.queue() == []


def test_an_unsure_turn_comes_with_what_speaks_against_it(analysis):
    turns = list(analysis.turns)
    turns[4] = replace(turns[4], confidence=0.6, cues={"lips": -2.0}, runner_up="Speaker 3")
    [doubt] = doubts(replace(analysis.result, turns=tuple(turns)), analysis.evidence, [])
    assert (doubt.start, doubt.suggestion) == (14.4, "Speaker 3")
    assert doubt.reason == "60% sure. Going by the lips, it is Speaker 3."


def test_a_missed_change_of_speaker_is_found_inside_a_sure_turn(analysis):
    first, _, *rest = analysis.turns
    run_on = replace(analysis.result, turns=(replace(first, end=6.6), *rest))
    doubt = doubts(run_on, analysis.evidence, [])[0]
    assert (doubt.start, doubt.end, doubt.suggestion) == (3.6, 6.6, "Speaker 2")


def test_loud_sound_with_no_turn_is_asked_about_once(analyse, talk):
    evidence = made_up.evidence(talk)
    evidence.activity.speech[77:88], evidence.activity.level[77:88] = 0.3, 0.1
    analysis = analyse(evidence)
    [doubt] = analysis.queue()
    assert (doubt.start, doubt.end, doubt.person) == (3.08, 3.52, None)
    analysis.reassign((doubt.start, doubt.end), None)
    assert analysis.queue() == []


def test_numbered_people_are_asked_about_once_someone_has_a_name(analysis):
    analysis.rename("Speaker 1", "Ada")
    assert {(d.person, d.whole_person) for d in analysis.queue()} == {
        ("Speaker 2", True),
        ("Speaker 3", True),
    }
    analysis.reassign(4.0, "Speaker 2")
    assert [doubt.person for doubt in analysis.queue()] == ["Speaker 3"]


@pytest.mark.parametrize("kind", ["sound only", "picture only"])
def test_one_sense_alone_can_be_reviewed(analyse, talk, kind):
    lines = [Line(line.speaker) for line in talk] if kind == "sound only" else talk
    analysis = analyse(made_up.evidence(lines, sound=kind == "sound only"))
    analysis.rename("Speaker 1", "Ada")
    analysis.split([analysis.turns[3]], "Twin")
    analysis.reassign(analysis.turns[1], None)
    assert analysis.turns[2].person.name == "Twin"
    assert all(np.isfinite(doubt.worth) for doubt in analysis.queue())
    assert len(describe(analysis)["people"]) == len(analysis.people)
