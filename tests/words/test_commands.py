"""Words through `analyze` and the commands, on the demo and on real footage."""

import shutil

import pytest
from typer.testing import CliRunner

import castline
from castline.cli import app
from castline.result import text_of


def test_words_are_moved_and_replaced_by_command_and_outlive_a_bad_file(demo, tmp_path):
    folder = shutil.copytree(demo / "demo.mp4.castline", tmp_path / "a")
    before = castline.load(folder).words
    word = before[2]
    for command in (
        ["reassign", folder, word.start, "Cy", "--words", word.text],
        ["replace", folder, word.text, "Engine"],
    ):
        assert CliRunner().invoke(app, list(map(str, command))).exit_code == 0
    (tmp_path / "bad.srt").write_text("Nothing is timed here.")
    with pytest.raises(castline.InputError, match="holds no timed words"):
        castline.analyze(
            demo / "demo.mp4", subtitles=tmp_path / "bad.srt", output=folder, model_set="light"
        )
    after = castline.load(folder).words
    assert text_of(w for w in after if w.person.name == "Cy").startswith("Engine")
    assert sum(a.person != b.person for a, b in zip(before, after, strict=True)) == 1


def test_late_subtitles_are_moved_unless_their_times_are_to_be_kept(shared, tmp_path):
    rows = [
        line.split(maxsplit=5)
        for line in (shared / "data/phone/sample.stm").read_text().splitlines()
    ]
    late = [(float(start) + 2, float(end) + 2, text) for *_, start, end, text in rows]

    def analyse(**options):
        return castline.analyze(
            shared / "data/phone/sample.wav", output=tmp_path, model_set="light", **options
        )

    assert analyse(subtitles=late, keep_times=True).words[0].start > 8.6
    assert not analyse().result.notes
    moved = analyse(subtitles=late)
    assert moved.words[0].start == pytest.approx(6.7, abs=0.3)
    assert "s late" in moved.result.notes[0]
    assert analyse().words == moved.words
