"""IMSC, CEA-608 and EBU STL, read back by other programs."""

import io
import random
import re
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from xml.etree import ElementTree

import av
import pycaption
import pytest
import staged
from staged import AWKWARD, LEFT, RIGHT
from ttconv import model
from ttconv.imsc import reader as imsc_reader
from ttconv.isd import ISD
from ttconv.scc import reader as scc_reader
from ttconv.stl import reader as stl_reader
from ttconv.style_properties import FontStyleType, StyleProperties

from castline.errors import InputError
from castline.export.captions.rules import PRESETS, Rules, choose_rules
from castline.export.formats import caption_track, export, format_of

READERS = {
    ".ttml": lambda path: imsc_reader.to_model(ElementTree.parse(path)),
    ".scc": lambda path: scc_reader.to_model(path.read_text("ascii")),
    ".stl": lambda path: stl_reader.to_model(io.BytesIO(path.read_bytes())),
}
PAIR = staged.result(
    seen=[(0, 9, "Ada", LEFT), (0, 9, "Bo", (0.65, 0.1, 0.8, 0.3))],
    captions=[(2, 4, "Ada", "Hello."), (4.5, 6, "Bo", "Hi."), (6, 8, "Ada", "So.")],
)


@pytest.fixture
def write(tmp_path):
    def write(ending, made, rules=None):
        export(made, tmp_path / f"a{ending}", rules)
        return tmp_path / f"a{ending}"

    return write


def texts_in(element):
    return [text for text in element.dfs_iterator() if isinstance(text, model.Text)]


def screens(path):
    """The start, end, words and region of all that ttconv would put on screen."""
    sequence = ISD.generate_isd_sequence(READERS[path.suffix](path), is_multithreaded=False)
    return [
        (float(start), float(end), " ".join(t.get_text() for t in texts_in(region)).split(), region)
        for (start, screen), (end, _) in pairwise(sequence)
        for region in screen.iter_regions()
        if texts_in(region)
    ]


@pytest.mark.parametrize("ending", READERS)
@pytest.mark.parametrize("preset", PRESETS)
def test_words_and_times_read_back(write, ending, preset):
    made = staged.conversation(random.Random(1))
    captions = caption_track(made, format_of(ending), PRESETS[preset]).captions
    read = screens(write(ending, made, PRESETS[preset]))
    assert [row[2] for row in read] == [" ".join(item.lines).split() for item in captions]
    wanted = [time for item in captions for time in (item.start, item.end)]
    assert [time for row in read for time in row[:2]] == pytest.approx(wanted, abs=0.001)


@pytest.mark.parametrize("ending", READERS)
def test_speakers_have_their_own_places_and_colours(write, ending):
    ada, bo, again = (row[3] for row in screens(write(ending, PAIR)))
    colours = [texts_in(r)[-1].parent().get_style(StyleProperties.Color) for r in (ada, bo, again)]
    assert colours[0] == colours[2] != colours[1]
    if ending == ".stl":
        sides = [next(p for p in r.dfs_iterator() if isinstance(p, model.P)) for r in (ada, bo)]
        assert [p.get_style(StyleProperties.TextAlign).name for p in sides] == ["start", "end"]
    else:
        left, right = (region.get_style(StyleProperties.Origin) for region in (ada, bo))
        assert left.x.value < 30 < 55 < right.x.value and right.y.value < 45 < left.y.value


@pytest.mark.parametrize("ending", [".ttml", ".scc"])
def test_italics_are_kept(write, ending):
    made = replace(PAIR, captions=tuple(replace(c, italic=True) for c in PAIR.captions))
    for *_, region in screens(write(ending, made)):
        assert (
            texts_in(region)[-1].parent().get_style(StyleProperties.FontStyle)
            is FontStyleType.italic
        )


def test_ttml_keeps_markup_as_text_and_declares_its_profile_language_and_speakers(write):
    text = "Is <i>1 < 2 & the rest of it \ufffe]]> true?"
    path = write(".ttml", staged.result(captions=[(0, 4, AWKWARD, text)]))
    assert " ".join(w for row in screens(path) for w in row[2]) == f"{AWKWARD}: {text}".replace(
        "\ufffe", ""
    )
    root = ElementTree.parse(path).getroot()
    assert root.get("{http://www.w3.org/ns/ttml#parameter}profile").endswith("imsc1/text")
    assert root.get("{http://www.w3.org/XML/1998/namespace}lang") == "en"
    assert root.find(".//{*}agent/{*}name").text == AWKWARD


