import json
import re
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser
from io import BytesIO
from unicodedata import normalize

import pandas as pd
import pympi
import pysubs2
import pytest
import staged
from PIL import Image
from praatio import textgrid
from staged import AWKWARD, LEFT, RIGHT

from castline.errors import InputError
from castline.export.captions.rules import choose_rules
from castline.export.colours import palette
from castline.export.formats import FORMATS, export
from castline.words.captions import with_captions
from castline.words.subtitles import read_words

TEXT = 'Is <i>1 < 2 & {\\b1} "C:\\New" --> <script>?'
TURNS = [(0.5, 2.0, "Ada"), (1.6, 4.0, AWKWARD), (5.0, 6.0, "Ada")]
TALK = staged.result(
    TURNS,
    [(0, 6, "Ada", LEFT), (0, 3, AWKWARD, RIGHT)],
    [(0.5, 1.6, "Ada", "Hello."), (1.6, 4.0, AWKWARD, TEXT), (4.2, 4.8, None, "[thunder]")],
    seconds=7.0,
)


@pytest.fixture
def write(tmp_path):
    def write(name, result=TALK, placement=None):
        export(result, tmp_path / name, choose_rules(placement=placement))
        return tmp_path / name

    return write


@pytest.mark.parametrize("ending", [kind.ending for kind in FORMATS if not kind.timeline])
@pytest.mark.parametrize("size", [(1280, 720), (0, 0)])
def test_an_empty_result_exports(write, ending, size):
    assert write(f"out{ending}", staged.result(size=size)).is_file()


def test_an_unknown_ending_lists_the_known_ones(write):
    with pytest.raises(InputError, match=r"\.vtt"):
        write("out.doc")


@pytest.mark.parametrize("ending", [".srt", ".vtt", ".ass"])
def test_awkward_text_stays_text(write, ending):
    passages = read_words(write(f"out{ending}", TALK, "bottom")).passages
    texts = [" ".join(normalize("NFKC", p.text).split()) for p in passages]
    assert [p.start for p in passages] == [0.5, 1.6, 4.2]
    assert texts[1].endswith(TEXT) and texts[2] == "[thunder]"
    assert AWKWARD in f"{normalize('NFKC', passages[1].tag)} {texts[1]}"


@pytest.mark.parametrize("ending", [".srt", ".vtt", ".ass"])
def test_exported_captions_can_be_given_back_as_subtitles(write, ending):
    turns = [(0, 2, "Ada"), (2, 4, "Speaker 1"), (4, 6, "Ada")]
    made = staged.result(turns, [(0, 6, "Ada", LEFT)], [(*turn, "So.") for turn in turns])
    assert with_captions(made, read_words(write(f"out{ending}", made))).captions == made.captions


def test_webvtt_has_voices_colours_and_places(write):
    text = write("out.vtt").read_text(encoding="utf-8")
    assert write("out.vtt").read_bytes().startswith(b"WEBVTT\n\rSTYLE\n")
    assert "::cue(.person1) { color: #ffe14d; }" in text
    assert re.search(r"01\.600 line:5\d\.\d% position:27\.5% size:5\d% align:center\n<v Ada>", text)
    assert "00:00:04.200 --> 00:00:05.035 line:87.8%\n[thunder]" in text


def test_ass_has_names_colours_and_places(write):
    file = pysubs2.load(str(write("out.ass")))
    assert (file.info["PlayResX"], file.info["PlayResY"]) == ("1280", "720")
    assert [*dict.fromkeys(event.name for event in file)] == ["Ada", AWKWARD.replace(",", ";"), ""]
    assert file.styles[file[0].style].primarycolor == pysubs2.Color(0xFF, 0xE1, 0x4D)
    assert file[0].text.startswith(r"{\an5\pos(352,")


def test_those_who_talk_most_have_different_colours():
    turns = [(10 * n, 10 * n + (9 if n in (0, 8) else 1), f"Person {n}") for n in range(10)]
    colours = palette(staged.result(turns))
    assert colours[0] != colours[8] and len({*colours[:7], colours[8]}) == 8


def test_without_words_captions_hold_names(write):
    assert "Ada: …" in write("out.srt", replace(TALK, captions=())).read_text(encoding="utf-8")


def test_the_transcript_joins_a_speakers_captions(write):
    captions = [(0, 1, "Ada", "One,\ntwo"), (1, 2, "Ada", "three."), (62, 63, "Bo", "Four.")]
    assert write("out.txt", staged.result(captions=captions)).read_text() == (
        "[00:00:00] Ada: One, two three.\n\n[00:01:02] Bo: Four.\n"
    )


