"""People keep their names, colours and faces through corrections."""

from dataclasses import replace

import made_up
import numpy as np
import pytest
from made_up import Line

from castline import load
from castline.cast.folder import rename_person
from castline.cast.samples import photo_rows
from castline.corrections.correctable import Correctable
from castline.errors import InputError
from castline.export.colours import palette
from castline.result import Passage, Words


def colours(analysis):
    result = load(analysis.path).result
    return dict(zip((person.name for person in result.people), palette(result), strict=False))


def test_people_keep_their_colours(analysis, analyse, talk):
    first = colours(analysis)
    analysis.reassign(1.0, "Speaker 3")
    assert analysis.people[0].name == "Speaker 3"
    assert colours(analysis) == colours(analyse(made_up.evidence(talk))) == first
    analysis.merge("Speaker 1", "Speaker 2")
    analysis.rename("Speaker 3", "Cy")
    analysis.merge("Speaker 2", "Cy")
    assert colours(analysis) == {"Cy": first["Speaker 3"]}
    analysis.undo()
    assert colours(analysis)["Speaker 2"] == first["Speaker 2"]


def test_a_name_outlives_a_merge_into_a_number(analysis):
    analysis.rename("Speaker 1", "Ada")
    assert analysis.merge("Ada", "Speaker 2").summary == "Merged Speaker 2 into Ada"
    assert [person.name for person in analysis.people] == ["Ada", "Speaker 3"]


def test_a_merge_of_unlike_voices_leaves_nobody_over(analyse):
    lines = [Line(name, (name,), pause=4) for name in ("Ada", "Bo", "Cy") * 2]
    analysis = analyse(made_up.evidence(lines), made_up.cast(["Ada", "Bo"]))
    analysis.merge("Speaker 1", "Bo")
    assert [turn.person.name for turn in analysis.turns] == ["Ada", "Bo", "Bo"] * 2


def test_a_caption_of_sounds_can_be_given_to_someone(analyse, talk):
    analysis = analyse(made_up.evidence(talk), words=Words((Passage(0.5, 2, "[laughs]"),)))
    assert analysis.captions[0].person is None
    analysis.reassign_words(analysis.words, "Speaker 2")
    assert analysis.captions[0].person.name == "Speaker 2"


def test_someone_merged_into_nobody_is_neither_heard_nor_seen(analyse, talk):
    analysis = analyse(made_up.evidence(talk), made_up.cast(["Ada", "Bo"]))
    analysis.merge("Bo", None)
    assert [person.name for person in analysis.people] == ["Ada", "Speaker 1"]
    assert len(analysis.turns) == 8


def test_an_earlier_correction_is_undone_unless_a_later_one_builds_on_it(analyse, talk):
    analysis = analyse(made_up.evidence(talk), made_up.cast(["Ada", "Bo"]))
    analysis.reassign(4.0, "Ada")
    analysis.rename("Speaker 1", "Cy")
    analysis.reassign(40.0, "Cy")
    given, renamed, _ = analysis.history.done
    with pytest.raises(InputError, match="builds on it"):
        analysis.undo(renamed)
    analysis.undo(given)
    names = [turn.person.name for turn in load(analysis.path).turns]
    assert (names, len(analysis.history.done)) == (["Ada", "Bo", "Cy"] * 4, 2)
    with pytest.raises(InputError, match="already been undone"):
        analysis.undo(given)


def test_a_correction_that_cannot_be_decided_leaves_the_log(analysis, monkeypatch):
    logged = []
    analysis.on_logged = lambda: logged.append(len(analysis.log.entries()))
    monkeypatch.setattr(Correctable, "_decided", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        analysis.reassign(4.0, "Speaker 1")
    assert (logged, analysis.log.entries()) == ([1], [])


def test_no_photo_is_taken_where_faces_touch_nor_after_they_have_crossed(analyse):
    evidence = made_up.evidence([Line("Ada", ("Ada", "Bo"), 30)])
    seen = evidence.observations
    box, own = seen.box.copy(), seen.track == 0
    box[own & (seen.tick >= 500) & (seen.tick < 550)] = box[~own][0] - np.float32(0.05)
    box[own & (seen.tick >= 550)] += np.float32([0, 0, 0.05, 0.05])  # A larger, better view.
    analysis = analyse(replace(evidence, observations=replace(seen, box=box)))
    ticks = analysis.faces.tick[photo_rows(analysis.result, analysis.evidence)[0]]
    assert len(ticks) == 4
    assert ticks.max() < 500


def test_no_photo_is_taken_just_before_a_covered_face_comes_into_view(analyse):
    evidence = made_up.evidence([Line("Ada", ("Ada", "Bo"), 30)])
    seen = evidence.observations
    box, own = seen.box.copy(), seen.track == 0
    box[own & (seen.tick >= 480) & (seen.tick < 500)] += np.float32([0, 0, 0.02, 0.02])
    box[own & (seen.tick >= 500)] = box[~own][0] - np.float32(0.05)
    analysis = analyse(replace(evidence, observations=replace(seen, box=box)))
    assert analysis.faces.tick[photo_rows(analysis.result, analysis.evidence)[0]].max() < 480


def test_a_renamed_member_joins_one_who_has_that_name(tmp_path):
    for name in ("Wilsno", "Wilson"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.jpg").write_text(name)
    rename_person(tmp_path, "Wilsno", "wilson")
    rename_person(tmp_path, "Wilson", "James")
    assert sorted(file.read_text() for file in tmp_path.glob("James/*")) == ["Wilsno", "Wilson"]
    assert [folder.name for folder in tmp_path.iterdir()] == ["James"]
