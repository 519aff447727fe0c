"""The one decision, and what follows from it, on made-up evidence."""

from dataclasses import replace

import made_up
import pytest
from made_up import Line

import castline
from castline.batch.naming import link_archive
from castline.corrections.apply import decide_corrected
from castline.evidence import Cast, Highlight, Overlays, ScreenText
from castline.names.spelling import spelt_as_in
from castline.result import Passage, Words
from castline.settings import Settings

TURN = 3.6
ADA, GRACE = "Ada Lovelace", "Grace Hopper"


def label(text, left, start=0.0, end=6 * TURN, top=0.9, height=0.03):
    return ScreenText(start, end, text, (left, top, left + 0.15, top + height))


def recording(lines, text=(), highlights=(), seed=0):
    overlays = Overlays(tuple(text), tuple(highlights))
    return replace(made_up.evidence(lines, seed=seed), overlays=overlays)


def call(*labels):
    """Two tiles side by side, whose people take turns."""
    text = [label(text, left) for text, left in zip(labels, (0.01, 0.51), strict=True)]
    return recording([Line(who, ("a", "b")) for who in "ababab"], text)


def news(*text):
    return recording([Line(who, (who,)) for who in "ababab"], text)


def words(*texts):
    return Words(tuple(Passage(n * TURN, n * TURN + 3, text) for n, text in enumerate(texts)))


def speakers(evidence, cast=None, said=None, **settings):
    result = decide_corrected(evidence, cast or Cast(), said or Words(), Settings(**settings), ())
    return [turn.person.name for turn in result.turns[:2]]


def test_tiles_name_their_faces_and_voices(tmp_path):
    analysis = made_up.analysis(tmp_path / "a", call("LOVELACE, ADA (she/her) | Acme", GRACE))
    assert [turn.person.name for turn in analysis.turns] == [ADA, GRACE] * 3
    ada = analysis.names[0]
    assert (ada.person, ada.name, ada.role, ada.applied) == (ADA, ADA, "Acme", True)
    assert ada.evidence[0].box == pytest.approx((0.01, 0.9, 0.16, 0.93))


def test_a_device_does_not_take_the_next_tiles_name():
    assert speakers(call(ADA, "iPhone")) == [ADA, "Speaker 1"]
    assert speakers(call("iPhone", ADA)) == ["Speaker 1", ADA]


def test_odd_words_are_names_on_a_calls_tiles_but_not_on_a_sponsors_wall(tmp_path):
    assert speakers(call("Ada", "Grace")) == ["Ada", "Grace"]
    logos = [label("BenQ", 0.05, top=0.7), label("msi", 0.55, top=0.82, height=0.02)]
    wall = recording([Line(who, ("a", "b")) for who in "ababab"], logos)
    assert made_up.analysis(tmp_path / "a", wall).names == ()


@pytest.mark.parametrize(("shown", "name"), [("Grace", "Grace"), (f"{GRACE} Marketing", GRACE)])
def test_a_lesser_label_beside_a_full_name_names_its_tile(shown, name):
    assert speakers(call(ADA, shown)) == [ADA, name]


def test_text_in_a_tiles_picture_does_not_hide_its_label():
    text = [label(ADA, 0.01), label(GRACE, 0.51), label("Film review of the week", 0.51, top=0.86)]
    assert speakers(recording([Line(w, ("a", "b")) for w in "ababab"], text)) == [ADA, GRACE]


def test_labels_at_the_right_of_their_tiles():
    text = [label(ADA, 0.34), label(GRACE, 0.84)]
    assert speakers(recording([Line(w, ("a", "b")) for w in "ababab"], text)) == [ADA, GRACE]


def test_a_camera_that_is_off_is_named_by_its_highlight():
    tiles = [(0.3, 0.0, 0.7, 1.0), (0.7, 0.0, 1.0, 1.0)]
    lit = [Highlight(n * TURN + 0.4, (n + 1) * TURN + 0.4, tiles[n % 2]) for n in range(6)]
    lines, text = [Line(who, ("a",)) for who in "ababab"], [label(ADA, 0.31), label(GRACE, 0.71)]
    assert speakers(recording(lines, text, lit)) == [ADA, GRACE]
    assert speakers(recording(lines, text)) == [ADA, "Speaker 1"]


def test_a_caption_names_the_speaker_for_the_whole_recording(tmp_path):
    role = label("Chief Economist", 0.3, 0.5, 3, top=0.85)
    evidence = news(label(ADA, 0.3, 0.5, 3, top=0.8, height=0.045), role)
    analysis = made_up.analysis(tmp_path / "a", evidence)
    assert [turn.person.name for turn in analysis.turns] == [ADA, "Speaker 1"] * 3
    assert analysis.names[0].role == "Chief Economist"


@pytest.mark.parametrize(
    "text",
    [
        [label("Morgan Stanley", 0.3)],
        [label(f"{ADA} Resigns", 0.3, 0.5, 3)],
        [label("Executive Producer", 0.3, 0.5, 3, top=0.86), label(ADA, 0.3, 0.5, 3)],
        [label(ADA, 0.3, 0.5, 3), label("Directed by", 0.3, 11, 13)],
        [label(name, 0.3, 0.5, 3, 0.7 + n / 25) for n, name in enumerate([ADA, GRACE, "Alan Kay"])],
    ],
    ids=["a logo", "a headline", "a credit", "an actor among the titles", "a list"],
)
def test_other_names_on_screen_name_nobody(text):
    assert speakers(news(*text)) == ["Speaker 1", "Speaker 2"]


