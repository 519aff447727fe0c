import json

import av
import pysubs2
import pytest
import staged

from castline.errors import InputError
from castline.words.embedded import embedded_words
from castline.words.subtitles import read_words

SRT = "1\n00:00:01,000 --> 00:00:02,500\nDéjà vu, garçon?\n\n2\n00:00:03,000 --> 00:00:04,000\n42\n"
SAID = [(1.0, 2.5, "Déjà vu, garçon?"), (3.0, 4.0, "42")]


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / "words").write_bytes(text.encode(encoding))
        return read_words(tmp_path / "words").passages

    return read


def said(passages):
    return [(passage.start, passage.end, passage.text) for passage in passages]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SRT, "utf-8-sig"),
        (SRT, "utf-16"),
        (SRT.replace("\n", "\r\n"), "utf-8"),
        (SRT.replace("\n", "\r\r\n"), "utf-8"),
        (SRT.replace("\n\n", "\n"), "utf-8"),
        (SRT.replace("\n", "\n\n"), "utf-8"),
        (SRT.replace("1\n", "").replace("\n2\n", "\n"), "utf-8"),
        ("My film\n\n" + SRT.replace(",000", ".000"), "utf-8"),
    ],
)
def test_subrip_reads_alike_however_it_was_saved(read, text, encoding):
    assert said(read(text, encoding)) == SAID


def test_subrip_keeps_what_only_looks_like_markup(read):
    text = '{\\an8}<font color="red">if a<b and c>d</font>, {x} <name> &amp; C:\\New'
    (passage,) = read(f"00:00:01,000 --> 00:00:02,000\n{text}")
    assert passage.text == "if a<b and c>d, {x} <name> &amp; C:\\New"


def test_a_number_that_is_said_is_kept(read):
    assert [
        p.text for p in read("00:00:01,0 --> 00:00:02,0\n7\n\n00:00:03,0 --> 00:00:04,0\n8")
    ] == [
        "7",
        "8",
    ]


def test_webvtt_gives_voices_and_drops_notes_and_identifiers(read):
    first, second, third = read(
        "WEBVTT\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.000 --> 00:03.000 line:10%\n"
        "<v.loud Ada &amp; co>R&amp;D <00:01.500><c.x>now</c></v>\n<v Bo>1 &lt; 234\n\n"
        "NOTE not said\n\nsecond id\n01:00:00.000 --> 01:00:01.000\n<i>Far away</i>\n"
    )
    assert (first.tag, first.text, first.start, first.end) == ("Ada & co", "R&D now", 1, 2)
    assert (second.tag, second.text, second.end) == ("Bo", "1 < 234", 3)
    assert (third.text, third.italic, third.start) == ("Far away", True, 3600)


def test_ass_gives_names_and_skips_comments_drawings_and_repeated_layers(read):
    (passage,) = read(
        "[Script Info]\n\n[Events]\n"
        "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
        "Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,to do\n"
        "Dialogue: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,{\\p1}m 0 0 l 1 1{\\p0}\n"
        "Dialogue: 0,0:00:01.00,0:00:02.00,Default,Ada,0,0,0,,{\\pos(1,2)}Yes, it\\Nis\n"
        "Dialogue: 1,0:00:01.00,0:00:02.00,Default,Ada,0,0,0,,{\\blur2}Yes, it\\Nis\n"
    )
    assert (passage.tag, passage.text) == ("Ada", "Yes, it\nis")


def test_whisperx_keeps_words_that_have_no_time(read):
    words = [
        {"word": "In", "start": 1.0, "end": 1.2},
        {"word": "1843"},
        {"word": "yes.", "start": 2.0, "end": 2.4},
    ]
    segment = {"start": 1, "end": 2.4, "text": " In 1843 yes.", "words": words}
    (passage,) = read({"segments": [segment]})
    assert (passage.text, passage.word_times) == ("In 1843 yes.", ((1.0, 1.2), (2.0, 2.4)))


