"""Files as people and their programs save them give the right values, or name the cause."""

import json

import pytest
from pytest import approx

from castline import InputError
from castline.group import read_group
from castline.media.microphones import read_layout
from castline.search.terms import word_conditions
from castline.tables import json_log as entries
from castline.tables import text
from castline.tables.delimited import read_table
from castline.tables.directions import read_directions
from castline.tables.labels import is_name
from castline.tables.rttm import read_rttm
from castline.tables.turns import read_turns
from castline.words.subtitles import read_words
from castline.words.tags import find_parts

SRT = "1\n00:00:01,000 --> 00:00:02,500\nHello, José.\n\n2\n00:00:03,000 --> 00:00:04,000\nYes.\n"
SAID = [(1, 2.5, "Hello, José."), (3, 4, "Yes.")]
EVENTS = "[Events]\nFormat: Start, End, Actor, Text\n"


def said(path):
    return [(passage.start, passage.end, passage.text) for passage in read_words(path).passages]


@pytest.mark.parametrize(
    "content",
    [
        SRT.replace("é", "e\u0301"),
        SRT.replace("03,000 -->", "03,000 \u2013>"),
        SRT.replace("03,000 -->", "03,000 \u2192"),
        SRT.replace("00:00:03", "\u200f00: 00: 03"),
        "WEBVTT\r\r00:01.000 --> 00:02.500\rHello, José.\r\rid\r00:03.000 --> 00:04.000\rYes.",
        "WEBVTT\n\n00:00.000 --> 00:01.000\n\nid\n" + SRT[2:],
        f"{EVENTS}Dialogue: 0:00:01.00,0:00:02.50,,Hello, José.\ndialogue:0:00:03,0:00:04,A,Yes.",
        "start\tend\ttext\n1000\t2500\tHello, José.\n3000\t4000\tYes.\n",
        'start\tend\ttext\t\n1000\t2500\t"Hello, José."\t\n3000\t4000\tYes.\t\n',
        'start,end,speaker,text\n1000,2500,0,"Hello, José."\n3000,4000,1," Yes."\n',
        "Interview\n\nText;Start;End\nHello, José.;1;2,5\nYes.;3;4\n",
        "Start time;End time;Text\n0:00:01;0:00:02,5;Hello, José.\n00:03.0;00:04.0;Yes.\n",
        json.dumps([{"start": str(a), "end": b, "text": t} for a, b, t in [*SAID, (5, 6, None)]]),
    ],
)
def test_words(saved, content):
    assert said(saved(content)) == SAID


def test_quotation_marks_in_whispers_table_are_words(saved):
    path = saved('start\tend\ttext\n0\t1000\t"Well\n1000\t2000\tthen."\n')
    assert said(path) == [(0, 1, '"Well'), (1, 2, 'then."')]


def test_a_lone_accent_in_a_windows_code_page(saved, caplog):
    assert said(saved(SRT, encoding="cp1252")) == SAID
    assert "save it as UTF-8" in caplog.text


def test_a_letter_beyond_the_sample_is_utf_8(saved, monkeypatch):
    monkeypatch.setattr(text, "SAMPLE_BYTES", 20)
    assert said(saved(SRT)) == SAID


@pytest.mark.parametrize(
    ("opening", "name"),
    [("ZOE\u0308: ", "Zoë"), ("ADA\xa0KING\xa0: ", "Ada King"), ("राम: ", "राम")],
)
def test_names_in_subtitles(saved, opening, name):
    words = read_words(saved(SRT.replace("Hello", f"{opening}Hi").replace("Yes", f"{opening}No")))
    assert [parts[0].name for parts in find_parts(words, [])] == [name, name]


@pytest.mark.parametrize(
    "content",
    [
        "time,yaw\n1.5,90\n1200,-180\n",
        "Time (mSec),Yaw (Grad)\n1500,90\n1200000,-180\n",
        "time_us,yaw_rad,yaw_deg\n1500000,1.5707963,0\n1.2e9,-3.1415926,0\n",
        'time in ms,yaw\n1 500,90°\n"1,200,000",\uff0d\uff11\uff18\uff10\n',
        "time [min];yaw\n0,025;90\n20;-180\n",
        "time (h:mm:ss),yaw\n0:00:01.5,90\n0:20:00,-180\n",
        "time,yaw\n1.5,90\n\ufefftime,yaw\n1200,-180\n",
    ],
)
def test_units_and_marks(saved, content):
    table = read_table(saved(content), ["time", "yaw"])
    assert table.seconds("time") == approx([1.5, 1200])
    assert table.degrees("yaw") == approx([90, -180])


def test_a_layout_in_centimetres(saved):
    assert read_layout(saved("x_cm,y_cm\n1,0\n0,2\n")).positions[:, :2].sum(0) == approx(
        [0.01, 0.02]
    )


