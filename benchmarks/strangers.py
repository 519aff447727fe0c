"""How often a stranger gets a name, by size of cast and by group, as Markdown tables.

    python benchmarks/strangers.py SHARED WORK FACES VOICES

All the talking heads of SHARED are joined into one video, which is analysed with no cast, and then
against random casts of people who are not in it, and casts of some who are, to which the rest are
strangers of the same age, sex and kind of footage.

FACES holds UTKFace's photos, whose names give
age, sex and race. VOICES is a checkout of speechocean762, of which the test speakers are used.

For the groups, each photo or recording stands for one person in a video, against a cast of fifty
others of the same group, which is the hard case.
"""

import argparse
import logging
import sys
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from accuracy import SETS, table
from PIL import Image

import castline
from castline.cast.enrolment import SampleReader
from castline.decide.decide import decide
from castline.decide.parameters import load_parameters
from castline.evidence import Cast, Samples
from castline.export.rttm import rttm_lines
from castline.media.pictures import picture_at
from castline.models.choose import choose_models
from castline.scoring.profiles import Profiles
from castline.scoring.scorer import USUAL_CAST
from castline.tables.rttm import read_rttm

sys.path.insert(0, str(Path(__file__).parents[1] / "recipes"))
from conversations import film

CAST_SIZES, DRAWS, GROUP_CAST = (1, 6, 50, 500, 1000), 5, 50
PHOTOS_A_GROUP, SHOT_TICKS = 220, 125
ALIKE_SIZES = (6, 50)
RACES = ("White", "Black", "Asian", "Indian", "Other")


def age_group(age: int) -> str:
    return (
        "under 16"
        if age < 16
        else "16 to 39"
        if age < 40
        else "40 to 59"
        if age < 60
        else "60 and over"
    )


def photos(folder: Path) -> dict[Path, tuple[str, ...]]:
    """Sex and race are given for adults alone, as every model confuses small children."""
    groups, rng = defaultdict(list), np.random.default_rng(0)
    for file in sorted(folder.glob("*_?_?_*.jpg")):
        age, sex, race = map(int, file.name.split("_")[:3])
        labels = (age_group(age), *(("Male", "Female")[sex], RACES[race]) * (age >= 16))
        groups[labels[-1]].append((file, labels))
    return dict(
        own[n] for own in groups.values() for n in rng.permutation(len(own))[:PHOTOS_A_GROUP]
    )


def recordings(folder: Path) -> dict[Path, tuple[str, ...]]:
    age, sex = (
        dict(line.split() for file in folder.glob(f"test/spk2{label}") for line in file.open())
        for label in ("age", "gender")
    )
    longest = {
        n: max(folder.glob(f"WAVE/SPEAKER{n}/*"), key=lambda f: f.stat().st_size) for n in age
    }
    return {longest[n]: ({"m": "Male", "f": "Female"}[sex[n]], age_group(int(age[n]))) for n in age}


def enrol(reader: SampleReader, files) -> tuple[Samples, Samples]:
    rows = []
    for file in files:
        with suppress(castline.InputError):
            rows.append(reader.read(str(file), file))
    return tuple(Samples.join(kind) for kind in zip(*rows, strict=True))


def named_share(evidence, cast: Cast) -> float:
    turns = decide(evidence, cast, castline.Settings()).turns
    return 100 * sum(t.duration for t in turns if t.person.named) / sum(t.duration for t in turns)


@cache
def portraits(heads: tuple[Path, ...], reader: SampleReader) -> Samples:
    """A frame of each head's shortest clip."""
    clips = [min(head.glob("*.mp4"), key=lambda clip: clip.stat().st_size) for head in heads]
    with TemporaryDirectory() as folder:
        for head, clip in zip(heads, clips, strict=True):
            Image.fromarray(picture_at(clip, 0.1).rgb).save(Path(folder, f"{head.name}.png"))
        faces = enrol(reader, sorted(Path(folder).iterdir()))[0]
    return replace(faces, name=np.array([Path(name).stem for name in faces.name]))


