"""Live runs on the demo, with the light models."""

import json
import subprocess
import sys
from itertools import count, pairwise

import numpy as np
import pytest

from castline.errors import InputError
from castline.media.pictures import read_pictures
from castline.media.sound import load_sound
from castline.metrics.evaluation import evaluate
from castline.stream import pace
from castline.stream.run import live
from castline.tables.rttm import read_rttm


@pytest.fixture(scope="module")
def given(demo, tmp_path_factory):
    rttm = tmp_path_factory.mktemp("live") / "turns.rttm"
    command = [sys.executable, "-m", "castline", "live", demo / "demo.mp4", "--cast", demo / "cast"]
    command += ["--model-set", "light", "--rttm", rttm]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "ended at" in done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()], rttm


def test_events_keep_to_their_definition(given):
    events, _ = given
    for event in events:
        assert list(event) == ["time", "start", "person", "confidence", "box", "bearing"]
        assert 0 <= event["time"] - event["start"] <= 0.5
        assert 0 <= event["confidence"] <= 1
    assert all(a["time"] <= b["time"] and a["start"] <= b["start"] for a, b in pairwise(events))
    assert events[-1]["person"] is None


def test_the_cast_is_named_and_the_record_is_the_events(given, demo):
    events, rttm = given
    assert {"Astronaut", "Admiral", "Speaker 1"} <= {event["person"] for event in events}
    assert evaluate(rttm, demo / "demo.rttm").der < 35
    changes = [b for a, b in pairwise([{"person": None}, *events]) if a["person"] != b["person"]]
    turns = [(a, b) for a, b in pairwise(changes) if a["person"] and b["start"] > a["start"]]
    spans = read_rttm(rttm)["demo"]
    assert spans.name.tolist() == [a["person"].replace(" ", "_") for a, _ in turns]
    assert spans.start == pytest.approx([a["start"] for a, _ in turns])
    assert spans.end == pytest.approx([b["start"] for _, b in turns])


def pushed(session, demo, first, last, clock=0.0):
    """Events, each with the latest time that had been pushed when it came."""
    sound = (load_sound(demo / "demo.mp4") * 32767).astype(np.int16).reshape(-1, 1).repeat(2, 1)
    for picture in read_pictures(demo / "demo.mp4", first):
        if picture.time >= last:
            return
        at, time = round(picture.time * 16000), clock + picture.time
        yield from ((event, time) for event in session.push_frame(picture.rgb, time))
        events = session.push_samples(sound[at : at + 640], 16000, time)
        yield from ((event, time + 0.04) for event in events)


def astronauts_turn(demo):
    truth = read_rttm(demo / "demo.rttm")["demo"]
    row = truth.name.tolist().index("Astronaut")
    return truth.start[row] - 0.2, truth.end[row]


def test_pushed_frames_and_samples_give_events_on_the_callers_clock(demo):
    session, clock = live(cast=demo / "cast", model_set="light", fov=90), 1.8e9
    start, end = astronauts_turn(demo)
    events = list(pushed(session, demo, start, end, clock))
    assert all(event.time == pytest.approx(time, abs=0.002) for event, time in events)
    last = [event for event, _ in events if event.person][-1]
    assert last.person.name == "Astronaut"
    assert last.box[2] < 0.5
    assert 10 < last.bearing < 45


def test_under_load_frames_are_dropped_and_the_lag_stays_bounded(demo, monkeypatch):
    # By this clock each step takes 0.8 s, five times what there is for it.
    monkeypatch.setattr(pace, "monotonic", count(0, 0.8).__next__)
    session = live(cast=demo / "cast", model_set="light", realtime=True)
    events = list(pushed(session, demo, 0, 14))
    assert session.dropped_seconds > 5
    assert len({event.person for event, _ in events} - {None}) > 1
    assert all(event.time - time == pytest.approx(0.8, abs=0.002) for event, time in events)


def test_an_arrays_channels_give_the_bearing(shared):
    folder = shared / "data/array/respeaker-usb/data/a180e20"
    recording = sorted(folder.rglob("*.wav"))[0]
    events = live(recording, microphones="respeaker-usb", model_set="light")
    bearings = [event.bearing for event in events if event.person]
    assert abs(np.median(np.mod(bearings, 360)) - 180) <= 5


def test_mistakes_are_named(demo):
    video = demo / "demo.mp4"
    for options, cause in [
        ({"source": video, "rttm": video}, "overwrite an input"),
        ({"source": video, "fov": 180}, "field of view"),
        ({"source": demo / "absent.mp4"}, "no file"),
        ({"source": "gopher://127.0.0.1/"}, "Give a host"),
    ]:
        with pytest.raises(InputError, match=cause):
            live(**options)
    session = live(model_set="light")
    with pytest.raises(InputError, match="uint8"):
        session.push_frame(np.zeros((4, 4, 3)), 0)
    with pytest.raises(InputError, match="samples by channels"):
        session.push_samples(np.zeros((2, 1600)), 16000)
    with pytest.raises(InputError, match="one clock"):
        session.push_samples(np.zeros(1600), 16000, float("nan"))
