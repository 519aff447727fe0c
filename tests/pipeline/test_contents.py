"""What a video holds, made from parts of the demo."""

import numpy as np
import pytest

import castline
from castline.media.photos import read_photo
from castline.media.sound import SAMPLE_RATE, load_sound
from castline.media.writer import write_video
from castline.models import runtime
from castline.perceive import run
from castline.tables.rttm import read_rttm


@pytest.fixture(scope="module")
def lines(demo):
    return read_rttm(demo / "demo.rttm")["demo"]


def under_a_poster(demo, path, samples):
    poster = read_photo(demo / "cast/Admiral/portrait.jpg")[:480, :480]
    write_video(path, [poster] * (len(samples) * 25 // SAMPLE_RATE), samples)
    return castline.analyze(path, demo / "cast", model_set="light")


def test_music_and_a_poster_make_no_speaker(demo, tmp_path):
    time = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    overtones = np.arange(1, 7)[:, None]
    notes = [
        (np.sin(2 * np.pi * 220 * 2 ** (step / 12) * overtones * time) / overtones).sum(axis=0)
        * np.exp(-4 * time)
        for step in [0, 4, 7, 12, 7, 4] * 2
    ]
    analysis = under_a_poster(demo, tmp_path / "a.mp4", np.float32(np.concatenate(notes) / 8))
    assert analysis.turns == ()
    assert "No speech" in analysis.result.notes[-1]
    assert len(analysis.faces) and analysis.faces.speaking.max() < 0.1


def test_one_voice_over_a_poster_is_one_person_and_not_the_poster(demo, lines, tmp_path):
    samples = load_sound(demo / "demo.mp4", 0, lines.end[0] + 0.3)
    analysis = under_a_poster(demo, tmp_path / "a.mp4", samples)
    assert {turn.person.name for turn in analysis.turns} == {"Speaker 1"}


def test_two_voices_at_once_are_both_kept(demo, lines, tmp_path):
    first, second = (
        load_sound(demo / "demo.mp4", lines.start[n], lines.end[n]) for n in (0, len(lines) - 2)
    )
    lead = len(first) - SAMPLE_RATE
    mixed = np.pad(second, (lead, SAMPLE_RATE // 2))
    mixed[: len(first)] += first
    write_video(tmp_path / "a.mp4", [np.zeros((64, 64, 3), np.uint8)] * (len(mixed) // 640), mixed)
    turns = castline.analyze(tmp_path / "a.mp4", model_set="light").turns
    middle = lead / SAMPLE_RATE + 0.5
    assert len({turn.person for turn in turns if turn.start < middle < turn.end}) == 2


def test_more_cores_and_a_gpus_batches_give_the_same_evidence(excerpt, tmp_path, monkeypatch):
    video = excerpt(tmp_path / "a.mp4", 6, 24)

    def evidence(cores):
        analysis = castline.analyze(
            video, output=tmp_path / str(cores), model_set="light", cores=cores
        )
        return analysis.folder.load_evidence(analysis.inputs.evidence)

    plain = evidence(1)
    monkeypatch.setitem(run.BATCH, "cpu", runtime.BATCH["cuda"])
    batched = evidence(4)
    for table in ("observations", "tracks", "segments", "activity"):
        for name, column in vars(getattr(plain, table)).items():
            np.testing.assert_allclose(getattr(getattr(batched, table), name), column, atol=0.01)