def alike_share(analysis, heads: list[Path], reader: SampleReader, size: int, rng) -> float:
    """Per cent of the other heads' speech that is named by a cast of some of the heads."""
    faces, shares = portraits(tuple(heads), reader), []
    (truth,) = read_rttm(analysis.video().with_suffix(".rttm")).values()
    for _ in range(2 * DRAWS):
        cast = Cast(faces[np.isin(faces.name, rng.permutation([h.name for h in heads])[:size])])
        others = truth[~np.isin(truth.name, cast.faces.name)]
        turns = decide(analysis.evidence, cast, castline.Settings()).turns
        named = sum(
            (np.minimum(others.end, t.end) - np.maximum(others.start, t.start)).clip(0).sum()
            for t in turns
            if t.person.named
        )
        shares.append(100 * named / (others.end - others.start).sum())
    return float(np.mean(shares))


def false_names(
    reader: SampleReader, kind: str, samples: Samples, labels: dict
) -> dict[str, float]:
    """Per cent who pass the bar for a name with at least one of the cast."""
    parameters, (names, who) = load_parameters(), np.unique(samples.name, return_inverse=True)
    people = Profiles.of(kind, samples).pooled(np.eye(len(names), dtype=np.float32)[who])
    worth = parameters.photo_worth if kind == "face" else parameters.recording_worth
    cast = Profiles(*(worth * column for column in vars(people).values()))
    margin = reader.scorer.name_margin(cast, people, GROUP_CAST)
    margin += getattr(reader.scorer, kind).clear_name_margin  # The photos stand for clear footage.
    odds = reader.scorer.all_pairs(cast, people).fused - margin + parameters.name_prior
    passes = odds > parameters.cast_size_weight * np.log(USUAL_CAST)
    np.fill_diagonal(passes, False)
    rates = {}
    for group in sorted({group for own in labels.values() for group in own}):
        rows = np.flatnonzero([group in labels[Path(name)] for name in names])
        if len(rows) > GROUP_CAST:
            a_member = passes[np.ix_(rows, rows)].sum(axis=0) / (len(rows) - 1)
            rates[f"{kind.title()}: {group}"] = 100 * np.mean(1 - (1 - a_member) ** GROUP_CAST)
    return rates


def main(shared: Path, work: Path, faces: Path, voices: Path) -> None:
    heads, rng = sorted(shared.glob("data/heads/[fm]*")), np.random.default_rng(0)
    if not (video := work / "all-heads.mp4").exists():
        turns = film([(one, one, SHOT_TICKS) for one in heads], video, rng)
        video.with_suffix(".rttm").write_text(rttm_lines(video.stem, turns))
    labels, sizes, groups = photos(faces) | recordings(voices), [], []
    for models, label in SETS.items():
        options = {"models": shared / "models", "model_set": models}
        analysis = castline.analyze(video, output=work / f"all-heads-{models}", **options)
        reader = SampleReader(choose_models(castline.Settings(**options)))
        seen, heard = enrol(reader, labels)
        adults = seen[np.array(["under 16" not in labels[Path(name)] for name in seen.name])]
        shares = [
            np.mean(
                [
                    named_share(analysis.evidence, Cast(pool[rng.permutation(len(pool))[:size]]))
                    for _ in range(DRAWS)
                ]
            )
            for size in CAST_SIZES
            for pool in [adults if size <= len(adults) else seen]
        ]
        alike = [alike_share(analysis, heads, reader, size, rng) for size in ALIKE_SIZES]
        by_voice = named_share(analysis.evidence, Cast(voices=heard))
        sizes.append([label, f"{len(analysis.people)} of {len(heads)}", *shares, *alike, by_voice])
        groups.append(
            false_names(reader, "face", seen, labels) | false_names(reader, "voice", heard, labels)
        )
    header = [
        "Models",
        "People found",
        *(f"{size} photos" for size in CAST_SIZES),
        *(f"{size} other heads" for size in ALIKE_SIZES),
        f"{len({*heard.name})} voices",
    ]
    table("Speech given a name by a cast of strangers, %", header, sizes)
    rows = ([group, *(rates.get(group, "") for rates in groups)] for group in groups[0])
    table(
        f"People named by a cast of {GROUP_CAST} of their own group, %",
        ["Group", *SETS.values()],
        rows,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("shared", "work", "faces", "voices"):
        parser.add_argument(argument, type=Path)
    logging.disable(logging.WARNING)
    main(**vars(parser.parse_args()))
