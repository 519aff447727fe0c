"""Recordings with several microphones, tracks or levels, made from the demo's voices."""

import av
import numpy as np
import pytest
from av.stream import Disposition
from scipy.signal import fftconvolve

import castline
from castline.decide.channels import find_microphones
from castline.media.sound import SAMPLE_RATE, load_sound, read_sound
from castline.media.tracks import choose_tracks
from castline.tables.rttm import read_rttm

LAYOUTS = {1: "mono", 2: "stereo", 6: "5.1", 16: "hexadecagonal"}


@pytest.fixture(scope="module")
def lines(demo):
    return read_rttm(demo / "demo.rttm")["demo"]


@pytest.fixture(scope="module")
def voices(demo, lines):
    """The Astronaut alone, and the two others together."""
    sound = load_sound(demo / "demo.mp4")
    voices = np.zeros((2, len(sound)), np.float32)
    for who, start, end in zip(lines.name, lines.start, lines.end, strict=True):
        own = slice(round(start * SAMPLE_RATE), round(end * SAMPLE_RATE))
        voices[int(who != "Astronaut"), own] = sound[own]
    return voices / 2


def write(path, *tracks, **tags_of_last):
    """Each track is one channel's samples, or channels x samples."""
    tracks = [np.atleast_2d(track) for track in tracks]
    with av.open(str(path), "w") as file:
        streams = [
            file.add_stream("pcm_s16le", SAMPLE_RATE, layout=LAYOUTS[len(t)]) for t in tracks
        ]
        streams[0].metadata["language"] = "eng"
        streams[-1].disposition = tags_of_last.pop("disposition", 0)
        streams[-1].metadata.update(tags_of_last)
        for first in range(0, max(track.shape[1] for track in tracks), 4000):
            for stream, track in zip(streams, tracks, strict=True):
                if (block := np.float32(track[:, first : first + 4000].T)).size:
                    packed = np.ascontiguousarray(block).reshape(1, -1)
                    frame = av.AudioFrame.from_ndarray(packed, "flt", stream.layout.name)
                    frame.sample_rate, frame.pts = SAMPLE_RATE, first
                    file.mux(stream.encode(frame))
    return path


def across_a_room(samples):
    echo = np.random.default_rng(0).normal(size=8000) * np.exp(-np.arange(8000) / 1000)
    return fftconvolve(samples, echo / np.linalg.norm(echo))[: len(samples)]


