"""Accuracy on real footage, with both model sets.

The limits sit a little beyond the figures in docs/accuracy.md. Nothing was fitted on drama-test,
the wild clip or the phone sample.
"""

import runpy
import shutil
import sys
from itertools import combinations

import pytest
from PIL import Image

import castline
from castline.media.pictures import picture_at


@pytest.fixture(
    scope="module",
    params=[pytest.param(n, marks=pytest.mark.xdist_group(n)) for n in ("preferred", "light")],
)
def models(request):
    return request.param


@pytest.fixture(scope="module")
def analyze(shared, models, tmp_path_factory):
    work = tmp_path_factory.mktemp(models)

    def analyze(file, cast=(), **options):
        settings = {"models": shared / "models", "model_set": models} | options
        video = shared / "data" / file
        return castline.analyze(video, cast, output=work / video.name, **settings)

    return analyze


@pytest.fixture(scope="module")
def score(shared, tmp_path_factory):
    yardstick, work = runpy.run_path(str(shared / "score.py")), tmp_path_factory.mktemp("scores")

    def score(analysis):
        figures, video = {}, analysis.video()
        for ending, scorer in ((".rttm", "score_turns"), (".faces.csv", "score_faces")):
            figures |= yardstick[scorer](
                video.with_suffix(ending), analysis.export(work / f"a{ending}")
            )
        return {name: 100 * figure for name, figure in figures.items()}

    return score


@pytest.fixture(scope="module")
def strangers(shared, tmp_path_factory):
    """A cast of 30 people who are in none of the other footage."""
    cast = tmp_path_factory.mktemp("strangers")
    for clip in sorted(shared.glob("data/heads/f*/01.mp4"))[-30:]:
        (cast / clip.parent.name).mkdir()
        Image.fromarray(picture_at(clip, 1).rgb).save(cast / clip.parent.name / "1.jpg")
    return cast


def within(figures, at_least, at_most):
    assert {n: figures[n] for n, floor in at_least.items() if figures[n] < floor} == {}
    assert {n: figures[n] for n, ceiling in at_most.items() if figures[n] > ceiling} == {}


def test_the_drama_with_photos(shared, analyze, score, models):
    analysis = analyze("drama/drama-test.mp4", shared / "data/drama/cast-photos")
    floors = {"preferred": {"naming": 94, "balanced": 78}, "light": {"naming": 80, "balanced": 40}}
    within(
        score(analysis),
        floors[models] | {"face_auc": 98, "found": 95},
        {"misnamed": 1.5, "strangers": 8},
    )
    assert analysis.result.sound_offset == pytest.approx(0.1, abs=0.05)


def test_the_drama_with_no_cast(analyze, score, models):
    ceiling = {"preferred": 3.5, "light": 8}[models]
    within(score(analyze("drama/drama-test.mp4")), {"face_auc": 98}, {"confusion": ceiling})


@pytest.mark.parametrize("video", ["drama/drama-test.mp4", "wild/00001.mp4"])
def test_a_cast_of_strangers_names_nobody(analyze, strangers, video):
    turns = analyze(video, strangers).turns
    named = sum(turn.duration for turn in turns if turn.person.named)
    assert named <= 0.01 * sum(turn.duration for turn in turns)


def test_three_people_in_one_shot(analyze, score):
    within(score(analyze("wild/00001.mp4")), {"face_auc": 97, "found": 99}, {"confusion": 3})


@pytest.mark.parametrize(
    ("file", "wrong", "extra_people"),
    [
        ("phone/sample.wav", 0.12, 0),
        ("talk/call-SNG0072.flac", 0.02, 0),
        ("talk/broadcast-ikgcq.flac", 0.07, 1),
    ],
)
def test_two_voices_are_kept_apart(
    shared, analyze, file, wrong, extra_people, monkeypatch, tmp_path
):
    monkeypatch.setattr(sys, "path", [str(shared), *sys.path])
    tally = runpy.run_path(str(shared / "score_talk.py"))["tally"]
    truth = (shared / "data" / file).with_suffix(".rttm")
    errors = tally(truth, analyze(file).export(tmp_path / "a.rttm"))
    assert errors["wrong"] < wrong * errors["alone"]
    assert errors["miscount"] <= extra_people


def test_four_women_in_four_rooms_are_four_people(analyze):
    assert len(analyze("faults/four-women.mp4").people) == 4


def test_a_talking_face_does_not_name_a_voice_over(shared, analyze):
    turns = analyze("faults/voice-over.mp4", shared / "data/faults/voice-over-cast").turns
    assert turns and not any(turn.person.named for turn in turns)


def test_a_face_in_an_inset_gets_no_wrong_name(shared, analyze):
    turns = analyze("faults/inset.mp4", shared / "data/drama/cast-photos").turns
    (chase,) = {turn.person for turn in turns if turn.start < 25 and turn.end > 19}
    assert chase.name == "Chase" or not chase.named


def test_an_archive_links_the_same_people_and_no_others(shared, models, tmp_path):
    people = sorted(shared.glob("data/heads/m*"))[:8]
    for person in people:
        clips = [clip for clip in person.iterdir() if clip.stat().st_size > 60_000]
        for number, clip in enumerate(sorted(clips, key=lambda clip: clip.stat().st_size)[:2]):
            shutil.copyfile(clip, tmp_path / f"{person.name}-{number}.mp4")
    links = castline.analyze_archive(tmp_path, models=shared / "models", model_set=models).links
    pairs = [
        {one.analysis.name[:3] for one in pair} for link in links for pair in combinations(link, 2)
    ]
    assert all(len(pair) == 1 for pair in pairs)
    assert len(pairs) >= 6
