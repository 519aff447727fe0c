"""Linking and naming, on made-up evidence."""

from dataclasses import replace
from typing import NamedTuple

import made_up
import numpy as np
import pytest
from made_up import Line

import castline
from castline.analysis import load
from castline.batch import matching
from castline.batch.naming import carry_names, link_archive
from castline.batch.profiles import speakers_of
from castline.scoring.scorer import Scorer
from castline.store.layout import LINKS, PROFILES

SCORER = Scorer.for_weights({})


class Shelf(NamedTuple):
    root: object

    def add(self, video, people, cast=None, sound=True, models=None):
        """A person is a name, or a voice and the face that is seen with it."""
        pairs = [(p, (p,)) if isinstance(p, str) else p for p in people]
        evidence = made_up.evidence([Line(*pair) for pair in pairs * 4], sound, seed=ord(video))
        source = replace(evidence.source, path=f"{video}.mp4")
        made_up.analysis(
            self.path(video), replace(evidence, source=source, weights=models or {}), cast
        )

    def path(self, video):
        return self.root / f"{video}.mp4.castline"

    def link(self, videos=None):
        folders = [*map(self.path, videos)] if videos else sorted(self.root.glob("*.castline"))
        links, _ = link_archive(self.root, folders)
        return sorted(sorted(one.analysis.name[0] + one.name[-1] for one in link) for link in links)

    def names(self, video):
        return [person.name for person in load(self.path(video)).people]

    def do(self, video, correction, *arguments):
        getattr(load(self.path(video)), correction)(*arguments)
        return carry_names(self.path(video))


@pytest.fixture
def empty(tmp_path):
    return Shelf(tmp_path)


@pytest.fixture
def shelf(empty):
    empty.add("a", ["Ada", "Bo"])
    empty.add("b", ["Cy", "Ada"])
    empty.add("c", ["Ada", "Di", "Bo"])
    assert empty.link() == [["a1", "b2", "c1"], ["a2", "c3"]]
    return empty


def test_one_name_names_them_everywhere_and_follows_undo(shelf):
    assert len(shelf.do("a", "rename", "Speaker 1", "Ada")) == 2
    assert shelf.names("b") == ["Speaker 1", "Ada"]
    assert shelf.names("c") == ["Ada", "Speaker 2", "Speaker 3"]
    shelf.do("a", "rename", "Ada", "Ada King")
    assert shelf.names("b") == ["Speaker 1", "Ada King"]
    shelf.do("a", "undo")
    shelf.do("a", "undo")
    assert not any(person.named for video in "abc" for person in load(shelf.path(video)).people)
    shelf.do("a", "redo")
    assert shelf.names("c")[0] == "Ada"


def test_a_name_from_the_review_page_reaches_old_and_new_videos_once(shelf):
    load(shelf.path("b")).rename("Speaker 2", "Ada")
    shelf.add("d", ["Ed", "Ada"])
    shelf.link()
    shelf.link()
    assert shelf.names("a")[0] == shelf.names("d")[1] == "Ada"
    assert len(load(shelf.path("d")).history.done) == 1


@pytest.mark.parametrize(
    ("refusal", "name"),
    [
        (("undo",), "Speaker 2"),
        (("rename", "Ada", "Eve"), "Eve"),
        (("rename", "Ada", None), "Speaker 3"),
    ],
)
def test_a_refused_name_stays_refused_and_spoils_nothing(shelf, refusal, name):
    shelf.do("a", "rename", "Speaker 1", "Ada")
    assert not shelf.do("b", *refusal)
    shelf.do("b", "rename", "Speaker 1", "Cy")
    shelf.do("a", "rename", "Ada", "Ada King")
    assert shelf.link()[0] == ["a2", "c3"]
    assert shelf.names("b") == ["Cy", name]
    assert shelf.names("c")[0] == "Ada King"


def test_two_names_for_one_link_are_reported_and_neither_is_carried(shelf, caplog):
    load(shelf.path("a")).rename("Speaker 1", "Ada")
    assert not shelf.do("b", "rename", "Speaker 2", "Eve")
    assert "neither name is carried" in caplog.text
    assert [shelf.names("a")[0], shelf.names("c")[0]] == ["Ada", "Speaker 1"]


def test_a_link_never_merges_two_people(shelf, caplog):
    shelf.do("b", "rename", "Speaker 1", "Ada")
    shelf.do("a", "rename", "Speaker 1", "Ada")
    assert shelf.names("b") == ["Ada", "Speaker 2"]
    assert "already called Ada" in caplog.text


