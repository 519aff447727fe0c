"""The live decision, on evidence that is written out and handed over a step at a time."""

import pickle
from dataclasses import replace
from pathlib import Path

import made_up
import numpy as np
import pytest
from made_up import Line

from castline.columns import unit
from castline.decide.links import segment_at
from castline.errors import InputError
from castline.evidence import Cast, Directions
from castline.models.catalog import CAMPLUS, SFACE
from castline.models.choose import Choice
from castline.settings import Settings
from castline.stream import memory
from castline.stream.audio import DRAFT_TICKS, STEP_TICKS, Sound, Stretch
from castline.stream.decider import Decider
from castline.stream.video import TrackUpdate, VideoUpdate

CHOICES = {
    "voice embedding": Choice(CAMPLUS, Path(), ""),
    "face embedding": Choice(SFACE, Path(), ""),
}


@pytest.fixture(autouse=True)
def short_memory(monkeypatch):
    monkeypatch.setattr(memory, "MEMORY_TICKS", 300)


def steps(evidence):
    faces, segments = evidence.observations, evidence.segments
    rng = np.random.default_rng(0)
    mouthed = unit(rng.normal(size=(round(evidence.source.duration * 25), 32)))
    for now in range(STEP_TICKS, round(evidence.source.duration * 25), STEP_TICKS):
        fresh, updates = faces[(faces.tick >= now - STEP_TICKS) & (faces.tick < now)], []
        for n in np.unique(fresh.track).tolist():
            own = fresh[fresh.track == n]
            lips = np.where(own.sync[:, None] > 0, mouthed[own.tick], mouthed[rng.choice(now)])
            track = evidence.tracks[n : n + 1]
            updates.append(TrackUpdate(n, track, np.zeros((128, 128)), own, lips))
        cuts = [tick for tick in evidence.cuts.tolist() if now - STEP_TICKS <= tick < now]
        sight = VideoUpdate(updates, cuts, set(fresh.track[fresh.tick == now - 1].tolist()))
        if evidence.is_mute:
            yield now, sight, None, True
            continue
        stretch = None
        if (n := segment_at(segments, np.array([now - 1]))[0]) >= 0:
            start = int(segments.start[n])
            stretch = Stretch(
                start, now, segments.embedding[n], (now - start) / 25, segments.same[n, 0]
            )
        settled = np.flatnonzero((now - DRAFT_TICKS - segments.end) // STEP_TICKS == 0)
        activity, lips = evidence.activity[now - STEP_TICKS : now], mouthed[now - STEP_TICKS : now]
        sound = Sound(now, activity, lips, [segments[n : n + 1] for n in settled], stretch)
        yield now, sight, sound, False


def play(lines, cast=None, sound=True, bearings=None, during=None, **settings):
    """The decider, and how things stood near the end of each line.

    `during` is a line's number, and what to do with the decider once as that line ends.
    """
    evidence = made_up.evidence(lines, sound)
    decider = Decider(CHOICES, cast or Cast(), Settings(**settings), 60)
    decider.memory.source = evidence.source
    ends = np.cumsum([line.seconds + line.pause for line in lines]) - [x.pause for x in lines]
    states = [None] * len(lines)
    for step in steps(evidence):
        time = step[0] / 25
        line = min(np.searchsorted(ends, time), len(lines) - 1)
        if bearings:
            reading = Directions(*np.array([[time - 0.01], [bearings[line]], [1]]))
            decider.memory.directions = Directions.join([decider.memory.directions, reading])
        if (state := decider.step(*step)) and time < ends[line]:
            states[line] = state
        if during and time > ends[during[0]] - 0.3:
            during = during[1](decider)
    return decider, states


def names(states):
    return [state.person and state.person.name for state in states]


def test_a_photo_names_a_face_and_then_its_voice_out_of_view():
    ada, bo = Line("Ada", ("Ada", "Bo")), Line("Bo", ("Ada", "Bo"))
    lines = [ada, bo, ada, bo, Line("Ada", ("Bo",))]
    _, states = play(lines, made_up.cast(faces=["Ada", "Bo"]))
    assert names(states) == ["Ada", "Bo", "Ada", "Bo", "Ada"]
    assert [state.bearing for state in states[:2]] == pytest.approx([16.1, -16.1], abs=0.1)
    assert states[-1].box is None


def test_a_stranger_gets_a_number_even_over_a_members_face():
    lines = [
        Line("Ada", ("Ada",), 6),
        Line("Cy", ("Cy",)),
        Line("Ada", ("Ada",)),
        Line("Di", ("Ada",)),
    ]
    _, states = play(lines, made_up.cast(faces=["Ada"]))
    assert names(states) == ["Ada", "Speaker 1", "Ada", "Speaker 2"]


def test_numbers_and_learnt_voices_outlast_the_memory():
    away = [Line(name, (name,)) for name in ["Bo", "Cy"] * 4]
    lines = [Line("Ada", ("Ada",), 5), Line("Di", ("Di",), 5), *away, Line("Di"), Line("Ada")]
    _, states = play(lines, made_up.cast(faces=["Ada"]))
    others = ["Speaker 2", "Speaker 3"] * 4
    assert names(states) == ["Ada", "Speaker 1", *others, "Speaker 1", "Ada"]


def test_with_no_sound_lips_say_who_speaks():
    lines = [Line(name, ("Ada", "Bo"), pause=1.2) for name in ("Ada", "Bo", "Ada", "Bo")]
    _, states = play(lines, made_up.cast(faces=["Ada"]), sound=False)
    assert names(states) == ["Ada", "Speaker 1", "Ada", "Speaker 1"]


def test_directions_are_learnt_and_tell_who_speaks_out_of_view(monkeypatch):
    monkeypatch.setattr(memory, "MEMORY_TICKS", 1500)
    lines = [Line(name, (name,)) for name in ["Ada", "Bo"] * 3] + [Line("Bo", seconds=1)]
    cast = made_up.cast(faces=["Ada", "Bo"])
    for bearing, name in ((300, "Bo"), (40, "Ada")):
        _, states = play(lines, cast, bearings=[40, 300] * 3 + [bearing], without=("voice", "flow"))
        assert (names(states)[-1], states[-1].bearing % 360) == (name, bearing)


def test_what_is_held_stops_growing():
    def held(rounds):
        lines = [Line(name, ("Ada", "Bo")) for name in ["Ada", "Bo"] * rounds]
        decider, _ = play([replace(line, pause=0.2) for line in lines])
        decider.roster._numbering._numbers = None
        return len(pickle.dumps(decider))

    assert held(8) < 1.1 * held(4)


def test_the_last_segment_outlives_those_that_it_was_compared_with():
    _, states = play([Line("Ada", seconds=4.5, pause=14), Line("Ada")])
    assert names(states) == ["Speaker 1", "Speaker 1"]


def test_strangers_side_by_side_keep_their_numbers_and_their_boxes():
    three = ("Ada", "Bo", "Cy")
    _, states = play([Line(name, three) for name in ["Ada", "Bo", "Ada", "Cy", "Bo", "Cy"]])
    assert names(states) == [f"Speaker {n}" for n in (1, 2, 1, 3, 2, 3)]
    assert len({(state.person, state.box) for state in states}) == 3
    assert len({state.box for state in states}) == 3


def test_the_faces_in_view_are_listed_with_the_speaker():
    lines = [Line(name, ("Ada", "Bo", "Cy"), pause=0) for name in ("Ada", "Bo")]
    decider, _ = play(lines, made_up.cast(faces=["Ada"]))
    listed = [(face.person and face.person.name, face.speaking) for face in decider.faces()]
    assert listed == [("Ada", False), ("Speaker 1", True), (None, False)]


@pytest.mark.parametrize(
    ("who", "name", "expected"),
    [
        (lambda _: "Speaker 1", "Bo", ["Ada", "Bo", "Speaker 2"]),
        (lambda faces: faces[1], "Bo", ["Ada", "Bo", "Speaker 2"]),
        (lambda faces: faces[2], "Cy", ["Ada", "Speaker 1", "Cy"]),
        (lambda faces: faces[0].person, "Adeline", ["Adeline", "Speaker 1", "Speaker 2"]),
    ],
)
def test_a_name_given_during_the_run_outlasts_the_memory(who, name, expected):
    def give(decider):
        decider.name(who(decider.faces()), name)

    three = ("Ada", "Bo", "Cy")
    lines = [Line(each, three) for each in ("Ada", "Bo")]
    lines += [Line(each, (each,)) for each in three * 2]
    _, states = play(lines, made_up.cast(faces=["Ada"]), during=(1, give))
    assert names(states)[2:] == expected * 2


def test_a_voice_can_be_given_to_a_member_who_has_only_a_photo():
    lines = [Line("Ada", seconds=1), Line("Bo", ("Bo",)), Line("Ada"), Line("Ada", ("Ada",))]
    give = (0, lambda decider: decider.name("Speaker 1", "Ada"))
    _, states = play(lines, made_up.cast(faces=["Ada", "Bo"]), during=give)
    assert names(states)[1:] == ["Bo", "Ada", "Ada"]


def test_naming_nobody_is_refused():
    decider, _ = play([Line("Ada", ("Ada",))])
    for who, name, cause in [("Speaker 9", "Ada", "Nobody"), ("Speaker 1", "Speaker 2", "not a")]:
        with pytest.raises(InputError, match=cause):
            decider.name(who, name)
