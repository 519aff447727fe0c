import gzip
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile

from castline.errors import InputError
from castline.evidence import Source
from castline.group import Camera, cameras, identify, inputs, read_group
from castline.media.align import onsets, start_on
from castline.media.sound import load_sound
from castline.result import Faces, Person, Result, Turn
from castline.settings import Settings
from castline.spatial.gaze import heading, wrap
from castline.tables.delimited import read_table

CLEAN = "time,person,yaw\n0.5,Zoë,-1.25\n1,Bo,\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        'Day 1, am\n\n TIME (s);Person;"Yaw";\n0,5;Zoë;-1,25;\n;;;\n1;Bo;NA;\nThe end\n'.encode(),
        "note\tyaw\tperson\ttime\nx\t\N{MINUS SIGN}1.25\tZoë\t0.5\ny\t\tBo\t1".encode("utf-8-sig"),
    ],
)
@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
def test_tables_as_people_save_them(tmp_path, data, name):
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    table = read_table(tmp_path / name, ["time", "person", "yaw"])
    assert table.labels("person").tolist() == ["Zoë", "Bo"]
    np.testing.assert_equal(
        [table.numbers("time"), table.numbers("yaw")], [[0.5, 1], [-1.25, np.nan]]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header row"),
        ("time,person,yaw\n", "no rows"),
        ("time,person\n0,A\n", "no column yaw"),
        ("time,person,yaw,Yaw\n0,A,1,2\n", "two columns called yaw"),
        ("time,person,yaw\n0,A,left\n", "line 2: yaw is 'left'"),
        ("time,person,yaw\n0,A,10,5\n", "line 2 has 4 cells"),
        ('time,person,yaw\n"1,234",A,10\n', "decimal point"),
        ("time,person,yaw\n0,A,10\n1,A,20\n", "has 1 person"),
        ("time,person,yaw\n0,A,\n0,B,\n", "no head angles"),
        ("time,person,yaw\n0,A,10\n1e9,B,10\n", "limit of 24 hours"),
    ],
)
def test_a_bad_table_is_one_line(tmp_path, castline, text, message):
    (tmp_path / "h.csv").write_text(text)
    code, shown, error = castline("group", "identify", tmp_path / "h.csv")
    assert (code, shown) == (1, "") and message in error.splitlines()[-1]


def test_identify_writes_rttm_and_spares_its_input(talk, tmp_path, castline):
    talk.names[0] = "Ada Lovelace"
    heads = talk.save(tmp_path / "day 1.csv", ["speaking"])
    assert castline("group", "identify", heads, "-o", tmp_path / "t.rttm")[0] == 0
    assert (tmp_path / "t.rttm").read_text().split()[1:8:6] == ["day_1", "Ada_Lovelace"]
    assert (read_group(heads).labelled(tmp_path / "t.rttm").speaker == talk.speaker).mean() > 0.85
    assert "overwrite an input" in castline("group", "identify", heads, "-o", heads)[2]


def test_any_rate_order_or_range_of_angles(talk, tmp_path):
    table = talk.table()
    fast = pd.concat([table.assign(time=table["time"] - n / 30) for n in range(6)])
    fast = fast.assign(yaw=np.radians(wrap(fast["yaw"]))).rename(columns={"yaw": "Yaw (rad)"})
    fast.sample(frac=1, random_state=0).to_csv(tmp_path / "fast.csv", index=False)
    found, clean = read_group(tmp_path / "fast.csv"), read_group(talk.save(tmp_path / "h.csv"))
    np.testing.assert_allclose(wrap(found.angles - clean.angles), 0, atol=1e-4)


def test_nobody_speaks_while_no_head_is_seen(talk, tmp_path):
    talk.table().query("time < 40 or time > 100").to_csv(tmp_path / "h.csv", index=False)
    assert not any(t.end > 42 and t.start < 100 for t in identify(read_group(tmp_path / "h.csv")))


def test_openface_tables_of_cameras_back_to_back(talk_of, tmp_path):
    talk = talk_of(turned=90)
    for name, turned, people in (("front", 0, [2, 3]), ("back", 180, [0, 1])):
        parts = []
        for face, person in enumerate(people):
            ahead, left = 1000 * talk.seats[person] * np.cos(np.radians(turned))
            yaw = np.radians(wrap(180 + turned - talk.yaw[:, person]))
            columns = {" face_id": face, " timestamp": talk.time, " success": 1, " pose_Ry": yaw}
            columns |= {" pose_Tx": -left, " pose_Tz": ahead, " pose_Rx": 0, " pose_Rz": 0}
            parts.append(pd.DataFrame(columns))
        pd.concat(parts).to_csv(tmp_path / f"{name}.csv", index=False)
    talk.names = ["back face 0", "back face 1", "front face 0", "front face 1"]
    group = read_group(tmp_path / "front.csv", tmp_path / "back.csv")
    np.testing.assert_allclose(group.seats[0], talk.seats, atol=1e-6)
    assert talk.right(identify(group)) > 0.85