def test_scc_has_odd_parity_and_never_sends_two_pairs_in_a_frame(write):
    made = staged.conversation(random.Random(2))
    header, *lines = write(".scc", made).read_text("ascii").strip().split("\n\n")
    assert header == "Scenarist_SCC V1.0"
    free = 0
    for line in lines:
        *label, pairs = re.fullmatch(r"00:(\d\d):(\d\d);(\d\d)\t([0-9a-f ]+)", line).groups()
        minutes, seconds, frames = map(int, label)
        frame = 1798 * minutes + 30 * seconds + frames
        assert frame >= free and all(byte.bit_count() % 2 for byte in bytes.fromhex(pairs))
        free = frame + len(pairs.split())


def test_two_more_readers_take_scc_with_its_accents(write):
    made = staged.result(captions=[(3, 6, None, "Ça, señor: “Über” ♪ Łódź…"), (8, 9, None, "Ok.")])
    path, wanted = write(".scc", made), 'Ça, señor: "Über" ♪ Lódz...'
    first, _ = pycaption.SCCReader().read(path.read_text("ascii")).get_captions("en-US")
    assert first.get_text() == wanted
    assert (first.start / 1e6, first.end / 1e6) == pytest.approx((3, 6), abs=0.02)
    with av.open(str(path)) as file:
        events = [part.ass.decode() for packet in file.demux() for part in packet.decode()]
    assert events[0].endswith(wanted)


@pytest.mark.parametrize(
    "text", ["Łódź, 5 $ à Noël ♪", "Привет, как дела?", "Καλημέρα σας", "מה שלומך"]
)
def test_stl_chooses_a_character_table(write, text):
    ((*_, words, _),) = screens(write(".stl", staged.result(captions=[(0, 3, None, text)])))
    assert words == text.replace("$", "¤").split()  # ttconv reads this table's dollar as ¤.


def test_stl_counts_its_blocks_and_extends_a_long_one(write):
    made = staged.result(captions=[(0, 5, None, " ".join(["éééééééé"] * 8))])
    path = write(".stl", made, choose_rules(None, {"language": "fr-CA"}))
    data = path.read_bytes()
    assert data[:16] == b"850STL25.011000F" and data[238:248] == b"0000200001"
    assert len(data) == 1024 + 2 * 128 and (data[1027], data[1155], data[-1]) == (0, 0xFF, 0x8F)
    assert screens(path)[0][2] == ["éééééééé"] * 8


@pytest.mark.parametrize("ending", [".scc", ".stl"])
def test_a_script_that_the_format_lacks_is_refused_and_a_stray_sign_is_told(write, ending, caplog):
    with pytest.raises(InputError, match=r"Export \.ttml"):
        write(ending, staged.result(captions=[(0, 3, None, "東京に行きます。")]))
    path = write(
        ending, staged.result(captions=[(3, 6, None, "We all ☃ the winter here.")]), Rules()
    )
    assert screens(path)[0][2][2] == "?" and "alphabet 1" in caplog.text


@pytest.mark.parametrize(
    ("rate", "tag", "scc", "stl"),
    [
        (25, "10:00:00:00", "10:00:02;00", (b"STL25.01", 10, 0, 2, 0)),
        (Fraction(30000, 1001), "00:59:59;00", "01:00:01;00", (b"STL30.01", 1, 0, 1, 0)),
        (Fraction(24000, 1001), "01:00:00:00", "01:00:02:00", (b"STL25.01", 1, 0, 2, 0)),
    ],
)
def test_they_count_from_the_sources_timecode(write, tmp_path, rate, tag, scc, stl):
    made = staged.result(seen=[(0, 3, "Ada", RIGHT)], captions=[(2, 3, "Ada", "Hi.")])
    made = staged.filmed(
        made, staged.film(tmp_path / "a.mov", [0] * 4, (32, 32), rate, timecode=tag)
    )
    assert f"{scc}\t942f" in write(".scc", made).read_text("ascii")
    data = write(".stl", made).read_bytes()
    assert (data[3:11], *data[1029:1033]) == stl and data[256:264] == re.sub(
        r"\D", "", tag
    ).encode()
