"""Each limit of docs/limits.md on text refuses with its cause."""

import gzip

import pytest

from castline import InputError, evaluate
from castline.group import read_group
from castline.metrics import naming
from castline.tables import delimited as tables
from castline.tables import json_log as entries
from castline.tables import text
from castline.tables.directions import read_directions
from castline.tables.rttm import read_rttm
from castline.words.subtitles import read_words


def turns(count, start=lambda n: n, name=lambda n: "A", recording=lambda n: "a"):
    line = "SPEAKER {} 1 {} 0.9 <NA> <NA> {} <NA> <NA>\n"
    return "".join(line.format(recording(n), start(n), name(n)) for n in range(count))


CASES = {
    "line 1: 3.6e\\+06 s is not a time": (read_words, "00:00:01,0 --> 1000:00:00,0\nHi"),
    "segment 1: 1e\\+12 s": (read_words, '[{"start": 0, "end": 1e12, "text": "Hi"}]'),
    "segment 1: nan s": (read_words, '[{"start": NaN, "end": 1, "text": "Hi"}]'),
    "limit of 20,000": (read_words, "00:00:01,0 --> 00:00:02,0\n" + "word " * 5000),
    "100 captions at once at 1 s": (read_words, "00:00:01,0 --> 00:00:02,0\nHi\n\n" * 101),
    "names 2,001 speakers": (
        read_words,
        "start,end,speaker,text\n" + "".join(f"{n},{n + 1},Ada {n},Hi\n" for n in range(2001)),
    ),
    "nested too deeply": (read_words, '{"result":' * 100_000),
    "not a valid JSON entry": (read_directions, '{"a":' * 100_000),
    "runs for 1e\\+12 s": (read_directions, "time,doa\n0,30\n1e12,30\n"),
    "line 2 is over the limit of 100,000": (read_group, "time,person,yaw\n" + "0,A,1," * 20_000),
    "line 2: time is '1e300'": (read_group, "time,person,yaw\n1e300,A,1\n1e300,B,1\n"),
    "line 2: person .* 255": (read_group, f"time,person,yaw\n0,{'A' * 256},1\n"),
    "line 1: the name .* 255": (read_rttm, turns(1, name=lambda n: "A" * 256)),
    "2,001 speakers": (read_rttm, turns(2001, name=str)),
    "100 turns at once": (read_rttm, turns(101, start=lambda n: 0)),
}


@pytest.mark.parametrize("cause", CASES)
def test_past_a_limit(saved, cause):
    read, content = CASES[cause]
    with pytest.raises(InputError, match=cause):
        read(saved(content))


def test_only_files_that_are_read_whole_have_a_size_limit(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_TEXT_BYTES", 1000)
    (tmp_path / "a.rttm.gz").write_bytes(gzip.compress(turns(30).encode()))
    for path in (saved(turns(30)), tmp_path / "a.rttm.gz"):
        with pytest.raises(InputError, match=r"over the limit of \d+ MB"):
            read_rttm(path)
    for module, row in ((tables, "{},30\n"), (entries, '{{"time": {}, "doa": 30}}\n')):
        log = saved("".join(map(row.format, range(500))))
        assert len(read_directions(log)) == 500
        monkeypatch.setattr(module, "MAX_LINES", 499)
        with pytest.raises(InputError, match="over the limit of 499"):
            read_directions(log)


def test_a_large_matrix_joins_its_smallest_speakers(saved, monkeypatch):
    monkeypatch.setattr(naming, "MAX_SIDE", 3)
    path = saved(turns(5, name=str, recording=str))
    matrix = evaluate(path, path).matrix
    assert matrix.truth[-1] == "(others)" and matrix.result == (*matrix.truth, "(no speech)")
    assert matrix.seconds.diagonal() == pytest.approx([0.7, 0.7, 2.1])
