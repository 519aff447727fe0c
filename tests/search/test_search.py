import json
import shutil

import numpy as np
import pytest
import staged
from staged import AWKWARD, LEFT, RIGHT
from typer.testing import CliRunner

from castline.cli import app
from castline.errors import InputError
from castline.media.container import probe
from castline.media.pictures import picture_at
from castline.media.sound import SAMPLE_RATE, load_sound
from castline.search.query import find
from castline.search.reel import cut_reel
from castline.store.layout import INDEX

ADA = "Ada Lovelace"
SAID = [
    (0, 2, ADA, "The analytical"),
    (2, 4, ADA, "engine weaves patterns."),
    (4, 6, "Bo", "Like a loom in a café?"),
    (6, 8, AWKWARD, "東京に行きます。"),
    (30, 32, "Bo", "Engines, AND nothing else."),
]


def talk(said=SAID):
    seen = [(0, 10, ADA, LEFT), (4, 12, "Bo", RIGHT), (6, 8, AWKWARD, RIGHT)]
    return staged.result([row[:3] for row in said], seen, said)


@pytest.fixture
def library(tmp_path):
    staged.save(talk(), tmp_path / "talks" / "one.castline")
    staged.save(staged.result([(1, 2, "Bo"), (2, 3, "Cy")], size=(0, 0)), tmp_path / "two")
    return tmp_path


def starts(moments):
    return [moment.start for moment in moments]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("ENGINE", [0, 30]),
        ('"engine"', [0]),
        ("weaving pattern", [0]),
        ("looms", [4]),
        ("weav*", [0]),
        ("engine*", [0, 30]),
        ('"analytical engine"', [0]),
        ('"engine analytical"', []),
        ("engine analytical", [0]),
        ("cafe", [4]),
        ("東京", [6]),
        ("京東", []),
        ("AND", [30]),
        ('loom" OR (speaker:', []),
        ("loom'); DROP TABLE moments; --", []),
    ],
)
def test_by_words(library, query, expected):
    assert starts(find(library, query)) == expected


@pytest.mark.parametrize(
    ("said", "query", "is_found"),
    [
        ("We saw a movie at the end.", "movies", True),
        ("We saw the movies at the end.", "movie", True),
        ("It is a fact of the universe.", "university", False),
        ("Wir haben die Häuser in der Stadt gesehen.", "Haus", True),
        ("Nous avons vu les chevaux dans la rue.", "cheval", True),
        ("Мы читали книги.", "книга", True),
    ],
)
def test_a_word_finds_its_other_forms_in_the_recordings_language(library, said, query, is_found):
    staged.save(staged.result(captions=[(7, 9, "Di", said)]), library / "three")
    assert starts(find(library, query)) == [7] * is_found


def test_a_moment_gives_its_file_time_and_people(library):
    (moment,) = find(library, "loom")
    assert (moment.analysis, moment.video.name) == (library / "talks/one.castline", "talk.mp4")
    assert (moment.start, moment.end, moment.speaker) == (4, 6, "Bo")
    assert (moment.on_screen, moment.talking_with) == ((ADA, "Bo"), (ADA, AWKWARD))


def test_by_people(library, caplog):
    assert starts(find(library, speaker="bo")) == [4, 30, 1]
    assert starts(find(library, speaker=["ada", AWKWARD])) == [0, 6]
    assert starts(find(library, speaker="Bo", talking_with="Cy")) == [1]
    assert starts(find(library, speaker="Bo", on_screen="Lovelace")) == [4]
    assert starts(find(library, speaker="Bo", limit=2)) == [4, 30]
    assert find(library, speaker="Zed") == [] and "Nobody in these analyses" in caplog.text


def test_on_screen_alone_gives_whole_stretches_spoken_or_not(library):
    (moment,) = find(library, on_screen=["Ada", "Bo"])
    assert (moment.start, moment.end, moment.on_screen) == (4, 10, (ADA, "Bo"))


def test_the_index_follows_changes_and_keeps_no_trace_of_what_is_gone(library):
    assert len(find(library, speaker="Cy")) == 1
    staged.save(staged.result(captions=[(0, 1, "Di", "New words.")]), library / "two")
    assert find(library, speaker="Cy") == [] and len(find(library, "new", speaker="Di")) == 1

    assert b"Lovelace" in (library / INDEX).read_bytes()
    shutil.rmtree(library / "talks")
    assert find(library, "loom") == []
    stored = (library / INDEX).read_bytes()
    assert not any(gone in stored for gone in (b"Lovelace", b"Lovelace".hex().encode(), b"loom"))


def test_a_damaged_index_is_rebuilt_and_a_damaged_analysis_is_named(library, caplog):
    (library / INDEX).write_bytes(b"not a database" * 100)
    (library / "two" / "analysis.json").write_text("{")
    assert starts(find(library, speaker="Bo")) == [4, 30]
    assert "Not searched" in caplog.text and "two" in caplog.text


def test_a_moved_library_still_answers(library, tmp_path_factory):
    find(library, "loom")
    moved = shutil.move(library, tmp_path_factory.mktemp("elsewhere") / "library")
    assert find(moved, "loom")[0].analysis == moved / "talks/one.castline"


def test_mistakes_name_their_cause(library, tmp_path_factory):
    with pytest.raises(InputError, match="nothing to look for"):
        find(library)
    with pytest.raises(InputError, match="holds no analyses"):
        find(tmp_path_factory.mktemp("empty"), "word")


def test_the_command_prints_file_and_time(library):
    printed = CliRunner().invoke(app, ["search", str(library), "loom"]).stdout
    assert printed.splitlines()[1].split()[:4] == ["talk.mp4", "0:00:04.0", "0:00:06.0", "Bo"]
    printed = CliRunner().invoke(app, ["search", str(library), "--with", "Cy", "--json"]).stdout
    assert json.loads(printed)["speaker"] == "Bo"


def test_a_reel_joins_moments_of_unlike_videos_with_their_sound(tmp_path):
    made = staged.result([(1.2, 1.8, "Ada")])
    wide = staged.film(tmp_path / "a.mp4", [0, 100, 0], hertz=440)
    tall = staged.film(tmp_path / "b.mp4", [0, 200, 0], (90, 160), 10, hertz=880)
    for video in (wide, tall):
        staged.save(staged.filmed(made, video), tmp_path / f"{video.name}.castline")
    moments = find(tmp_path, speaker="Ada")
    reel = cut_reel(moments, tmp_path / "reel.mp4")

    source = probe(reel)
    assert (source.width, source.height, round(source.duration, 1)) == (320, 180, 2.0)
    for time, grey, hertz in [(0.05, 100, 440), (0.7, 100, 440), (1.05, 200, 880), (1.7, 200, 880)]:
        assert picture_at(reel, time).rgb[90, 160, 0] == pytest.approx(grey, abs=5)
        spectrum = np.abs(np.fft.rfft(load_sound(reel, time, time + 0.2), SAMPLE_RATE))
        assert spectrum.argmax() == pytest.approx(hertz, abs=5)
    assert picture_at(reel, 1.5).rgb[90, 20].max() < 5
    with pytest.raises(InputError, match="overwrite an input"):
        cut_reel(moments, wide)


def test_a_search_for_words_where_there_are_none_says_so(library, caplog):
    assert not find(library, "absent") and not caplog.text
    assert not find(library / "two", "engine") and "hold no words" in caplog.text


def test_an_export_with_the_manifests_name_hides_nothing(library):
    (library / "talks" / "analysis.json").write_text("{}")
    assert starts(find(library, "engine", speaker="ada_lovelace")) == [0]
