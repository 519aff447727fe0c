"""What an earlier castline saved opens whole, and what a later one saved is left alone."""

import json

import numpy as np
import pytest

import castline
from castline.batch.links import SavedLinks
from castline.batch.naming import link_archive
from castline.batch.profiles import speakers_of
from castline.store.folder import Folder

TURNS = [
    (0.0, 1.4, "Ada"),
    (1.6, 3.0, "Bo"),
    (3.2, 4.6, "Speaker 2"),
    (4.8, 6.0, "Ada"),
    (6.4, 7.8, "Bo"),
    (8.0, 9.4, "Dée"),
]
CAPTIONS = [
    (0.0, "Hello, Zoë.", "Ada", False),
    (1.6, "你好", "Bo", True),
    (3.2, "And me.", "Speaker 2", False),
    (8.0, "Goodbye.", "Dée", False),
]


def check(result):
    assert [(t.start, t.end, t.person.name) for t in result.turns] == TURNS
    assert [(c.start, c.text, c.person.name, c.italic) for c in result.captions] == CAPTIONS
    assert len(result.faces) == len(result.frame_times) == 240
    assert result.people[result.faces.at(8.5).person[0]].name == "Dée"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_opens_whole_and_unchanged(kept):
    before, analysis = contents(kept), castline.load(kept)
    check(analysis.result)
    assert analysis.inputs.settings == castline.Settings(speakers=3, without=("look",))
    assert (len(analysis.history.done), len(analysis.history.undone)) == (5, 1)
    assert analysis.given_words.passages[0].word_times == ((0, 0.6), (0.7, 1.4))
    assert [one.name for one in speakers_of(kept).people] == ["Ada", "Bo", "Speaker 2", "Dée"]
    assert SavedLinks.around(kept).analyses == [kept]
    assert contents(kept).items() >= before.items()


def test_its_evidence_and_corrections_give_the_same_turns(kept):
    analysis = castline.load(kept)
    analysis.redo()
    assert "Speaker 2" not in [person.name for person in analysis.people]
    analysis.undo()
    check(castline.load(kept).result)


@pytest.mark.parametrize(
    "pattern",
    ["analysis.json", "words.json", "corrections-*", "evidence-*", "cast-*", "faces-[0-9a-f]*"],
)
def test_a_newer_file_is_refused_and_kept(kept, pattern):
    (file,) = kept.glob(pattern)
    if file.suffix == ".npz":
        np.savez(file, format=99)
    else:
        file.write_text('{"format": 99}\n')
    before = contents(kept)
    with pytest.raises(castline.InputError, match="newer castline"):
        castline.load(kept).redo()
    if file.suffix == ".json":
        with pytest.raises(castline.InputError, match="newer castline"):
            Folder(kept).claim()
    assert contents(kept) == before


def test_every_file_that_is_saved_states_its_format(kept):
    analysis = castline.load(kept)
    analysis.folder.save_words(analysis.folder.load_words())
    castline.forget_person("Bo", kept.parent, [kept])
    link_archive(kept.parent, [kept])
    files = [path for path, held in contents(kept.parent).items() if held]
    assert len(files) == 8
    for file in files:
        if file.suffix == ".npz":
            assert np.load(file)["format"] == 2
        else:
            assert json.loads(file.read_text().splitlines()[0])["format"] == 2
