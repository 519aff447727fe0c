import json

import numpy as np
import pytest
from scipy.io import wavfile

from castline.errors import InputError
from castline.evidence import Directions
from castline.media.microphones import read_layout
from castline.perceive.directions import Locator, locate
from castline.spatial.bearings import bearing_cue
from castline.spatial.gaze import wrap
from castline.tables.directions import read_directions


def odas(stamp, *sources, strength="activity"):
    entries = [{"x": x, "y": y, "z": 0.5, strength: value} for x, y, value in sources]
    return json.dumps({"timeStamp": stamp, "src": entries}, indent=4) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        "time,angle,confidence\n0,30,1\n0.5,-45,0.5\n",
        "RelativeTime;BeamAngle;BeamAngleConfidence\n70000000;0,5236;1\n75000000;-0,7854;0,5\n",
        "RelativeTime,BeamAngle,Confidence\n00:07:01.0,0.5236,1\n00:07:01.5,-0.7854,0.5\n",
        "time (ms),doa,confidence\n500,315,50\n0,30,100\n",
        "time,doa,confidence\n2024-01-01 23:59:59.75,30,1\n2024-01-02 00:00:00.25,315,.5\n",
        '[{"doa": 30, "timestamp": 1738277200}, '
        '{"doa": 315, "timestamp": 1738277200.5, "confidence": 0.5}]',
        odas(0, (0, 1, 0.2), (0.866, 0.5, 1))
        + odas(30, (0, 0, 0))
        + odas(62.5, (0.5, -0.5, 0.5), strength="E")
        + '{\n    "timeStamp": 63,\n    "sr',
    ],
)
def test_logs_of_each_kind(tmp_path, text):
    (tmp_path / "log").write_text(text)
    found = read_directions(tmp_path / "log")
    assert found.time.tolist() == [0, 0.5] and found.confidence.tolist() == [1, 0.5]
    np.testing.assert_allclose(wrap(found.degrees), [30, -45], atol=0.01)


def test_real_respeaker_logs(shared):
    folder = shared / "data/formats"
    found = read_directions(folder / "respeaker-doa-log/first-session.csv")
    assert found.time[:3].tolist() == [0, 0.5, 1] and found.degrees[:3].tolist() == [88, 88, 315]
    found = read_directions(folder / "respeaker-doa-json/DOA_15.json")
    assert (len(found), found.degrees[0], round(found.time[-1])) == (150, 222, 15)
    with pytest.raises(InputError, match="times to the second"):
        read_directions(folder / "respeaker-doa-log/demo.csv")
    with pytest.raises(InputError, match="not a direction log"):
        read_directions(folder / "respeaker-doa-json/ID.json")


def plane_wave(layout, degrees, rate=16000):
    """Two seconds of bursts of noise, as the layout's microphones would hear them."""
    source = np.random.default_rng(0).normal(0, 0.1, 2 * rate)
    source *= np.arange(len(source)) * 10 // rate % 2 + 0.01
    way = [np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0]
    leads = read_layout(layout).positions @ way / 343
    shifts = np.exp(2j * np.pi * np.outer(np.fft.rfftfreq(len(source), 1 / rate), leads))
    return np.fft.irfft(np.fft.rfft(source)[:, None] * shifts, axis=0).astype(np.float32)


@pytest.mark.parametrize("layout", ["respeaker-4mic", "circle:8:0.1", "line:2:0.1", "line:3:0.05"])
@pytest.mark.parametrize("rate", [16000, 44100])
def test_finds_a_plane_wave(tmp_path, layout, rate):
    wavfile.write(tmp_path / "a.wav", rate, plane_wave(layout, 64, rate))
    found = locate(tmp_path / "a.wav", layout)
    assert np.median(found.degrees) == 64 and len(found) == 19


def test_channels_are_picked_by_preset_or_by_file(tmp_path):
    six = np.pad(plane_wave("respeaker-usb", 200), [(0, 0), (1, 1)])
    wavfile.write(tmp_path / "a.wav", 16000, six)
    layout = "Channel;x (mm);y (mm)\n4;-23;-23\n2;23;23\n3;-23;23\n"
    (tmp_path / "layout.csv").write_text(layout)
    for given in ("respeaker-usb", tmp_path / "layout.csv"):
        assert np.median(locate(tmp_path / "a.wav", given).degrees) == 200
    with pytest.raises(InputError, match="has 6 channels"):
        locate(tmp_path / "a.wav", "respeaker-4mic")
    for wrong, message in (("circle:4:32", "in metres"), ("kinect", "No microphone layout")):
        with pytest.raises(InputError, match=message):
            read_layout(wrong)


def test_pushing_in_blocks_changes_nothing_and_a_gap_keeps_the_clock():
    layout, samples = read_layout("respeaker-usb"), plane_wave("respeaker-usb", 310)
    whole, locator = Locator(layout).push(samples), Locator(layout)
    in_blocks = Directions.join([locator.push(part) for part in np.array_split(samples, 97)])
    for name, column in vars(whole).items():
        np.testing.assert_allclose(getattr(in_blocks, name), column, atol=1e-5)
    np.testing.assert_allclose(locator.push(samples, 60.0).time, whole.time + 60)
    assert not Locator(layout).push(0 * samples).confidence.any()


def test_locate_writes_a_log_that_is_read_back(tmp_path, castline):
    wavfile.write(tmp_path / "a.wav", 16000, plane_wave("circle:6:0.05", 250))
    command = ("group", "locate", tmp_path / "a.wav", "--microphones", "circle:6:0.05")
    assert "from 250 degrees" in castline(*command, "-o", tmp_path / "log.csv")[1]
    assert np.median(read_directions(tmp_path / "log.csv").degrees) == 250
    assert "overwrite an input" in castline(*command, "-o", tmp_path / "a.wav")[2]


def test_a_real_array(shared):
    for path in shared.glob("data/array/respeaker-usb/data/a180e20/*/*.wav"):
        found = locate(path, "respeaker-usb")
        assert np.average(abs(found.degrees - 180) <= 5, weights=found.confidence) > 0.8


def test_bearings_are_learnt_from_weak_beliefs_despite_bursts():
    rng = np.random.default_rng(0)
    speaker, starts = rng.integers(3, size=200), 2.0 * np.arange(200)
    stray = rng.random(200) < 0.3
    degrees = np.where(stray, rng.uniform(0, 360, 200), np.array([358, 100, 140])[speaker])
    time = np.arange(3900) / 10
    sound = Directions(time, np.repeat(degrees, 20)[:3900] + rng.normal(0, 5, 3900), 0 * time + 1)
    believed = np.where(rng.random(200) < 0.5, speaker, rng.integers(3, size=200))
    cue = bearing_cue(sound, starts, starts + 2, 0.5 * np.eye(3)[believed] + 0.5 / 3)
    assert (cue.argmax(axis=1) == speaker)[:195][~stray[:195]].all()
    assert not cue[195:].any()


def test_a_span_never_vouches_for_itself():
    time = np.arange(60) / 10
    sound = Directions(time, np.repeat([10.0, 130, 250], 20), np.ones(60))
    starts = np.array([0.0, 2, 4])
    cue = bearing_cue(sound, starts, starts + 2, np.eye(3))
    np.testing.assert_allclose(cue.diagonal(), 0, atol=1e-6)
    assert not bearing_cue(sound[:0], starts, starts + 2, np.eye(3)).any()
