"""The decision, on small evidence written out here, with no model loaded."""

from dataclasses import replace

import made_up
import numpy as np
import pytest
from made_up import Line

from castline.columns import unit
from castline.decide.decide import decide
from castline.evidence import Cast, Directions, Hints
from castline.settings import Settings

NO_CAST = Cast()
DIALOGUE = [Line("Ada", ("Ada",)), Line("Grace", ("Grace",)), Line("Ada", ("Ada", "Grace"))]


def speakers(lines, cast=NO_CAST, sound=True, **settings):
    result = decide(made_up.evidence(lines, sound), cast, Settings(**settings))
    return [turn.person.name for turn in result.turns]


def test_one_photo_names_a_voice():
    assert speakers(DIALOGUE, made_up.cast(["Ada", "Grace"])) == ["Ada", "Grace", "Ada"]


def test_a_recording_names_a_face():
    result = decide(made_up.evidence(DIALOGUE), made_up.cast(voices=["Grace"]), Settings())
    assert [result.people[n].name for n in result.faces.at(9).person] == ["Speaker 1", "Grace"]


def test_people_outside_the_cast_are_numbered_in_order():
    lines = [Line("Zed", ("Zed",)), *DIALOGUE]
    assert speakers(lines, made_up.cast(["Ada"])) == ["Speaker 1", "Ada", "Speaker 2", "Ada"]


def test_a_name_holds_off_screen():
    lines = [*DIALOGUE, Line("Grace", ("Ada",)), Line("Ada")]
    assert speakers(lines, made_up.cast(["Ada", "Grace"]))[3:] == ["Grace", "Ada"]


def test_a_voice_over_does_not_take_the_name_of_the_face_on_screen():
    assert set(speakers([Line("Narrator", ("Ada",))] * 5, made_up.cast(["Ada"]))) == {"Speaker 1"}


def test_lips_that_talk_under_a_reporters_voice_do_not_name_it():
    lines = [Line("Reporter", ("Ada",), mouthing=("Ada",))] * 4 + [Line("Ada", ("Ada",), 2)]
    assert speakers(lines, made_up.cast(["Ada"])) == ["Speaker 1"] * 4 + ["Ada"]


def test_a_dubbed_film_keeps_its_names():
    names = ["Ada", "Grace", "Mary"] * 3
    lines = [Line(f"{name}'s dubber", (name,), mouthing=(name,)) for name in names]
    assert speakers(lines, made_up.cast(names[:3])) == names


def test_an_absent_member_is_never_given_to_a_guest_with_one_line():
    lines = [*DIALOGUE, Line("Guest", ("Guest",), seconds=1.2)]
    assert speakers(lines, made_up.cast(["Ada", "Grace", "Absent"]))[-1] == "Speaker 1"


def test_lips_decide_where_everyone_is_always_in_view():
    panel = ("Ada", "Grace", "Mary", "Joan")
    order = ["Mary", "Ada", "Joan", "Grace", "Ada"]
    assert speakers([Line(name, panel) for name in order], made_up.cast(panel)) == order


def test_screen_time_binds_voices_when_lips_say_nothing():
    lines = [Line(name, (name,), lips=0) for name in ["Ada", "Grace"] * 3]
    assert speakers(lines, made_up.cast(["Ada", "Grace"])) == ["Ada", "Grace"] * 3


def test_sound_alone():
    lines = [Line(name) for name in ["Ada", "Grace", "Ada"]]
    assert speakers(lines, made_up.cast(["Grace"], ["Ada"])) == ["Ada", "Speaker 1", "Ada"]


def test_picture_alone():
    lines = [replace(line, pause=2) for line in DIALOGUE]
    assert speakers(lines, made_up.cast(["Ada", "Grace"]), sound=False) == ["Ada", "Grace", "Ada"]


def test_a_silent_face_is_no_person():
    result = decide(made_up.evidence([Line("Ada", ("Ada", "Poster"))] * 3), NO_CAST, Settings())
    faces = result.faces.at(1.5)
    assert [person.name for person in result.people] == ["Speaker 1"]
    assert faces.person.tolist() == [0, -1]
    assert faces.speaking.round(1).tolist() == [1, 0]


@pytest.mark.parametrize("cast", [NO_CAST, made_up.cast(["Ada"], ["Grace"])])
@pytest.mark.parametrize("lines", [DIALOGUE, [Line("Ada")]])
def test_no_speech_says_why(lines, cast):
    evidence = made_up.evidence(lines)
    result = decide(replace(evidence, segments=evidence.segments[:0]), cast, Settings())
    assert result.turns == ()
    assert "No speech" in result.notes[0]


def test_an_overlap_keeps_both_speakers():
    both = ("Ada", "Grace")
    evidence = made_up.evidence([Line("Ada", both, 4.5, pause=0), Line("Grace", both, 4.5)])
    shared = evidence.segments[2:3]
    shared.voices[:], shared.embedding[:] = (
        2,
        (shared.embedding + evidence.segments.embedding[3]) / 1.7,
    )
    seen = evidence.observations
    during = (seen.tick >= shared.start) & (seen.tick < shared.end)
    seen.sync[during], seen.motion[during] = 0.8, 2
    ada, grace = decide(evidence, made_up.cast(both), Settings()).turns
    assert (ada.person.name, grace.person.name) == both
    assert ada.end - grace.start == pytest.approx(1.5, abs=0.1)


