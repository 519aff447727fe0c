"""Corrections on disk: through kills, other programs and other videos."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import made_up
import pytest

from castline import InputError, load


def people(analysis):
    return [person.name for person in analysis.people]


def test_a_result_that_was_never_saved_is_made_again_from_the_log(analysis):
    analysis.autosave = False
    analysis.rename("Speaker 1", "Ada")
    analysis.merge("Speaker 2", "Ada")
    assert analysis.folder.load_result()[1].corrections == 0
    assert load(analysis.path).turns == analysis.turns
    assert analysis.folder.load_result()[1].corrections == 2


def test_a_line_cut_short_is_dropped_and_written_over(analysis):
    analysis.rename("Speaker 1", "Ada")
    with analysis.log.path.open("a") as file:
        file.write('{"summary": "Renamed Spea')
    load(analysis.path).rename("Speaker 2", "Bo")
    assert people(load(analysis.path)) == ["Ada", "Bo", "Speaker 3"]


def test_the_log_only_grows(analysis):
    analysis.rename("Speaker 1", "Ada")
    before = analysis.log.path.read_bytes()
    analysis.undo()
    assert analysis.log.path.read_bytes() == before + b'"undo"\n'


def test_writers_at_once_lose_nothing(analysis):
    opened = [load(analysis.path) for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: opened[n].rename(f"Speaker {n + 1}", "ABC"[n]), range(3)))
    assert people(load(analysis.path)) == ["A", "B", "C"]


def test_deleting_the_log_starts_over(analysis):
    analysis.rename("Speaker 1", "Ada")
    analysis.log.path.unlink()
    assert people(load(analysis.path))[0] == "Speaker 1"


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 99}\n', "newer"), ('{"format": 1}\n[1]\n', "Line 2")]
)
def test_a_log_that_cannot_be_read_is_named(analysis, text, message):
    analysis.log.path.write_text(text)
    with pytest.raises(InputError, match=message):
        load(analysis.path)


def test_another_video_in_the_folder_neither_takes_nor_destroys_them(analyse, talk, caplog):
    evidence = made_up.evidence(talk)
    analyse(evidence).rename("Speaker 1", "Ada")
    other = replace(evidence, source=replace(evidence.source, fingerprint="1" * 64))
    assert people(analyse(other))[0] == "Speaker 1"
    assert "different file" in caplog.text
    assert people(analyse(evidence))[0] == "Ada"