def test_swapped_names_follow(shelf):
    shelf.do("a", "rename", "Speaker 1", "Bo")
    shelf.do("a", "rename", "Speaker 2", "Ada")
    for old, new in (("Bo", "X"), ("Ada", "Bo"), ("X", "Ada")):
        load(shelf.path("a")).rename(old, new)
    shelf.link()
    assert shelf.names("c") == ["Ada", "Speaker 2", "Bo"]


def test_a_rename_after_other_corrections_links_afresh(shelf):
    analysis = load(shelf.path("a"))
    analysis.move(1.0, 0.5, 2.0)
    shelf.do("a", "rename", "Speaker 1", "Ada")
    assert shelf.names("b")[1] == "Ada"


def test_a_name_stays_when_its_video_is_not_in_the_batch(shelf):
    shelf.do("a", "rename", "Speaker 1", "Ada")
    shelf.link("bc")
    assert shelf.names("b")[1] == "Ada"


def test_a_name_from_the_cast_is_not_carried(empty):
    empty.add("a", ["Ada", "Bo"], made_up.cast(["Ada"], ["Ada"]))
    empty.add("b", ["Cy", "Ada"])
    assert empty.link() == [["aa", "b2"]]
    assert empty.names("b") == ["Speaker 1", "Speaker 2"]


def test_face_and_voice_must_agree(empty):
    empty.add("a", ["Ada", "Bo"])
    one = speakers_of(empty.path("a")).profiles
    dubbed = replace(one, voice=one.voice[::-1])
    assert len({*matching.link([one, one], SCORER)}) == 2
    assert len({*matching.link([one, dubbed], SCORER)}) == 4


def test_one_sense_links_where_it_is_the_only_one(empty):
    empty.add("a", ["Ada", "Bo"])
    empty.add("b", [("Cy", ()), ("Ada", ())])
    empty.add("c", [])
    assert empty.link() == [["a1", "b2"]]


def test_a_match_with_two_people_of_one_video_is_no_link(empty):
    empty.add("a", ["Ada", "Bo"])
    empty.add("b", ["Ada"])
    a, b = (speakers_of(empty.path(video)).profiles for video in "ab")
    assert len({*matching.link([a, b], SCORER)}) == 2
    twins = a[np.array([0, 0])]
    assert len({*matching.link([twins, b], SCORER)}) == 3


def test_embeddings_of_other_models_are_not_compared(empty):
    empty.add("a", ["Ada"])
    empty.add("b", ["Ada"], models={"face embedding": "another"})
    assert empty.link() == []


def test_a_large_archive_is_linked_through_cells(empty, monkeypatch):
    monkeypatch.setattr(matching, "CELL", 60)
    empty.add("a", ["Ada", "Bo"])
    one, rng = speakers_of(empty.path("a")).profiles, np.random.default_rng(0)
    names = [(f"Regular {n % 20}", f"Guest {n}") for n in range(200)]
    videos = [
        replace(one, voice=voice, face=face)
        for pair in names
        for voice, face in [
            [np.array([made_up.sample(k, n, rng, 0.45) for n in pair]) for k in ("voice", "face")]
        ]
    ]
    groups = matching.link(videos, SCORER).tolist()
    assert len({*groups}) == len({*zip(groups, np.ravel(names), strict=True)}) == 220


def test_forgetting_leaves_no_embedding_name_or_link(shelf, tmp_path_factory):
    shelf.do("a", "rename", "Speaker 1", "Ada")
    shelf.link()
    castline.forget_person("Ada", tmp_path_factory.mktemp("cast"), [shelf.root])
    assert not list(shelf.root.rglob(PROFILES))
    assert not any(b"Ada" in file.read_bytes() for file in shelf.root.rglob("*.json*"))
    assert shelf.link() == [["a2", "c3"]]
    people = speakers_of(shelf.path("b")).profiles
    assert people.voice.any(axis=1).tolist() == people.face.any(axis=1).tolist() == [True, False]


def test_damaged_links_are_named_and_an_analysis_alone_has_none(shelf):
    (shelf.root / LINKS).write_text("{")
    with pytest.raises(castline.InputError, match="Run `castline batch`"):
        carry_names(shelf.path("a"))
    (shelf.root / LINKS).unlink()
    assert not shelf.do("a", "rename", "Speaker 1", "Ada")