def test_lips_move_a_change_of_speaker_that_the_ear_misplaced():
    both = ("Ada", "Grace")
    evidence = made_up.evidence([Line("Ada", both, 4, pause=0), Line("Grace", both, 4)])
    evidence.segments.end[2] = evidence.segments.start[3] = 112
    first, second = decide(evidence, NO_CAST, Settings()).turns
    assert first.end == second.start == pytest.approx(4, abs=0.05)


@pytest.mark.parametrize(
    ("asked", "found"),
    [({"speakers": n}, n) for n in (1, 2, 4)]
    + [({"min_speakers": 2}, 3), ({"min_speakers": 5}, 5), ({"max_speakers": 2}, 2)],
)
def test_the_number_of_speakers_is_obeyed(asked, found):
    lines = [Line(name, (name,)) for name in ["Ada", "Grace", "Edith"] * 3]
    assert len(set(speakers(lines, **asked))) == found


def test_a_number_of_speakers_that_cannot_be_met_is_explained():
    evidence = made_up.evidence([Line("Ada"), Line("Grace")])
    named = decide(evidence, made_up.cast(voices=["Ada", "Grace"]), Settings(speakers=1))
    assert "different names are never merged" in named.notes[0]
    assert "(4, not 9)" in decide(evidence, Cast(), Settings(speakers=9)).notes[0]


def test_two_voices_down_one_line_are_two_people_and_one_stays_one():
    for names, people in ((["Ada", "Grace"] * 8, 2), (["Ada"] * 16, 1)):
        evidence = made_up.evidence([Line(name) for name in names])
        line = made_up.sample("voice", "telephone", np.random.default_rng(0), 0)
        segments = replace(evidence.segments, embedding=unit(evidence.segments.embedding + line))
        turns = decide(replace(evidence, segments=segments), Cast(), Settings()).turns
        assert len({turn.person for turn in turns}) == people
        assert len({(name, turn.person) for name, turn in zip(names, turns, strict=True)}) == people


def test_a_doubtful_match_is_a_name_in_a_small_cast_but_not_in_a_large_one():
    evidence, strangers = made_up.evidence([Line("Ada", ("Ada",))] * 6), map(str, range(999))
    rng, large = np.random.default_rng(0), made_up.cast(["Ada", *strangers])

    def is_named(cast, noise):
        cast.faces.embedding[0] = made_up.sample("face", "Ada", np.random.default_rng(1), noise)
        return decide(evidence, cast, Settings()).people[0].named

    noises = np.sort(rng.uniform(0.3, 3, 12))
    alone = [is_named(made_up.cast(["Ada"]), noise) for noise in noises]
    among_many = [is_named(large, noise) for noise in noises]
    assert 0 < sum(among_many) < sum(alone)


def test_a_turn_shows_its_cues_and_is_less_sure_with_fewer():
    evidence, cast = made_up.evidence(DIALOGUE), made_up.cast(["Ada", "Grace"])
    full = decide(evidence, cast, Settings()).turns[2]
    deaf = decide(evidence, cast, Settings(without=("voice",))).turns[2]
    assert full.runner_up == "Grace"
    assert min(full.cues["voice"], full.cues["lips"]) > 2
    assert "voice" not in deaf.cues
    assert full.confidence > deaf.confidence > 0.5


def test_a_certain_hint_names_every_turn_of_that_voice():
    hint = Hints(*map(np.array, (["user"], ["Countess"], [0.0], [3.0], [-1], [np.inf])))
    assert speakers(DIALOGUE, Cast(hints=hint)) == ["Countess", "Speaker 1", "Countess"]


def test_direction_settles_what_the_voice_cannot():
    names = ["Ada", "Grace"] * 10
    evidence = made_up.evidence([Line(name) for name in names])
    evidence.segments.weight[-2:] = 0
    times = np.arange(0, evidence.source.duration, 0.1)
    degrees = np.where(times // 3.6 % 2, 200.0, 40.0)
    cast = made_up.cast(voices=names[:2])
    evidence = replace(evidence, directions=Directions(times, degrees, times * 0 + 1))
    last = decide(evidence, cast, Settings()).turns[-1]
    assert last.person.name == "Grace"
    assert last.cues["direction"] > 0.5


def test_a_long_series_keeps_everyone_apart():
    lines = made_up.series(hours=1)
    found = speakers(lines, made_up.cast([f"Regular {n}" for n in range(8)]))
    pairs = set(zip([line.speaker for line in lines], found, strict=True))
    assert len(pairs) == len(set(found)) == len({line.speaker for line in lines})
    assert all(true == given for true, given in pairs if true.startswith("Regular"))


def test_photos_name_nobody_in_sound_alone_however_much_they_talk():
    lines = [Line("Ada"), Line("Grace")] * 40
    assert set(speakers(lines, made_up.cast(["Ada", "Mary"]))) == {"Speaker 1", "Speaker 2"}


def test_a_mere_resemblance_does_not_name_a_stranger_however_much_they_talk():
    evidence, cast = made_up.evidence([Line("Zed", ("Zed",))] * 40), made_up.cast(["Ada"])
    cast.faces.embedding[:] = unit(
        cast.faces.embedding + 0.45 * unit(evidence.tracks.embedding.mean(axis=0))
    )
    assert [person.name for person in decide(evidence, cast, Settings()).people] == ["Speaker 1"]