TIERS = {
    "Ada": [(500, 2000, "Hello."), (5000, 6000, "(speech)")],
    AWKWARD: [(1600, 4000, TEXT)],
    "Other words": [(4200, 4800, "[thunder]")],
}


def test_elan_reads_back(write):
    file = pympi.Eaf(str(write("out.eaf")))
    assert {
        name: file.get_annotation_data_for_tier(name) for name in file.get_tier_names()
    } == TIERS
    assert file.media_descriptors[0]["MEDIA_URL"].endswith("/talk.mp4")


def test_textgrid_reads_back(write):
    grid = textgrid.openTextgrid(str(write("out.TextGrid")), False, reportingMode="error")
    assert grid.maxTimestamp == 7
    assert {
        tier.name: [(round(s * 1000), round(e * 1000), text) for s, e, text in tier.entries]
        for tier in grid.tiers
    } == TIERS


def test_json_holds_the_summarys_figures(write):
    turns = [(0, 9, "Ada"), (3, 4, "Bo"), (8.5, 14, "Bo"), (15, 19, "Ada")]
    turns += [(20, 29, "Cy"), (29.5, 40, "Di")]
    seen = [(0, 10, "Ada", LEFT), (10, 20, "Bo", LEFT), (20, 40, "Cy", LEFT), (20, 30, "Cy", RIGHT)]
    made = staged.result(turns, seen, cuts=[10, 20, 30])
    document = json.loads(write("out.json", made).read_text())
    assert [person["screen_seconds"] for person in document["people"]] == [10, 10, 20, 0]
    assert [(s["start"], s["end"], set(s["people"])) for s in document["scenes"]] == [
        (0, 20, {"Ada", "Bo"}),
        (20, 40, {"Cy", "Di"}),
    ]
    assert [c["people"] for c in document["conversations"]] == [["Ada", "Bo"], ["Di", "Cy"]]
    assert {(a["by"], a["to"], a["count"]) for a in document["answers"]} == {
        ("Bo", "Ada", 1),
        ("Ada", "Bo", 1),
        ("Di", "Cy", 1),
    }
    assert document["interruptions"] == [{"time": 8.5, "by": "Bo", "of": "Ada"}]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("video", ["a.mp4", "a.ts"])
def test_the_report_is_self_contained_and_inert(write, tmp_path, video):
    page = Page(write("out.html", staged.filmed(TALK, staged.film(tmp_path / video, [90] * 7))))
    images = [attributes for tag, attributes in page.tags if tag == "img"]
    assert [image["alt"] for image in images] == ["Ada", AWKWARD, "Scene 1"]
    assert all(image["src"].startswith("data:image/jpeg") for image in images)
    assert not {"script", "link", "a"} & {tag for tag, _ in page.tags}
    assert AWKWARD in page.text and TEXT in page.text and "interrupts" in page.text


def test_the_report_has_pictures_from_every_part_of_a_joined_recording(write, tmp_path):
    parts = [staged.film(tmp_path / f"{grey}.ts", [grey] * 4).read_bytes() for grey in (40, 200)]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    made = staged.result([(0, 3, "Ada"), (5, 8, "Bo")], [(0, 3, "Ada", LEFT), (5, 8, "Bo", RIGHT)])
    page = Page(write("out.html", staged.filmed(made, tmp_path / "joined.ts")))
    files = [b64decode(a["src"].partition(",")[2]) for tag, a in page.tags if tag == "img"]
    greys = [Image.open(BytesIO(file)).getpixel((80, 80))[0] for file in files[:2]]
    assert greys == pytest.approx([40, 200], abs=5)


def test_the_report_does_without_a_missing_video(write, caplog):
    page = Page(write("out.html"))
    assert "img" not in {tag for tag, _ in page.tags} and "Ada" in page.text
    assert "no pictures" in caplog.text


def test_tables_are_inert_and_have_a_row_for_each_face_in_each_frame(write):
    made = staged.result([(0, 1, "=1+1")], [(0, 1, "=1+1", LEFT), (0, 2, AWKWARD, RIGHT)])
    assert pd.read_csv(write("out.csv", made)).person.tolist() == ["'=1+1"]
    faces = pd.read_csv(write("out.faces.csv", made))
    assert faces.person.value_counts().to_dict() == {AWKWARD: 50, "'=1+1": 25}
    assert faces.iloc[-1].tolist() == [1.96, *RIGHT, 1, AWKWARD, 0.5, 0, 0, 0]
