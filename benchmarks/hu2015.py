"""The 2015 paper's experiments, beside the default method on the same frames.

    python benchmarks/hu2015.py SHARED OUT drama|panels [--models DIR]

`drama` trains on drama-dev and tests on drama-test. `panels` trains on a panel made from the first
half of four people's clips, and tests on one made from the second half, seated anew; another
panel seats two of them with two strangers. Panels, model and analyses in OUT are reused.
"""

import argparse
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from panels import compose, talker

import castline
from castline.cli.terminal import show_table
from castline.cli.train import show_scores
from castline.metrics.boxes import matching_faces
from castline.papers.hu2015 import experiments
from castline.papers.hu2015.footage import people_of, read_footage
from castline.papers.hu2015.frame_naming import best_pairs
from castline.papers.hu2015.frames import Candidates, find_candidates
from castline.train.run import train

# Each panel's seats. A guest is someone whom the model never saw.
TRAINING_PANELS = ("m03 m04 m05 m10",)
TEST_PANELS = ("m10 m05 m03 m04", "m06 m03 m14 m05")
GUESTS = ("m06", "m14")
# The panels, with one camera and one day a person, are learnt sooner.
EPOCHS = {"drama": 12, "panels": 3}
FIGURES = ("naming", "balanced", "misnamed", "strangers", "located", "crowded")


def make_panels(heads: Path, out: Path, half: str, panels: tuple[str, ...]) -> list[Path]:
    paths = [out / f"{half}-{number}.mp4" for number in range(len(panels))]
    for number, (path, seats) in enumerate(zip(paths, panels, strict=True)):
        if path.with_suffix(".faces.csv").exists():
            continue
        for person in seats.split():
            clips = np.array_split(sorted((heads / person).iterdir()), 2)[half == "test"]
            (out / half / person).mkdir(parents=True, exist_ok=True)
            for clip in clips:
                (out / half / person / clip.name).write_bytes(clip.read_bytes())
        talkers = [talker(out / half / person) for person in seats.split()]
        talkers = [replace(t, name=f"guest_{t.name}") if t.name in GUESTS else t for t in talkers]
        compose(talkers, path, np.random.default_rng(number))
        talker.cache_clear()
    return paths


def on_same_frames(method: str, cast: list[str], analyses: dict) -> list[experiments.Score]:
    """An analysis in the three experiments. A face that it did not find counts as a miss."""
    truths, names, chosen, located, named, crowded = [], [], [], [], [], []
    for video, analysis in analyses.items():
        footage, faces = read_footage(video), analysis.faces
        people = people_of(np.array([*(p.name for p in analysis.people), ""]), cast).clip(-1)
        person = np.append(people[faces.person], -1)
        truth = people_of(footage.faces.name, cast)
        found = matching_faces(faces, footage.faces.time, footage.faces.box)
        truths.append(truth[truth >= 0])
        names.append(person[found][truth >= 0])
        frames = find_candidates(footage, cast)
        found = matching_faces(faces, frames.time, frames.box)
        rows = best_pairs(frames.frame, np.append(faces.speaking, -1)[found])
        chosen.append(frames[rows])
        located.append(((frames.person == frames.speaker) & (found >= 0))[rows])
        named.append(located[-1] & (person[found] == frames.speaker)[rows])
        crowded.append(frames.crowded()[rows])
    truth, name, *right, crowd = map(np.concatenate, (truths, names, located, named, crowded))
    kinds = (experiments.MATCHING, experiments.NAMING)
    return [
        experiments.score_names(experiments.RECOGNITION, method, truth, name, len(cast)),
        *(
            experiments.score_frames(kind, method, Candidates.join(chosen), hits, crowd)
            for kind, hits in zip(kinds, right, strict=True)
        ),
    ]


def yardstick(shared: Path, video: Path, analysis, out: Path) -> dict[str, float]:
    files = [video.with_suffix(".rttm"), analysis.export(out / "result.rttm")]
    files += [video.with_suffix(".faces.csv"), analysis.export(out / "result.faces.csv")]
    return json.loads(subprocess.check_output([sys.executable, shared / "score.py", *files]))


def main(shared: Path, out: Path, footage: str, models: Path | None) -> None:
    out.mkdir(parents=True, exist_ok=True)
    if footage == "drama":
        drama = shared / "data/drama"
        inputs, tests = [drama / "drama-dev.mp4"], [drama / "drama-test.mp4"]
        photos = [drama / "cast-photos"]
    else:
        inputs = make_panels(shared / "data/heads", out, "train", TRAINING_PANELS)
        tests = make_panels(shared / "data/heads", out, "test", TEST_PANELS)
        photos = [path.with_suffix(".cast") for path in inputs]
    model, report = out / f"{footage}.onnx", out / f"{footage}-experiments/experiments.json"
    if not report.exists():
        train(inputs, model, test=tests[:1], epochs=EPOCHS[footage])
    saved = json.loads(report.read_text())
    scores = [experiments.Score(**score) for score in saved["scores"]]

    ways = {
        "photos": {"cast": photos},
        "photos+model": {"cast": photos, "cast_model": model},
        "model": {"cast_model": model},
        "hu2015": {"cast_model": model, "method": "hu2015"},
    }
    rows, by_default = [], {}
    for video, way in product(tests, ways):
        folder = out / f"{video.stem}-{way}"
        if not (folder / "analysis.json").exists():
            if video in by_default:
                shutil.copytree(by_default[video].path, folder, dirs_exist_ok=True)
            model_set = "auto" if models else "light"
            castline.analyze(video, output=folder, models=models, model_set=model_set, **ways[way])
        analysis = castline.load(folder)
        by_default.setdefault(video, analysis)
        figures = yardstick(shared, video, analysis, out)
        rows.append([video.stem, way, *(str(figures.get(name, "")) for name in FIGURES)])
    scores += on_same_frames(
        "Default method, with photos", saved["cast"], {tests[0]: by_default[tests[0]]}
    )
    show_scores(sorted(scores, key=lambda score: score.experiment))
    print()
    show_table(["Video", "Method", *FIGURES], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("footage", choices=["drama", "panels"])
    parser.add_argument("--models", type=Path)
    main(**vars(parser.parse_args()))
