import pytest

from castline import InputError
from castline.tables.rttm import read_rttm, read_uem

CLEAN = (
    "SPEAKER talk 1 0.5 1.25 <NA> <NA> Ada_Lovelace <NA> <NA>\n"
    "SPEAKER talk 1 2.0 1.0 <NA> <NA> Speaker_2 <NA> <NA>\n"
)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n\r\n").encode("utf-16"),
        CLEAN.replace(" ", "\t").replace("SPEAKER", "\ufeffspeaker").encode(),
        CLEAN.replace(".", ",").encode(),
        CLEAN.replace("_", " ").encode(),
        CLEAN.replace(" <NA>\n", "\n").encode(),
        CLEAN.replace("<NA> <NA>\n", "0.9 <NA>\n").encode(),
        f"My labels\n;; a remark\n{CLEAN}SPKR-INFO talk 1 <NA> <NA> <NA> unknown A <NA>".encode(),
        f"{CLEAN}SPEAKER talk 1 9.0 0.0 <NA> <NA> Nobody <NA> <NA>".encode(),
    ],
)
def test_rttm_as_people_save_it(tmp_path, data):
    (tmp_path / "a.rttm").write_bytes(data)
    turns = read_rttm(tmp_path / "a.rttm")["talk"]
    assert turns.start.tolist() == [0.5, 2] and turns.end.tolist() == [1.75, 3]
    assert turns.name.tolist() == ["Ada_Lovelace", "Speaker_2"]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_rttm, CLEAN.replace("2.0", "-2.0"), "line 2: '-2.0' is not seconds"),
        (read_rttm, CLEAN.replace("1.25", "nan"), "line 1: 'nan' is not seconds"),
        (read_rttm, CLEAN.replace("2.0", "2,000"), "line 2: some times"),
        (read_rttm, CLEAN + "SPEAKER talk 1 4.0", "line 3: this is not a line of RTTM"),
        (read_rttm, CLEAN.replace("SPEAKER", "SPEKER", 1), "line 1: this is not"),
        (read_rttm, CLEAN.replace("talk", "my talk"), "line 1"),
        (read_rttm, CLEAN.replace("talk", "take 2"), "line 1"),
        (read_rttm, "start,end,person\n0,1,Ada\n", "is not RTTM"),
        (read_uem, "talk 1 5 2", "does not end after"),
        (read_uem, "; nothing", "no regions"),
        (read_uem, CLEAN, "not a line of UEM"),
    ],
)
def test_a_bad_line_is_named(tmp_path, read, text, cause):
    (tmp_path / "file").write_text(text)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "file")


def test_dscores_uem(shared):
    regions = read_uem(shared / "data/formats/rttm-dscore/test_load.uem")
    assert regions["FILE1"].end.tolist() == [15, 30.4] and regions["FILE2"].start.tolist() == [4.5]