def test_real_openface_signs_and_missing_pose(shared):
    folder = shared / "data/formats"
    names = ("head_up", "head_left")
    group = read_group(*(folder / f"openface-icer/{n}.csv" for n in names), cameras=[Camera()] * 2)
    left, up = wrap(group.angles - group.angles[0]).transpose(1, 2, 0)
    # The face in head_left moves to the picture's right, which is counter-clockwise.
    assert np.nanmax(up[1]) > 40 and np.nanmax(left[2]) > 30
    with pytest.raises(InputError, match="Run OpenFace with -pose"):
        read_group(folder / "openface-multi-act409/clip1.csv")


def filmed(talk, camera, people, start):
    """What an analysis would hold of these people, from a camera in the middle of the group."""
    steps = np.flatnonzero(talk.time >= start)
    tick, parts = np.rint((talk.time[steps] - start) * 25).astype(int), []
    for n, person in enumerate(people):
        ahead, left = talk.seats[person] * np.cos(np.radians(camera))
        size = cameras.FACE_METRES * (8 / 9 / np.tan(np.radians(30))) / ahead
        x = 0.5 - left / cameras.FACE_METRES * size * 9 / 16
        box = np.tile([x - 0.05, 0.2, x + 0.05, 0.2 + size], (len(tick), 1))
        pose = np.outer(wrap(talk.yaw[steps, person] - heading(-talk.seats[person])), [1, 0, 0])
        index, unsure = np.full(len(tick), -n), np.full(len(tick), 0.5)
        parts.append(Faces(tick, -index, box, pose, index, unsure))
    speaker = Person("Speaker 1", named=False)
    source = Source("film.mp4", "", 160, 1280, 720, 25, True)
    turns = (Turn(0, 150 - start, speaker),)
    return Result(source, (speaker,), turns, Faces.join(parts), np.empty(0), np.empty(0))


def test_analyses_are_aligned_by_their_sound(talk_of, tmp_path, monkeypatch):
    talk, rng = talk_of(turned=90), np.random.default_rng(0)
    sound = rng.normal(0, 0.2, 20 * 16000) * np.repeat(rng.random(200) < 0.5, 1600)
    analyses = {}
    for name, camera, people, start in (("front", 0, [2, 3], 0), ("back", 180, [0, 1], 6.4)):
        own, video = sound[round(start * 16000) :], tmp_path / f"{name}.wav"
        wavfile.write(video, 16000, (own + rng.normal(0, 0.02, len(own))).astype(np.float32))
        (tmp_path / name).mkdir()
        result = filmed(talk, camera, people, start)
        analyses[tmp_path / name] = SimpleNamespace(
            path=name,
            result=result,
            turns=result.turns,
            video=lambda video=video: video,
            inputs=SimpleNamespace(settings=Settings()),
        )
    monkeypatch.setattr(inputs, "load", analyses.get)
    talk.names = ["back Speaker 1", "back Listener 1", "front Speaker 1", "front Listener 1"]
    group = read_group(*analyses)
    np.testing.assert_allclose(wrap(group.angles[40:, 1, 2] - talk.yaw[40:, 0]), 0, atol=1e-3)
    turns = identify(group)
    assert talk.right(turns) > 0.8 and turns[-1].end < 150.1
    belief = np.tile([0.01, 0.01, 0.99, 0.01], (len(group.time), 1))
    assert identify(replace(group, belief=belief)) != turns


def test_alignment_of_real_speech_through_echo_and_noise(shared, tmp_path):
    rng, path = np.random.default_rng(0), next((shared / "data/heads/m00").glob("*.mp4"))
    speech = np.concatenate([load_sound(clip) for clip in sorted(path.parent.glob("*.mp4"))])
    wavfile.write(tmp_path / "near.wav", 16000, speech)
    echo = np.append(1, rng.normal(0, 0.04, 3000) * np.exp(-np.arange(3000) / 800))
    far = np.convolve(speech[19700:], echo)
    wavfile.write(tmp_path / "far.wav", 16000, (far + rng.normal(0, far.std() / 3, len(far))) / 9)
    near = onsets(tmp_path / "near.wav")
    assert start_on(near, onsets(tmp_path / "far.wav")) == pytest.approx(1.23, abs=0.02)
    assert start_on(near, onsets(next((shared / "data/heads/m01").glob("*.mp4")))) is None