@pytest.mark.parametrize("scale", [1, 10**3, 10**6, 10**9])
def test_unix_time_in_any_unit(saved, scale):
    log = saved(f"time,doa\n{1738277200 * scale},30\n{1738277202 * scale},40\n")
    assert read_directions(log).time == approx([0, 2])


def test_heads_and_sound_in_unix_time_share_their_clock(saved):
    rows = "".join(f"{1738277200 + n},{name},30\n" for n in range(9) for name in "AB")
    log = saved("time,doa\n1738277204,30\n1738277205,40\n", "log")
    group = read_group(saved(f"time,person,yaw\n{rows}"), directions=[log])
    assert group.sensors[0].time - group.time[0] == approx([4, 5])


def test_a_json_log_is_the_same_wherever_it_is_cut_into_pieces(saved, monkeypatch):
    monkeypatch.setattr(entries, "MAX_LINE_CHARACTERS", 50)
    log = json.dumps([{"time": n / 2, "doa": n} for n in range(200)], indent=1)
    assert read_directions(saved(log)).degrees.tolist() == list(range(200))
    assert len(read_directions(saved(log[:-9]))) == 199
    with pytest.raises(InputError, match="line 602: "):
        read_directions(saved(log.replace('"doa": 150', '"doa": "left"')))


def test_one_person_typed_in_several_ways(saved):
    names = ["Zoë O'Neil", "zoe\u0308_o\u2019neil", "Bo"]
    rows = "".join(f"{n},{name},30\n" for n, name in enumerate(names))
    assert len(read_group(saved(f"time,person,yaw\n{rows}")).people) == 2
    assert len(set(read_turns(saved(f"start,person,end\n{rows}"))[""].name)) == 2


def test_labels_that_are_no_names():
    assert not any(map(is_name, ["3", "spk3", "SPEAKER_03", "guest_b", "Unknown", "<NA>", ""]))
    assert all(map(is_name, ["Ada", "Guestav", "R2-D2", "Speaker Pelosi"]))


@pytest.mark.parametrize("marks", ['""', "\u201c\u201d", "\u201e\u201c", "«»", "「」"])
def test_a_phrase_in_any_quotation_marks(marks):
    assert word_conditions("next year".join(marks)) == ['(words: "next year")']


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_words, SRT.replace("03,000 -->", "03,000 -"), "line 6: .* not a pair of times"),
        (read_words, f"{EVENTS}Dialogue: 0:00:01.00,soon,,Hi", "line 3: 'soon' is not a time"),
        (read_words, f"{EVENTS}Dialogue: 0:00:01.00,0:0", "line 3 has too few fields"),
        (read_words, '[{"start": "n/a", "end": 1, "text": "a"}]', "segment 1 .* 'n/a'"),
        (read_words, "start\tend\ttext\n380\t2.760\tHi\n", "line 2: end is '2.760'"),
        (read_group, 'time,person,yaw\n0,"A,1\n0,B,2\n', "line 2 has a stray quotation mark"),
        (read_group, "time (frames),person,yaw\n0,A,10\n", "gives time in frames"),
        (read_group, "time,person,yaw\n0,A,10\n40,B,10\n", r"every 40 s.*time \(ms\)"),
        (read_group, "time,person,yaw\n14:55,A,10\n", "line 2: time is '14:55'"),
        (read_group, "pose_Rx,pose_Ry,pose_Rz\n0,0,0\n", "no column time"),
        (read_directions, "time,doa\n45292.58331,30\n45292.58332,31\n", "line 2: .* counts days"),
        (
            read_directions,
            '{"time": 0, "doa": 1}\n{"time": 1, "doa": 2,}',
            "line 2: .* not a valid",
        ),
        (read_turns, "start;end;person\n0,5;2;A\n1.300;1.302,5;B\n", "line 3: start is '1.300'"),
        (read_turns, "NaN\t2\tA\n2\t3\tB\n", "line 1: start is 'NaN'"),
        (read_layout, "x,y,channel\n0,0,1\n0,0.1,1\n", "line 3: channel is '1'"),
        (read_rttm, "SPEAKER a 1 4\nSPEAKER a 1 5 1 <NA> <NA> A <NA> <NA>", "line 1"),
    ],
)
def test_what_is_ambiguous_is_named(saved, read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(content))


@pytest.mark.parametrize(
    ("read", "content", "notice"),
    [
        (read_directions, "time,doa\n0,3.1\n1,-2\n", "doa (rad)"),
        (read_directions, "time,doa\n0,30\n100,40\n", "time (ms)"),
        (
            read_rttm,
            "".join(f"SPEAKER a 1 {n} {n + 1} <NA> <NA> A <NA> <NA>\n" for n in range(5)),
            "a duration, not an end",
        ),
    ],
)
def test_a_likely_wrong_unit_is_noticed(saved, caplog, read, content, notice):
    read(saved(content))
    assert notice in caplog.text
