"""The words as documents, tables and other libraries' objects, and those as input."""

import csv
import gc
import json
from dataclasses import dataclass
from xml.etree import ElementTree

import docx
import made_up
import numpy as np
import pandas as pd
import pytest
import staged
from markdown_it import MarkdownIt

import castline
from castline.export.formats import export
from castline.media.arrays import save_sound
from castline.media.sound import load_sound
from castline.result import Passage, Words, text_of
from castline.store.folder import Folder
from castline.words.captions import with_captions
from castline.words.given import given_words
from castline.words.subtitles import read_words

TEXT = "=Is *it* <b>so</b>? [laughs]"
TURNS = [(0, 2, "Zoë: #1"), (3, 5, "Bo", 0.5), (4.5, 5, "Zoë: #1", 0.5)]
PASSAGES = (Passage(0, 2, TEXT), Passage(3, 5, "Yes, it is so."), Passage(9, 10, "THE END"))
LINES = [
    f"Zoë #1: [00:00:00] {TEXT}",
    "Bo: [00:00:03] (?Yes, it is?) (?//so.//?)",
    "Unattributed: [00:00:09] THE END",
]


@pytest.fixture
def write(tmp_path):
    def write(name, passages=PASSAGES, turns=TURNS):
        export(with_captions(staged.result(turns, seconds=10), Words(passages)), tmp_path / name)
        return tmp_path / name

    return write


@pytest.fixture
def analysis(tmp_path):
    evidence = made_up.evidence([made_up.Line(name, (name,)) for name in ["Ada", "<Bo>"]])
    words = Words((Passage(0, 3, "Hello there. Ready?"), Passage(3.6, 6, "Yes & no.")))
    return made_up.analysis(tmp_path / "a", evidence, made_up.cast(["Ada", "<Bo>"]), words)


def test_a_word_document_can_be_coded_by_speaker(write):
    title, legend, *said = filter(lambda p: p.text, docx.Document(write("a.docx")).paragraphs)
    assert ":" not in title.text + legend.text
    assert [paragraph.text for paragraph in said] == LINES
    assert [any(run.font.highlight_color for run in p.runs) for p in said] == [False, True, False]


def test_markdown_shows_the_same_and_text_stays_text(write):
    page = ElementTree.fromstring(f"<p>{MarkdownIt().render(write('a.md').read_text('utf-8'))}</p>")
    assert ["".join(paragraph.itertext()) for paragraph in page][2:] == LINES
    assert {node.tag for node in page.iter()} == {"h1", "p", "strong"}


@pytest.mark.parametrize("name", ["a.docx", "a.md", "a.txt"])
def test_a_document_can_be_given_back(write, name):
    turns = [(0, 2, "Ada"), (3, 5, "Bo", 0.5), (4.5, 5, "Ada", 0.5)]
    said = (Passage(0, 2, "See http://a.org *now*."), PASSAGES[1])
    found = read_words(write(name, said, turns)).passages
    assert [(p.start, p.tag, p.text) for p in found] == [
        (0, "Ada", said[0].text),
        (3, "Bo", "Yes, it is so."),
    ]


def test_chinese_gains_no_spaces(write):
    said = (Passage(0, 1, "你好。"), Passage(1, 2, "再见。"))
    assert write("a.md", said).read_text("utf-8").endswith("] 你好。再见。\n")


def test_tables_and_json_hold_the_words(write):
    def rows(name):
        return list(csv.DictReader(write(name).read_text("utf-8-sig").splitlines()))

    words = rows("a.words.csv")
    assert list(words[0]) == ["start", "end", "text", "person", "confidence"]
    assert [row["text"] for row in words] == [
        "'=Is",
        "*it*",
        "<b>so</b>?",
        "Yes,",
        "it",
        "is",
        "so.",
        "THE",
        "END",
    ]
    assert [row["person"] for row in words[2:8]] == ["Zoë: #1", *["Bo"] * 4, ""]
    assert [row["text"] for row in rows("a.csv")] == [f"'{TEXT}", "Yes, it is so.", ""]
    word = json.loads(write("a.json").read_bytes())["words"][4]
    assert (word["text"], word["person"], word["caption"]) == ("Yes,", "Bo", 1)


def test_dataframes(analysis):
    assert analysis.to_pandas("turns").text.tolist() == ["Hello there. Ready?", "Yes & no."]
    assert analysis.to_pandas("words").person.tolist() == ["Ada"] * 3 + ["<Bo>"] * 3
    faces = analysis.to_pandas("faces")
    assert faces[faces.time == 4].person.tolist() == ["<Bo>"]
    with pytest.raises(castline.InputError, match="No table is called lips"):
        analysis.to_pandas("lips")


def test_an_annotation(analysis):
    assert dict(analysis.to_pyannote().chart()) == pytest.approx({"Ada": 3, "<Bo>": 3}, abs=0.1)


def test_whisperx_shape_goes_out_and_comes_back(analysis):
    shaped = analysis.to_whisperx()
    said = [("Ada", "Hello there."), ("Ada", "Ready?"), ("<Bo>", "Yes & no.")]
    assert [(segment["speaker"], segment["text"]) for segment in shaped["segments"]] == said
    assert [word["start"] for word in shaped["word_segments"]] == [w.start for w in analysis.words]
    assert [(passage.tag, passage.text) for passage in given_words(shaped).passages] == said


def test_the_notebook_timeline_has_a_bar_for_each_turn(analysis):
    drawn = ElementTree.fromstring(analysis._repr_html_().replace("<br>", ""))
    assert [bar.find("title").text.split()[1] for bar in drawn.iter("rect")] == ["Ada", "<Bo>"]


@dataclass
class Segment:
    start: float
    end: float
    text: str


@pytest.mark.parametrize(
    "transcript",
    [
        [(1, 2, "Hi there.")],
        iter([Segment(1, 2, " Hi there.")]),
        pd.DataFrame({"start": [1], "end": [2.0], "text": ["Hi there."]}),
        {"chunks": [{"timestamp": (1, 2), "text": "Hi there."}]},
    ],
)
def test_transcripts_in_memory(transcript):
    assert given_words(transcript).passages == (Passage(1, 2, "Hi there."),)


@pytest.mark.parametrize(
    "shaped",
    [
        lambda tone: tone,
        lambda tone: np.int16(tone * 2**15),
        lambda tone: np.stack([tone, tone], axis=1),
        lambda tone: {"waveform": tone[None], "sample_rate": 8000},
    ],
)
def test_sound_arrays_of_any_shape_and_type_sound_alike(tmp_path, shaped):
    tone = 0.5 * np.sin(np.arange(8000) / 3)
    sound = load_sound(save_sound(shaped(tone), 8000, Folder(tmp_path / "a")))
    assert len(sound) == pytest.approx(16000, abs=100) and 0.3 < sound.max() < 0.75


def test_an_array_needs_its_rate():
    with pytest.raises(castline.InputError, match="Give sample_rate"):
        castline.analyze(np.zeros(16000))


def test_an_array_is_analysed_and_leaves_nothing_behind(demo):
    sound, late = load_sound(demo / "demo.mp4"), read_words(demo / "demo.srt").passages
    said = [(passage.start, passage.end, passage.text) for passage in late]
    analysis = castline.analyze(sound, sample_rate=16000, subtitles=said, model_set="light")
    assert text_of(analysis.words).split() == " ".join(text for *_, text in said).split()
    assert all(word.person for word in analysis.words)
    path = analysis.path
    del analysis
    gc.collect()
    assert not path.exists()