def test_a_caption_under_a_silent_face_is_only_offered(tmp_path):
    lines = [Line("a", ("b",)), Line("b", ("b",)), Line("a", ("a",))] * 2
    analysis = made_up.analysis(tmp_path / "a", recording(lines, [label(ADA, 0.3, 0.2, 3)]))
    assert not any(person.named for person in analysis.people)
    assert {(name.name, name.applied) for name in analysis.names} == {(ADA, False)}


def test_each_cue_can_be_left_out():
    evidence, said = call(ADA, "iPad"), words("Good morning.", "Hello, I'm Grace Hopper.")
    assert speakers(evidence, said=said) == [ADA, GRACE]
    assert speakers(evidence, said=said, without=("overlays",)) == ["Speaker 1", GRACE]
    assert speakers(evidence, said=said, without=("mentions",)) == [ADA, "Speaker 1"]


def test_the_cast_comes_before_the_screen_and_the_words():
    cast, said = made_up.cast(faces=["a"], voices=["a"]), words("Hello, I'm Alan Kay.")
    assert speakers(call(ADA, GRACE), cast, said) == ["a", GRACE]


def test_a_name_that_is_read_without_its_stroke_takes_the_casts_spelling():
    assert spelt_as_in("Malgorzata Soren", ["Ada", "Małgorzata Søren"]) == "Małgorzata Søren"


def test_the_screen_spells_a_name_that_is_heard():
    said = words("Hello, I'm Sara.", "Thanks, Sara.")
    assert speakers(call("Sarah Müller", "iPad"), said=said) == ["Sarah Müller", "Speaker 1"]


@pytest.mark.parametrize("new", ["Augusta", None])
def test_a_rename_outlasts_later_decisions_and_can_be_undone(tmp_path, new):
    evidence, said = call(ADA, GRACE), words("Hello, I'm Ada.")
    analysis = made_up.analysis(tmp_path / "a", evidence, words=said)
    before = analysis.names
    analysis.rename(ADA, new)
    now = analysis.turns[0].person.name
    analysis.reassign(analysis.turns[1], GRACE)
    again = made_up.analysis(tmp_path / "a", evidence, words=said)
    assert [turn.person.name for turn in again.turns] == [now, GRACE] * 3
    again.undo()
    again.undo()
    assert again.names == before


def test_a_rename_accepts_an_offer(tmp_path):
    said = words("The engine works.", "It is slow.", "It will improve.", "As Ada said, it works.")
    analysis = made_up.analysis(tmp_path / "a", news(), words=said)
    (offer,) = analysis.names
    assert (offer.person, offer.name, offer.applied) == ("Speaker 1", "Ada", False)
    analysis.rename(offer.person, offer.name)
    assert castline.load(tmp_path / "a").names == (replace(offer, person="Ada", applied=True),)


def test_text_on_screen_can_be_searched(tmp_path):
    made_up.analysis(tmp_path / "a", news(label("Storm closes schools", 0.1, 4, 7)))
    (moment,) = castline.find(tmp_path, '"closes schools"')
    assert (moment.start, moment.end, moment.speaker, moment.written) == (4, 7, None, True)
    assert not any(moment.written for moment in castline.find(tmp_path, on_screen="Speaker 2"))


def test_a_found_name_is_carried_across_an_archive(tmp_path):
    others = [Line(who, (who,)) for who in "cacaca"]
    folders = [tmp_path / "one.castline", tmp_path / "two.castline", tmp_path / "three.castline"]
    made_up.analysis(folders[0], call(ADA, GRACE))
    made_up.analysis(folders[1], recording(others, seed=1))
    made_up.analysis(folders[2], recording(others, seed=2), words=words("Well.", "Hi, I'm Ada."))
    link_archive(tmp_path, folders)
    assert [castline.load(folder).turns[1].person.name for folder in folders[1:]] == [ADA, "Ada"]


@pytest.mark.parametrize("renamed", [None, "Augusta"])
def test_a_forgotten_name_leaves_every_file_and_stays_away(tmp_path, renamed):
    evidence = call("LOVELACE, ADA | Acme", GRACE)
    said = words("Hello, I'm Ada.", "Thanks, Ada, I'm Grace Hopper.")
    analysis = made_up.analysis(tmp_path / "a", evidence, words=said)
    if renamed:
        analysis.rename(ADA, renamed)
    assert castline.find(tmp_path, "lovelace")
    castline.forget_person(renamed or ADA, None, [tmp_path])
    for _ in range(2):
        analysis = castline.load(tmp_path / "a")
        assert [person.name for person in analysis.people if person.named] == [GRACE]
        assert not castline.find(tmp_path, "lovelace") + castline.find(tmp_path, "ada")
        for file in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
            held = file.read_bytes().replace(b"\0", b"").lower()
            assert b"lovelace" not in held
            assert b" ada" not in held or file.suffix == ".npz"
        made_up.analysis(tmp_path / "a", evidence, words=said)
