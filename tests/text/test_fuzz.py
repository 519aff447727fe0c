"""Whatever a file holds, its reader gives a sound result or a one-line InputError.

For a long run with fresh examples: FUZZ_EXAMPLES=20000 pytest tests/text/test_fuzz.py
"""

import gzip
import json
import os
import re
import sqlite3
from contextlib import closing

import made_up
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from castline import InputError, Settings, evaluate
from castline.decide.decide import decide
from castline.group import read_group
from castline.media.microphones import read_layout
from castline.metrics.ava import read_boxes, write_predictions
from castline.papers.hu2015.footage import read_faces
from castline.search.index import SCHEMA
from castline.search.terms import word_conditions
from castline.tables.directions import read_directions
from castline.tables.limits import MAX_SECONDS
from castline.tables.rttm import read_uem
from castline.words.captions import with_captions
from castline.words.subtitles import read_words
from castline.words.timing import Speech
from castline.words.utterances import utterances, with_tags

LONG = int(os.environ.get("FUZZ_EXAMPLES", 0))
fuzz = settings(
    max_examples=LONG or 60,
    derandomize=not LONG,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CAST = made_up.cast(["Ada", "Bo"])
LINES = [made_up.Line(name, (name,)) for name in ["Ada", "Bo"] * 2]
RESULT = decide(made_up.evidence(LINES), CAST, Settings())


def words(path):
    found = read_words(path)
    for passage in found.passages:
        assert 0 <= passage.start <= passage.end <= MAX_SECONDS and passage.text.encode()
        assert len(passage.word_times) == len(passage.word_lengths)
        assert sum(passage.word_lengths) <= len(passage.text)
    assert np.isfinite(with_tags(CAST, utterances(found, [], Speech.unknown())).hints.end).all()
    result = with_captions(RESULT, found)
    assert all(0 <= w.start < w.end and 0 <= w.confidence <= 1 for w in result.words)
    for caption in result.captions:
        assert 0 <= caption.start <= caption.end and caption.text


def turns(path):
    scores = evaluate(path, path)
    assert scores.der < 1e-3 and json.dumps(scores.as_dict(), allow_nan=False)


def uem(path):
    for regions in read_uem(path).values():
        assert ((regions.start >= 0) & (regions.end > regions.start)).all()


def directions(path):
    found = read_directions(path)
    assert np.isfinite(found.degrees).all() and (np.diff(found.time) >= 0).all()
    assert abs(found.time).max() <= 2 * MAX_SECONDS
    assert ((found.confidence >= 0) & (found.confidence <= 1)).all()


def heads(path):
    group = read_group(path)
    assert group.angles.shape == (len(group.time), len(group.people), 3)
    assert 0 <= np.nanmin(group.angles) <= np.nanmax(group.angles) <= 360


def boxes(path):
    found, written = read_boxes(path, None, "talk"), path.with_name("written.csv")
    assert (found.time >= 0).all() and (found.box[:, 2:] >= found.box[:, :2]).all()
    write_predictions(written, found, np.zeros(len(found.time)))
    np.testing.assert_array_equal(read_boxes(written, None, "talk").box, found.box)


def faces(path):
    found = read_faces(path)
    assert (np.diff(found.time, prepend=0) >= 0).all() and (abs(found.box) <= 2).all()


def layout(path):
    found = read_layout(path)
    assert np.isfinite(found.positions).all()
    assert found.channels is None or found.channels.min() >= 0


def segment(start, text):
    timed = [
        {"word": word, "start": start + n, "end": start + n + 0.8}
        for n, word in enumerate(text.split())
    ]
    return {"start": start, "end": start + len(timed), "text": text, "words": timed, "speaker": "A"}


PIECES = [
    {"offsets": {"from": 900 * n, "to": 900 * n + 900}, "text": text}
    for n, text in enumerate(["", " So", "on", " b"])
]
ODAS = {"timeStamp": 9, "src": [{"x": 0.5, "y": -0.5, "activity": 0.9}]}
SAMPLES = {
    "srt": (
        words,
        "1\n00:00:01,000 --> 00:00:05,500\n- ADA: <i>Hi.</i>\n- [Bo] Yes?\n\n"
        "2\n00:00:06,000 --> 00:00:12,000\n{\\an8}So it goes. And so on.\n",
    ),
    "vtt": (words, "WEBVTT\n\nNOTE a\n\nid\n00:01.000 --> 00:08.000\n<v Ada>A &amp; b<v Bo>c.\n"),
    "ass": (
        words,
        "[V4+ Styles]\nFormat: Name, Italic\nStyle: D,-1\n[Events]\n"
        "Format: Start, End, Style, Name, Text\n"
        "Dialogue: 0:00:01.00,0:00:05.00,D,Ada,{\\i0}a\\Nb\n",
    ),
    "rolling": (
        words,
        "WEBVTT\n\n00:01.000 --> 00:02.000\na<00:01.500> b\n\n00:02.000 --> 00:03.000\na b\nc\n\n"
        "00:03.000 --> 00:04.000\nc\nd<00:03.500> e\n",
    ),
    "teams": (words, "0:0:1.90 --> 0:0:2.500\nAda King\nHi.\n0:0:3.0 --> 0:0:4.0\nBo Li\nYes.\n"),
    "meet": (words, "00:00:01\nAda (x): Hi. So.\nbo: Yes\n\n00:00:09\nAda (x): No.\n"),
    "whisper": (words, json.dumps({"segments": [segment(0, "So it"), segment(2, "goes. No b c")]})),
    "whisper.cpp": (words, json.dumps({"transcription": PIECES})),
    "tsv": (words, 'start\tend\ttext\n0\t2500\t"Hi," I said.\n3000\t9000\tYes. No.\n'),
    "rttm": (
        turns,
        "SPEAKER a 1 0.5 2.25 <NA> <NA> Ada <NA> <NA>\nSPEAKER a 1 2 1 <NA> <NA> 3 <NA> <NA>\n",
    ),
    "turns": (turns, "Start;Duration;Speaker\n0:00:01;2,5;Ada\n0:00:03;1;Bo\n"),
    "audacity": (turns, "0.5\t2.25\tAda\n2\t3\tBo\n"),
    "uem": (uem, "a 1 0 15\n; b\nb 1 4.5 13.25\n"),
    "kinect": (
        directions,
        "RelativeTime;BeamAngle;Confidence\n70000000;0,5;1\n75000000;-0,7;0,5\n",
    ),
    "respeaker": (directions, "14:28:09 23-07-2019,88\n14:28:10 23-07-2019,315\n"),
    "doa": (directions, json.dumps([{"doa": 30, "timestamp": 1738277200.5 + n} for n in (0, 1)])),
    "odas": (directions, f"{json.dumps(ODAS, indent=1)}\n" * 2),
    "heads": (heads, "time (s),person,x,y,yaw,speaking\n0,A,1,0,10,1\n0,B,0,1,200,0\n1,A,1,0,9,\n"),
    "openface": (
        heads,
        "face_id, timestamp, success, pose_Tx, pose_Tz, pose_Rx, pose_Ry, pose_Rz\n"
        "0, 0.0, 1, -300, 900, 0.1, 0.2, 0\n1, 0.0, 1, 300, 900, 0, -0.2, 0.1\n",
    ),
    "exported": (
        heads,
        "time,x1,y1,x2,y2,person,yaw,pitch,roll,speaking\n"
        "0,0.1,0.2,0.3,0.5,A,9,0,0,0.9\n0,0.6,0.2,0.8,0.5,B,-9,0,0,0.1\n",
    ),
    "ava": (
        boxes,
        "talk,1,0.1,0.2,0.3,0.5,NOT_SPEAKING,a\ntalk,2,0.1,0.2,0.3,0.5,NOT_SPEAKING,a\n",
    ),
    "faces": (faces, "time,x1,y1,x2,y2,person\n0:00:01.5,0.1,0.2,0.3,0.5,Ada\n"),
    "layout": (layout, "channel,x (mm),y (mm),z\n1,32,0,0\n2,0,32,0\n"),
}
ODD = st.sampled_from(
    [
        *("", "0", "-1", "1e12", "1e308", "1e999", "1e-320", "9" * 5000, "NaN", "Infinity", "²"),
        *("null", "true", "[]", "{}", '""', '" "', "[1]", '"\\ud800"', "1,234", "0:00", "٣"),
        *"\n\r\t\0 ,;:.\"'#-<>{}[]()\\é\u0301王\u2028\ufeff",
    ]
) | st.text(max_size=4)


@st.composite
def mutated(draw, sample):
    """Some of the sample's numbers, words, marks or lines are replaced, repeated or added to."""
    pattern = draw(st.sampled_from([r'(?s)[\d.]+|"\w*"|\w+|.', r"(?s)\w+|.", r".*\n?"]))
    tokens = re.findall(pattern, sample)
    values = [n for n, token in enumerate(tokens) if re.search(r"\w", token)]
    places = st.sampled_from(values) | st.integers(0, len(tokens) - 1)
    for place in draw(st.lists(places, min_size=1, max_size=4)):
        new = draw(ODD | st.sampled_from(tokens))
        tokens[place] = draw(st.sampled_from([new, new, tokens[place] + new]))
    data = "".join(tokens).encode(draw(st.sampled_from(["utf-8"] * 5 + ["utf-16"])))
    return data[: draw(st.none() | st.none() | st.integers(0, len(data)))]


def sound_or_refused(check, path, data):
    path.write_bytes(data)
    try:
        check(path)
    except InputError as error:
        assert len(str(error).splitlines()) == 1 and len(str(error)) < 2000


@pytest.mark.parametrize("kind", SAMPLES)
def test_the_samples_are_read(tmp_path, kind):
    check, sample = SAMPLES[kind]
    (tmp_path / "file").write_text(sample, encoding="utf-8")
    check(tmp_path / "file")


@pytest.mark.parametrize("kind", SAMPLES)
@fuzz
@given(data=st.data())
def test_a_changed_file(tmp_path, kind, data):
    check, sample = SAMPLES[kind]
    sound_or_refused(check, tmp_path / "file", data.draw(mutated(sample)))


@fuzz
@given(data=st.binary(max_size=200) | st.text().map(str.encode), cut=st.integers(0, 60))
def test_raw_bytes(tmp_path, data, cut):
    for check in dict(SAMPLES.values()):
        sound_or_refused(check, tmp_path / "file", data)
    sound_or_refused(words, tmp_path / "file.gz", gzip.compress(data, mtime=0)[:cut] + data)


@fuzz
@given(
    st.lists(ODD | st.sampled_from(["AND", "NEAR(", "*", "^", "\udc80", "„", "word"])).map("".join)
)
def test_no_query_is_a_syntax_error(query):
    with closing(sqlite3.connect(":memory:")) as index:
        index.executescript(SCHEMA)
        for phrase in word_conditions(query, ["english"]):
            found = index.execute("SELECT * FROM terms WHERE terms MATCH ?", (phrase,))
            assert not found.fetchall()
