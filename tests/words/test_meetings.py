"""The transcripts of video sites, live television and meeting tools."""

import json
import zipfile

import docx
import pytest
from pytest import approx

from castline.errors import InputError
from castline.result import text_of
from castline.words.subtitles import read_words
from castline.words.timing import Speech
from castline.words.utterances import utterances

LINES = [("Ada King", "Hello there."), ("Bo Li", "Hello."), ("Ada King", "Shall we start?")]


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        (tmp_path / "words").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "words"

    return saved


def lines(path, known=()):
    said = utterances(read_words(path), known, Speech.unknown())
    return [(line.name, text_of(line.words)) for line in said]


def cues(*texts, header=""):
    blocks = (f"00:00:{n:02}.000 --> 00:00:{n + 1:02}.000\n{t}\n\n" for n, t in enumerate(texts))
    return header + "".join(blocks)


def test_youtubes_rolling_captions_give_each_word_once_with_its_time(saved):
    rolling = cues(
        " \nno<00:00:00.500><c> no</c>",
        "no no\n ",
        "no no\nno<00:00:02.600><c> no</c>",
        "no no\nwell<00:00:03.250><c> yes</c>",
        header="WEBVTT\nKind: captions\n\n",
    )
    words = [
        w
        for line in utterances(read_words(saved(rolling)), [], Speech.unknown())
        for w in line.words
    ]
    assert text_of(words) == "no no no no well yes"
    assert [word.start for word in words] == approx([0, 0.5, 2, 2.6, 3, 3.25], abs=0.06)


@pytest.mark.parametrize(
    "texts",
    [
        ["GOOD EVENING", "GOOD EVENING\nAND WELCOME", "GOOD EVENING\nAND WELCOME\nTO THE NEWS"],
        ["GOOD", "GOOD EVENING", "GOOD EVENING\nAND", "AND WELCOME\nTO THE", "TO THE NEWS"],
    ],
)
def test_roll_up_captions_give_each_word_once(saved, texts):
    said = " ".join(text for _, text in lines(saved(cues(*texts))))
    assert said == "GOOD EVENING AND WELCOME TO THE NEWS"


def test_a_line_that_is_said_again_is_kept(saved):
    texts = ["No.", "No.", "No.", "No. Never.", "Why?"]
    assert [text for _, text in lines(saved(cues(*texts)))] == texts


@pytest.mark.parametrize(
    ("shown", "name"),
    [
        ("Dana Okoro (she/her)", "Dana Okoro"),
        ("Okoro, Dana", "Okoro, Dana"),
        ("dana.okoro@example.org", "dana.okoro@example.org"),
        ("dana", "dana"),
        ("Dana's iPhone 12", "Dana's iPhone 12"),
        ("Dana Okoro | Acme, Inc. \U0001f33b", "Dana Okoro | Acme, Inc. \U0001f33b"),
        ("15551234567", "15551234567"),
        ("李明", "李明"),
    ],
)
def test_any_display_name_is_a_person_even_if_it_speaks_once(saved, shown, name):
    zoom = cues("Bo Li: Look: it works.", f"{shown}: Yes.", "Bo Li: Good.", header="WEBVTT\n\n")
    assert lines(saved(zoom)) == [("Bo Li", "Look: it works."), (name, "Yes."), ("Bo Li", "Good.")]


def test_a_display_name_finds_its_member_and_namesakes_stay_apart(saved):
    zoom = saved(cues("King, Ada (Acme): A.", "Bo Li (Acme): B.", "Bo Li (Beta): C."))
    names = [name for name, _ in lines(zoom, ["Ada King", "Bo Li"])]
    assert names == ["Ada King", "Bo Li (Acme)", "Bo Li (Beta)"]


@pytest.mark.parametrize(
    ("title", "line", "footer"),
    [
        ("", "0:0:{n}.0 --> 0:0:{n}.900\n{name}\n{text}\n", ""),
        (
            "Call\nMay 4, 2026, 1:47PM\nBo Li started transcription\n",
            "{name}   0:0{n}\n{text}\n",
            "Bo Li stopped transcription",
        ),
        (
            "Call\n\nAttendees\nAda King, Bo Li\n",
            "00:00:0{n}\n\n{name}: {text}\n",
            "Meeting ended after 00:00:09",
        ),
        ("", "### **00:00:0{n}**\n\n**{name}:** {text}\n", ""),
        ("", "[{name}] 14:30:0{n}\n{text}\n\n", ""),
        ("", "[00:00:0{n}] {name}: {text}\n\n", ""),
        ("", "{name} (00:0{n}):\n{text}\n\n", ""),
        ("", "0:00:0{n}.000,0:00:0{n}.900\n({name})\n{text}\n\n", ""),
    ],
    ids=["old teams", "teams", "meet", "markdown", "zoom", "castline", "rev", "sbv"],
)
def test_meeting_transcripts_as_text_and_as_word_documents(saved, tmp_path, title, line, footer):
    body = "".join(
        line.format(n=2 * n, name=name, text=text) for n, (name, text) in enumerate(LINES)
    )
    document = docx.Document()
    for paragraph in (title + body + footer).split("\n"):
        document.add_paragraph(paragraph)
    document.save(tmp_path / "words.docx")
    for path in (saved(title + body + footer), tmp_path / "words.docx"):
        assert lines(path) == LINES
        assert [passage.start for passage in read_words(path).passages] == [0, 2, 4]


def test_teams_unpadded_milliseconds(saved):
    (teams,) = read_words(saved("WEBVTT\n\n0:0:10.90 --> 0:0:11.500\n<v Ada>Hi.</v>\n")).passages
    (typed,) = read_words(saved("00:00:10.90 --> 00:00:11.500\nHi.\n")).passages
    assert (teams.start, typed.start) == (10.09, 10.9)


def test_two_line_subtitles_have_no_names(saved):
    texts = ["I went to\nthe shop.", "It was\nshut.", "New York\nis far."]
    assert lines(saved(cues(*texts))) == [("", text.replace("\n", " ")) for text in texts]


def test_a_stray_byte_does_not_garble_utf_8(saved):
    piece = {"offsets": {"from": 0, "to": 900}, "text": "Déjà vu", "tokens": [{"text": "@"}]}
    content = json.dumps({"transcription": [piece]}, ensure_ascii=False).encode()
    assert lines(saved(content.replace(b"@", b"\xe4"))) == [("", "Déjà vu")]


def test_whisperx_words_that_name_two_people_part_their_segment(saved):
    words = [
        {"word": word, "start": n, "end": n + 0.3, "speaker": name}
        for n, (word, name) in enumerate([("Ready?", "Ada"), ("Not", "Bo"), ("yet.", "Bo")])
    ]
    segment = {"start": 0, "end": 3, "text": "Ready? Not yet.", "speaker": "Bo", "words": words}
    assert lines(saved(json.dumps([segment]))) == [("Ada", "Ready?"), ("Bo", "Not yet.")]


def test_a_table_of_single_words_is_one_sentence(saved):
    rows = "".join(f"{n / 4},{n / 4 + 0.2},{w},Ada\n" for n, w in enumerate("abcde"))
    assert lines(saved(f"start,end,text,person\n{rows}")) == [("Ada", "a b c d e")]


def test_a_zip_file_that_is_no_document_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("other", "")
    with pytest.raises(InputError, match="not a whole Word document"):
        read_words(tmp_path / "a.docx")
