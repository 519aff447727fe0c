"""Awkward names, of people and of files, are kept and inert in every export."""

import csv
import json
import os
import re
import sys
from html import unescape
from unicodedata import normalize
from xml.etree import ElementTree

import av
import docx
import opentimelineio as otio
import pympi
import pytest
import staged
from markdown_it import MarkdownIt
from praatio import textgrid
from staged import AWKWARD, LEFT

from castline.edit.draw import lettering
from castline.edit.draw.fonts import line_mask
from castline.edit.options import RenderOptions
from castline.edit.render import Renderer
from castline.export.captions.rules import Rules
from castline.export.formats import FORMATS, export
from castline.export.tables import inert
from castline.words.subtitles import read_words
from castline.words.tokens import with_even_words

NAMES = [AWKWARD, "Two\n\nlines", "=1+1", "李明, {x}", "A\\Nb\\", "Bell\x07s"]
TURNS = [(n, n + 1, name) for n, name in enumerate(NAMES)]
TALK = with_even_words(
    staged.result(TURNS, [(*t, LEFT) for t in TURNS], [(*t, "Hi.") for t in TURNS])
)


def plain(name):
    return " ".join(normalize("NFKC", name).replace("\x07", " ").split())


def said(path):
    passages = read_words(path).passages
    return [p.text.removesuffix("Hi.").rstrip(":\n ") or p.tag for p in passages]


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        names = dict.fromkeys(row["person"] for row in csv.DictReader(file))
    assert "=1+1" not in names
    return [name.removeprefix("'") for name in names]


def markers(path):
    clips = otio.adapters.read_from_file(str(path)).video_tracks()[0].find_clips()
    return [marker.name for clip in clips for marker in clip.markers]


def report(path):
    return map(unescape, re.findall("<b><bdi>([^<]*)</bdi></b>", path.read_text("utf-8")))


# These have alphabets of their own, and are tested with the captions.
NARROW = (".scc", ".stl")
READERS = {
    **dict.fromkeys([".vtt", ".ass", ".srt"], said),
    **dict.fromkeys([".csv", ".faces.csv", ".words.csv"], cells),
    **dict.fromkeys([".otio", ".edl"], markers),
    ".txt": lambda path: re.findall(r"^\[[\d:]+\] (.*): Hi\.$", path.read_text("utf-8"), re.M),
    ".ttml": lambda path: [name.text for name in ElementTree.parse(path).findall(".//{*}name")],
    ".markers.edl": lambda path: re.findall(r"\|M:(.*) \|D:", path.read_text("utf-8")),
    ".docx": lambda path: [p.runs[0].text[:-1] for p in docx.Document(path).paragraphs[2:-1]],
    ".md": lambda path: map(
        unescape, re.findall("<strong>(.*):<", MarkdownIt().render(path.read_text("utf-8")))
    ),
    ".whisperx.json": lambda path: [
        s["speaker"] for s in json.loads(path.read_bytes())["segments"]
    ],
    ".html": report,
    ".json": lambda path: [person["name"] for person in json.loads(path.read_bytes())["people"]],
    ".rttm": lambda path: [
        line.split()[7].replace("_", " ") for line in path.read_text("utf-8").splitlines()
    ],
    ".eaf": lambda path: pympi.Eaf(str(path)).get_tier_names(),
    ".TextGrid": lambda path: textgrid.openTextgrid(str(path), False).tierNames,
}


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    video = staged.film(tmp_path_factory.mktemp("names") / "a.mp4", [60] * 6, rate=24)
    # Only Linux has names that are not valid text, and Windows has none with these signs.
    name = os.fsdecode(b"caf\xe9 {a}, <=\n") if sys.platform == "linux" else "café {a}, ="
    return staged.filmed(TALK, video.rename(video.with_name(f"{name}李.mp4")))


@pytest.mark.parametrize(
    "ending", [kind.ending for kind in FORMATS if kind.ending not in NARROW and not kind.timeline]
)
def test_every_export_keeps_every_name(talk, tmp_path, ending):
    export(talk, tmp_path / f"out{ending}", Rules(placement="bottom"))
    wanted = [name.upper() for name in NAMES] if ending == ".edl" else NAMES
    assert list(map(plain, READERS[ending](tmp_path / f"out{ending}"))) == list(map(plain, wanted))


def test_ffmpeg_finds_no_markup_in_subrip_but_the_colour(talk, tmp_path):
    export(talk, tmp_path / "out.srt")
    with av.open(str(tmp_path / "out.srt")) as file:
        events = [part.ass.decode() for packet in file.demux() for part in packet.decode()]
    texts = [re.sub(r"\{\\c[^}]*\}", "", event) for event in events]
    assert len(texts) == len(NAMES)
    assert not re.search("[{}]", "".join(texts))
    assert "A\\\u2060Nb" in texts[4]


def test_the_render_draws_every_name_as_one_line_of_text(talk, tmp_path, monkeypatch):
    drawn = []
    lettering.label_sprite.cache_clear()
    monkeypatch.setattr(lettering, "line_mask", lambda *a: drawn.append(a[0]) or line_mask(*a))
    Renderer(talk, RenderOptions()).render(tmp_path / "out.mp4")
    assert set(map(plain, drawn)) >= set(map(plain, NAMES))
    assert all(line.isprintable() for line in drawn)


def test_a_spreadsheet_runs_no_name_and_knows_the_encoding(talk, tmp_path):
    assert [inert(name) for name in ("@a", " -1", "a;=1", "a-b")] == ["'@a", "' -1", "a;'=1", "a-b"]
    export(talk, tmp_path / "a.csv")
    export(staged.result([(0, 1, "Ada")]), tmp_path / "b.csv")
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfstart,")
    assert (tmp_path / "b.csv").read_bytes().startswith(b"start,")
