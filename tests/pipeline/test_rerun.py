"""An analysis remembers what it was given, and no run changes what is not its to change."""

import random
import shutil

import av
import made_up
import pytest
import staged
from made_up import Line

import castline
from castline.result import Passage, Words

SRT = "1\n00:00:00,500 --> 00:00:02,000\nHello.\n"
LIGHT = {"model_set": "light"}


def named(analysis):
    return {person.name for person in analysis.people if person.named}


@pytest.fixture
def here(demo, tmp_path):
    """The demo's video, cast and analysis, moved to another folder."""
    return shutil.copytree(demo, tmp_path / "here")


def test_the_cast_stays_until_another_is_given_or_none(here):
    video = here / "demo.mp4"
    names = named(castline.analyze(video, here / "cast", **LIGHT))
    assert len(names) > 1
    assert named(castline.analyze(video, subtitles=here / "demo.srt", **LIGHT)) == names
    video = here.rename(here.with_name("moved")) / "demo.mp4"
    assert named(castline.analyze(video, **LIGHT)) == names
    shutil.rmtree(video.with_name("cast"))
    assert named(castline.analyze(video, **LIGHT)) == names
    assert not named(castline.analyze(video, [], **LIGHT))
    assert not named(castline.analyze(video, **LIGHT))


def test_words_outlive_a_damaged_manifest_but_do_not_serve_another_video(tmp_path, caplog):
    (tmp_path / "a.srt").write_text(SRT)
    video = staged.film(tmp_path / "a.mp4", [0] * 3)
    first = video.read_bytes()
    analysis = castline.analyze(video, subtitles=tmp_path / "a.srt", **LIGHT)
    (tmp_path / "a.srt").unlink()
    (analysis.path / "analysis.json").write_text("{")
    assert castline.analyze(video, **LIGHT).captions
    assert not castline.analyze(staged.film(video, [9] * 3), **LIGHT).captions
    assert "set aside" in caplog.text
    video.write_bytes(first)
    assert castline.analyze(video, **LIGHT).captions


def test_corrections_belong_to_their_sound_track(excerpt, tmp_path):
    parts = [excerpt(tmp_path / f"{n}.mp4", 6 * n, 6 * n + 6, picture=False) for n in (0, 1)]
    with av.open(str(video := tmp_path / "two.mkv"), "w") as both:
        files = [av.open(str(part)) for part in parts]
        streams = [both.add_stream_from_template(file.streams.audio[0]) for file in files]
        for file, stream in zip(files, streams, strict=True):
            for packet in filter(lambda packet: packet.size, file.demux()):
                packet.stream = stream
                both.mux(packet)
    first = castline.analyze(video, sound_track=1, **LIGHT)
    first.reassign(first.turns[0], "Eve")
    assert not named(castline.analyze(video, sound_track=2, **LIGHT))
    assert named(castline.analyze(video, sound_track=1, **LIGHT)) == {"Eve"}


def test_a_silent_film_is_analysed_with_no_words(excerpt, tmp_path):
    video = excerpt(tmp_path / "silent.mp4", 0, 3, gains=())
    assert not castline.analyze(video, transcribe=True, **LIGHT).captions


def test_saving_after_a_rename_leaves_one_person_in_the_cast(here):
    analysis, cast = castline.load(here / "demo.mp4.castline"), here / "new"
    analysis.rename(analysis.people[0].name, "Wilsno")
    analysis.save_to_cast("Wilsno", cast)
    analysis.rename("Wilsno", "Wilson")
    analysis.save_to_cast("Wilson", cast)
    assert [folder.name for folder in cast.iterdir()] == ["Wilson"]
    analysis.rename("Wilson", "明" * 100)
    with pytest.raises(castline.InputError, match="too long"):
        analysis.save_to_cast("明" * 100, cast)


@pytest.mark.parametrize("tag", ["Dispatch", "Bo"])
@pytest.mark.parametrize("source", ["cast", "user"])
def test_a_tag_does_not_displace_a_name_that_was_given(tmp_path, tag, source):
    evidence = made_up.evidence([Line(name, (name,)) for name in ["Ada", "Bo", "Cy"] * 3])
    cast = made_up.cast(["Ada", "Bo"] if source == "cast" else ["Bo"])
    analysis = made_up.analysis(tmp_path / "a", evidence, cast)
    if source == "user":
        analysis.rename("Speaker 1", "Ada")
    tags = [(0, tag), (7.2, "Cy"), (10.8, tag), (18, "Cy")]
    words = Words(tuple(Passage(at, at + 3, "Yes.", who) for at, who in tags))
    analysis = made_up.analysis(tmp_path / "a", evidence, cast, words)
    assert [turn.person.name for turn in analysis.turns] == ["Ada", "Bo", "Cy"] * 3
    assert [c.person.name for c in analysis.captions] == ["Ada", "Cy"] * 2


@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_of_commands_changes_what_it_should_not(here, seed):
    rng, video, cast = random.Random(seed), here / "demo.mp4", here / "cast"
    path, fresh = here / "demo.mp4.castline", (f"Name {letter}" for letter in "ABCDEFGHIJKLMNOP")
    castline.analyze(video, cast, **LIGHT)
    for name in ("notes.txt", "turns.rttm", "demo.vtt", "demo.mp4.castline/faces-train.npz"):
        (here / name).write_text(f"WEBVTT\n\nNOTE The user's {name}")
    mine = [*here.glob("*.*"), path / "faces-train.npz"]
    mine = {file.read_bytes() for file in mine if file.is_file() and file.name[0] != "."}

    def state():
        analysis = castline.load(path)
        return analysis, [(t.start, t.end, t.person.name) for t in analysis.turns]

    steps = ["analyze", "rename", "reword", "export", "export", "save", "forget"] * 2 + ["batch"]
    gone = set()
    for step in rng.sample(steps, len(steps)):
        before, turns = state()
        who = rng.choice(sorted(named(before) or {before.people[0].name}))
        if step == "analyze":
            castline.analyze(video, rng.choice([None, cast]), **LIGHT)
        elif step == "batch":
            assert castline.analyze_archive(here, rng.choice([None, cast]), **LIGHT).reports
        elif step == "rename":
            castline.load(path).rename(who, next(fresh))
        elif step == "reword":
            castline.load(path).reword(rng.choice(before.captions), f"Words {rng.random()}")
        elif step == "export":
            before.export(here / rng.choice(["notes.txt", "turns.rttm", "demo.vtt"]))
        elif step == "save" and who in named(before):
            before.save_to_cast(who, cast)
        elif step == "forget" and who in named(before):
            castline.forget_person(who, cast, [here])
            gone.add(who)
        after, now = state()
        changes = step in ("rename", "forget")
        assert [turn[:2] for turn in now] == [turn[:2] for turn in turns], step
        moved = {(old[2], new[2]) for old, new in zip(turns, now, strict=True) if old != new}
        assert len(moved) <= changes and {old for old, _ in moved} <= {who}, step
        assert len(after.history.done) >= len(before.history.done)
        reworded = {c.text for c in before.captions if c.text.startswith("Words")}
        assert step == "reword" or reworded <= {caption.text for caption in after.captions}
        assert not gone & named(after)
        assert mine <= {file.read_bytes() for file in here.rglob("*") if file.is_file()}, step