def music(length):
    time = np.arange(length) / SAMPLE_RATE
    return 0.1 * np.sin(2 * np.pi * 330 * 2 ** (time // 0.5 % 5 / 6) * time) * (1.2 - time % 0.5)


def assert_heard_rightly(analysis, lines):
    middles = (lines.start + lines.end) / 2
    names = [[t.person.name for t in analysis.turns if t.start <= at <= t.end] for at in middles]
    order = list(dict.fromkeys(lines.name))
    assert names == [[f"Speaker {order.index(who) + 1}"] for who in lines.name]


RIGS = {
    "a track each": lambda a, b: [a, b],
    "a channel each, with bleed and unequal gain": lambda a, b: [
        [a + across_a_room(b) / 6, (b + across_a_room(a) / 6) / 4]
    ],
    "a mix and its stereo stems": lambda a, b: [[a + b] * 2, [a] * 2, [b] * 2],
    "the third and fourth of six channels": lambda a, b: [[0 * a, 0 * a, a, b, 0 * a, 0 * a]],
}


@pytest.mark.parametrize("rig", RIGS)
def test_each_microphone_is_heard_and_tells_who_speaks(voices, lines, tmp_path, rig):
    path = write(tmp_path / "a.mka", *RIGS[rig](*voices))
    assert_heard_rightly(analysis := castline.analyze(path, model_set="light"), lines)
    assert analysis.turns[1].cues["channel"] > 0
    assert any("heard together" in note for note in analysis.result.notes) == (
        len(RIGS[rig](*voices)) > 1
    )


def swung(sound, angle):
    return [sound * np.cos(angle), sound * np.sin(angle)]


STEREO = {
    "ordinary": lambda a, b: [a + 0.6 * b, 0.6 * a + b],
    "music on one side": lambda a, b: [a + b, music(len(a))],
    "a slow pan": lambda a, b: swung(a + b, np.linspace(0, np.pi / 2, len(a))),
    "jumping from side to side": lambda a, b: swung(a + b, np.arange(len(a)) // 30000 % 2 * 1.57),
}


@pytest.mark.parametrize("kind", STEREO)
def test_stereo_that_is_not_a_microphone_each_says_nothing(voices, tmp_path, kind):
    analysis = castline.analyze(write(tmp_path / "a.mka", STEREO[kind](*voices)), model_set="light")
    assert len(analysis.evidence.segments) > 10
    assert (find_microphones(analysis.evidence) == -1).all()


@pytest.mark.parametrize(
    ("tags", "reason"),
    [
        ({"language": "fra"}, "another language"),
        ({"title": "Director's Commentary"}, "marked as a commentary"),
        ({"disposition": Disposition.visual_impaired}, "marked as a description"),
    ],
)
def test_a_track_that_is_tagged_as_an_alternative_is_left_out(voices, tmp_path, tags, reason):
    path = write(tmp_path / "a.mka", *voices, **tags)
    (note,) = choose_tracks(path).notes
    assert note.startswith("Sound track 1 was heard. Track 2") and reason in note
    np.testing.assert_allclose(load_sound(path), voices[0], atol=1e-4)
    np.testing.assert_allclose(load_sound(path, track=2), voices[1], atol=1e-4)


UNTAGGED = {
    "a commentary over the ducked film": (lambda a, b: [a + b, (a + b)[::-1] + (a + b) / 8], (1,)),
    "a lapel and a camera microphone": (lambda a, b: [a, across_a_room(a + b)], (1, 2)),
    "timecode on the first track": (lambda a, b: [np.sign(np.sin(np.arange(len(a)))) / 4, a], (2,)),
    "an empty first track": (lambda a, b: [0 * a, a + b], (1, 2)),
}


@pytest.mark.parametrize("kind", UNTAGGED)
def test_untagged_tracks_are_judged_by_their_sound(voices, tmp_path, kind):
    tracks, heard = UNTAGGED[kind]
    assert choose_tracks(write(tmp_path / "a.mka", *tracks(*voices))).heard == heard


def test_tracks_of_unequal_length_and_many_channels_mix_at_any_rate(voices, tmp_path):
    many = np.zeros((16, voices.shape[1]))
    many[11] = voices[1]
    path = write(tmp_path / "a.mka", voices[0, :40000], many)
    expected = np.pad(voices[0, :40000], (0, voices.shape[1] - 40000)) + 0.35 * voices[1]
    np.testing.assert_allclose(load_sound(path), expected, atol=1e-4)
    assert sum(map(len, read_sound(path, rate=48000))) == pytest.approx(3 * len(expected), abs=50)


def test_a_voice_30_db_under_the_other_is_heard(voices, lines, tmp_path):
    path = write(tmp_path / "a.mka", voices[0] * 2 + voices[1] / 16)
    speech = castline.analyze(path, model_set="light").evidence.activity.speech
    quiet = np.abs(voices[1, : len(speech) * 640]).reshape(-1, 640).max(axis=1) > 0.01
    assert (speech[quiet] > 0.4).mean() > 0.9


@pytest.mark.parametrize("share", [0, 29])
def test_clipped_sound_is_reported(voices, tmp_path, share):
    sound = voices.sum(axis=0)
    limit = np.percentile(np.abs(sound), 100 - share)
    path = write(tmp_path / "a.mka", 0.9 * (sound / limit).clip(-1, 1))
    notes = castline.analyze(path, model_set="light").result.notes
    assert any("clipped" in note for note in notes) == bool(share)
