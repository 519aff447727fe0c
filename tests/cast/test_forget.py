"""Forgetting changes one person, leaves nothing of them, and lasts."""

from dataclasses import replace

import made_up
import numpy as np
import pytest
from made_up import Line

import castline
from castline.cast.erasure import blotted, name_digests
from castline.corrections.entries import Forgotten
from castline.result import Passage, Words

NAMES = ["Ada Lovelace", "Bo", "Cy"]
LINES = [Line(name, (name,)) for name in NAMES * 4]
WORDS = Words(
    (
        Passage(0, 3, "ADA: Good morning."),
        Passage(3.6, 6.6, "Thanks, Ada. Ask Canada."),
        Passage(10.8, 13.8, "Yes.", tag="Ada Lovelace"),
    )
)


@pytest.fixture
def forget(tmp_path):
    (tmp_path / "cast").mkdir()
    return lambda name, root=tmp_path: castline.forget_person(name, tmp_path / "cast", [root])


def spoken(analysis, but=()):
    return [(t.start, t.end, t.person.name) for t in analysis.turns if t.person.name not in but]


def resemblance(analysis, name):
    """The highest cosine between the person and any embedding that is stored."""
    evidence, rng = analysis.evidence, np.random.default_rng(0)
    tables = {
        "face": (evidence.tracks, analysis.cast.faces),
        "voice": (evidence.segments, analysis.cast.voices),
    }
    return max(
        (table.embedding @ made_up.sample(kind, name, rng, 0)).max()
        for kind, pair in tables.items()
        for table in filter(len, pair)
    )


def test_a_tagged_name_leaves_the_result_the_words_and_search(tmp_path, forget):
    path, cast = tmp_path / "a.castline", made_up.cast(NAMES, NAMES)
    before = made_up.analysis(path, made_up.evidence(LINES), cast, WORDS)
    assert castline.find(tmp_path, "Ada")
    forget("ada lovelace")
    for other_models in (None, made_up.evidence(LINES, seed=1)):
        if other_models:
            made_up.analysis(path, other_models, cast, WORDS)
        after = castline.load(path)
        assert spoken(after, ["Speaker 1"]) == spoken(before, ["Ada Lovelace"])
        texts = ["Good morning.", "Thanks, ███. Ask Canada.", "Yes."]
        assert [caption.text for caption in after.captions] == texts
        assert resemblance(after, "Ada Lovelace") < 0.4 < resemblance(after, "Bo")
    assert not castline.find(tmp_path, "Ada")
    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert not any(
        name.encode(code) in stored
        for name in ("Lovelace", "ADA:")
        for code in ("utf-8", "utf-32-le")
    )


def test_a_restored_photo_is_not_used_and_the_user_is_told_why(tmp_path, forget, caplog):
    path, cast = tmp_path / "a.castline", made_up.cast(NAMES)
    evidence = made_up.analysis(path, made_up.evidence(LINES), cast).evidence
    forget("Bo")
    after = made_up.analysis(path, evidence, cast)
    assert "Bo was forgotten in this analysis" in caplog.text
    after.rename("Speaker 1", "Bo")
    assert [person.name for person in after.people] == NAMES


def test_their_faces_that_belong_to_nobody_are_erased_too(tmp_path, forget):
    analysis = made_up.analysis(
        tmp_path / "a.castline", made_up.evidence(LINES), made_up.cast(NAMES)
    )
    analysis.reassign_face(4.0, (0.5, 0.3), None)
    forget("Bo")
    assert resemblance(castline.load(analysis.path), "Bo") < 0.4


def test_it_follows_links_and_cannot_be_undone(tmp_path, forget):
    path = tmp_path / "elsewhere/a.castline"
    made_up.analysis(path, made_up.evidence(LINES), made_up.cast(NAMES))
    (archive := tmp_path / "archive").mkdir()
    (archive / "tapes").symlink_to(path.parent)
    (path.parent / "loop").symlink_to(archive)
    assert castline.find(archive, speaker="Bo")
    assert forget("Bo", archive) == [archive / "tapes/a.castline"]
    assert not list(archive.glob("*.sqlite"))
    with pytest.raises(castline.InputError, match="cannot be undone"):
        castline.load(path).undo()


def test_a_later_correction_gives_the_forgotten_person_nothing_more(tmp_path, forget):
    lines = [replace(line, seen=("Bo",), lips=0) for line in LINES]
    path = tmp_path / "a.castline"
    before = made_up.analysis(path, made_up.evidence(lines), made_up.cast(voices=NAMES))
    forget("Bo")
    after = castline.load(path)
    after.reassign(1.0, "Ada Lovelace")
    assert spoken(after, ["Speaker 1"]) == spoken(before, ["Bo"])


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("House", "House's house, HOUSE, Houses", "█████'s house, █████, Houses"),
        ("Ada King", "ada king said", "███ ████ said"),
        ("李明", "谢谢李明先生", "谢谢██先生"),
    ],
)
def test_only_the_name_is_blotted_out(name, text, left):
    assert blotted(text, [Forgotten(salt="x", name_parts=name_digests([name], "x"))]) == left


@pytest.mark.parametrize("models", ["preferred", "light"])
def test_on_real_footage_nobody_else_changes(shared, drama, tmp_path, forget, models):
    for name in ("Chase", "House"):
        before = drama(models, tmp_path / name)
        forget(name, before.path)
        after = castline.load(before.path)
        (number,) = {p.name for p in after.people} - {p.name for p in before.people}
        assert spoken(after, [number]) == spoken(before, [name])
        assert spoken(drama(models, before.path)) == spoken(after)
