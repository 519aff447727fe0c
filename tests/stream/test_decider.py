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


def play(lines, cast=None, sound=True, bearings=None, **settings):
    """The decider, and how things stood near the end of each line."""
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
        decider._roster._numbers = None
        return len(pickle.dumps(decider))

    assert held(12) < 1.15 * held(4)


def test_the_last_segment_outlives_those_that_it_was_compared_with():
    _, states = play([Line("Ada", seconds=4.5, pause=14), Line("Ada")])
    assert names(states) == ["Speaker 1", "Speaker 1"]