def test_timed_segments_that_end_inside_a_sentence_are_joined(read):
    texts = ["Yes. At", "least.", "No."]
    segments = [
        {"start": n, "end": n + 1, "text": t, "words": [{"word": t, "start": n, "end": n + 1}]}
        for n, t in enumerate(texts)
    ]
    assert said(read(segments)) == [(0, 2, "Yes. At least."), (2, 3, "No.")]


def test_whisper_cpp_pieces_are_joined_into_sentences(read):
    texts = ["", " Water", " spl", "ashes", ".", " Good", "."]
    pieces = [
        {"offsets": {"from": 200 * n, "to": 200 * n + 200}, "text": text}
        for n, text in enumerate(texts)
    ]
    assert said(read({"transcription": pieces})) == [(0.2, 1, "Water splashes."), (1, 1.4, "Good.")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Just some prose.", "no timed words"),
        ('{"segments": [', "not valid JSON"),
        ({"segments": [{"text": "untimed"}]}, "a start, an end and a text"),
        ({"other": 1}, "no list of segments"),
        (SRT.replace("00:00:04,000", "soon"), "line 6"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("name", "count", "opening"),
    [
        *((f"srt-pysrt/bom-utf-{e}.srt", 7, "About 2") for e in ("8", "16-le", "16-be", "32-be")),
        ("srt-pysrt/no-indexes.srt", 7, "About 2"),
        ("srt-pysrt/capability_tester.srt", 37, "Don't show"),
        ("ass-pysubs2/ttml_example.ass", 11, "It seems a paradox"),
        ("vtt-wpt/newlines.vtt", 4, "text0"),
        ("vtt-wpt/settings-line.vtt", 46, "valid0"),
        ("whisper/gloria.mp3.words.json", 10, "Hello."),
        ("whisper/podwhisperer.whisper.out.json", 296, "If you're"),
        ("whisper/whisperx_output.json", 30, "Ja dank"),
        ("whisper/punctuations.mp3.tsv", 1, "Dis-moi"),
        ("respeaker-doa-json/chunk_15.wav.json", 5, "(water splashing)"),
    ],
)
def test_files_that_real_tools_wrote(shared, name, count, opening):
    passages = read_words(shared / "data/formats" / name).passages
    assert (len(passages), passages[0].text[: len(opening)]) == (count, opening)


def test_a_windows_code_page_reads_as_utf_8_does(shared):
    folder = shared / "data/formats/srt-pysrt"
    assert (
        read_words(folder / "windows-1252.srt").passages
        == read_words(folder / "utf-8.srt").passages
    )


def with_track(video, subtitles, target):
    with av.open(video) as film, av.open(subtitles) as text, av.open(str(target), "w") as both:
        streams = [
            (f, f.streams[0], both.add_stream_from_template(f.streams[0])) for f in (film, text)
        ]
        for file, original, copy in streams:
            for packet in file.demux(original):
                if packet.size:
                    packet.stream = copy
                    both.mux(packet)
    return target


@pytest.mark.parametrize("ending", ["srt", "ass"])
def test_a_track_inside_the_video_is_read(tmp_path, ending):
    pysubs2.SSAFile.from_string(SRT).save(str(tmp_path / f"a.{ending}"))
    video = staged.film(tmp_path / "a.mp4", [0] * 5)
    both = with_track(video, tmp_path / f"a.{ending}", tmp_path / "both.mkv")
    assert said(embedded_words(both).passages) == SAID
    assert not embedded_words(video).passages


def test_a_track_past_a_limit_is_left_out(tmp_path, caplog):
    crowd = "".join(f"{n}\n00:00:01,000 --> 00:00:02,000\nSpark {n}\n\n" for n in range(101))
    (tmp_path / "a.srt").write_text(crowd)
    video = staged.film(tmp_path / "a.mp4", [0] * 3)
    both = with_track(video, tmp_path / "a.srt", tmp_path / "both.mkv")
    assert not embedded_words(both).passages and "100 captions at once" in caplog.text
