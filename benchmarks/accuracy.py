"""Accuracy and speed of both model sets on real footage, as Markdown tables.

    python benchmarks/accuracy.py SHARED [--split dev] [--keep DIR] [--folds FIT...] [--only PART]

SHARED holds `score.py`, `models/` (copies of the preferred models) and `data/`. With `--keep`,
evidence in DIR is reused by every part but `speed`, which always starts afresh and needs `ffmpeg`.
`--folds` are the outputs of `recipes/decision.py --leave-out FOLD/FOLDS`, in order.
"""

import argparse
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from panels import compose_panels
from scipy.optimize import linear_sum_assignment

import castline
from castline.decide.decide import decide
from castline.decide.lips import lip_odds
from castline.decide.parameters import load_parameters
from castline.evidence import Cast, Hints
from castline.export.formats import export
from castline.media.container import probe
from castline.models import catalog, lips
from castline.models.detections import box_overlap
from castline.models.download import local_path
from castline.perceive.sound import no_activity
from castline.result import Result
from castline.scoring.calibration import read_calibrations
from castline.scoring.profiles import KINDS
from castline.scoring.scorer import Scorer
from castline.tables.rttm import read_rttm

SETS = {"preferred": "Preferred", "light": "Light"}
# No shipped weights saw these people. Panels of all but the last five, with seed 1, are
# among those that the decision is fitted on.
UNSEEN = [f"m{n:02}" for n in (8, 9, 10, 11, 13, 14)] + [
    f"f{n}" for n in (59, *range(61, 66), *range(67, 71))
]
NAMING = ["naming", "balanced", "misnamed", "strangers", "padding", "located", "crowded"]
UNNAMED = ["confusion", "face_auc", "found"]
CONFIDENCE_BINS = [0, 0.6, 0.85, 0.95, 1.01]


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


class Bench:
    def __init__(self, shared: Path, work: Path, split: str, folds: list[Path]) -> None:
        self.shared, self.work, self.split = shared, work, split
        self.folds = folds
        self.yardstick = runpy.run_path(str(shared / "score.py"))
        self.drama = shared / f"data/drama/drama-{split}.mp4"
        self.photos, self.voices = (self.drama.with_name(f"cast-{k}") for k in ("photos", "voices"))

    def output(self, video: Path, models: str) -> Path:
        return self.work / f"{video.stem}-{models}"

    def analyze(self, video: Path, models: str, cast=None, **settings):
        settings |= {"models": self.shared / "models", "model_set": models}
        return castline.analyze(video, cast or [], output=self.output(video, models), **settings)

    def evidence(self, video: Path, models: str):
        analysis = self.analyze(video, models)
        return analysis.folder.load_evidence(analysis.inputs.evidence)

    def score(self, video: Path, result, names: list[str]) -> list[float]:
        figures = {}
        for ending, scorer in ((".rttm", "score_turns"), (".faces.csv", "score_faces")):
            export(result, self.work / f"result{ending}")
            figures |= self.yardstick[scorer](
                video.with_suffix(ending), self.work / f"result{ending}"
            )
        return [100 * float(figures[name]) for name in names]

    def one_photo(self, which: int) -> Path:
        for person in self.photos.iterdir():
            folder = self.work / f"one-photo-{which}" / person.name
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(sorted(person.iterdir())[which], folder / "1.jpg")
        return folder.parent

    def panels(self) -> list[Path]:
        seed, people = (1, UNSEEN[:-5]) if self.split == "dev" else (2, UNSEEN)
        made = sorted(self.work.glob(f"panel-{seed}-*.mp4"))
        return made or compose_panels(self.shared / "data/heads", self.work, people, 4, seed)

    def speed(self):
        decoding, duration, rows = decoding_seconds(self.drama), probe(self.drama).duration, []
        for models, label in SETS.items():
            output = self.output(self.drama, models)
            shutil.rmtree(output, ignore_errors=True)
            options = ["--models", self.shared / "models", "--model-set", models, "-o", output]
            wall, usage = timed("analyze", self.drama, "--cast", self.photos, *options)
            again, _ = timed("analyze", self.drama, "--cast", self.one_photo(0), *options)
            cpu = (usage.ru_utime + usage.ru_stime) / duration
            rows.append(
                [
                    label,
                    duration / wall,
                    f"{wall / decoding:.2f}",
                    f"{cpu:.3f}",
                    usage.ru_maxrss >> 10,
                    again,
                ]
            )
        header = [
            "Models",
            "x real time",
            "x ffmpeg",
            "CPU s per s",
            "Peak MB",
            "New cast, s",
        ]
        table(
            f"Speed on {os.cpu_count()} cores; decoding takes {decoding / duration:.3f}",
            header,
            rows,
        )
        picture = lips.LipPictureEncoder(local_path(catalog.LIP_MOTION))
        sound = lips.LipSoundEncoder(local_path(catalog.LIP_SOUND))
        began = time.perf_counter()
        for _ in range(10):
            picture(np.zeros((200, 40, 40))), sound(np.zeros(8 * 16000, np.float32))
        cost = (time.perf_counter() - began) / 80
        print(
            f"\nThe lip network, a second of one face: {cost:.4f} s,",
            f"{cost * duration / decoding:.2f} x decoding",
        )

    def naming(self):
        casts = {
            "photos": self.photos,
            "photos and voices": [self.photos, self.voices],
            "first photo only": self.one_photo(0),
            "second photo only": self.one_photo(1),
            "voices": self.voices,
        }
        rows = (
            [
                label,
                name,
                *self.score(self.drama, self.analyze(self.drama, models, cast).result, NAMING),
            ]
            for models, label in SETS.items()
            for name, cast in casts.items()
        )
        table(f"{self.drama.stem}, with a cast", ["Models", "Cast", *NAMING], rows)

    def unnamed(self):
        footage = {self.drama.stem: [self.drama], "Composed panels": self.panels()}
        if self.split == "test":
            footage["wild/00001"] = [self.shared / "data/wild/00001.mp4"]
        rows = (
            [
                label,
                name,
                *np.mean(
                    [self.score(v, self.analyze(v, models).result, UNNAMED) for v in videos], 0
                ),
            ]
            for models, label in SETS.items()
            for name, videos in footage.items()
        )
        table("With no cast", ["Models", "Footage", *UNNAMED], rows)
        if self.split == "test":
            call = self.shared / "data/phone/sample.wav"
            rows = (
                [
                    label,
                    castline.evaluate(self.analyze(call, models), call.with_suffix(".rttm")).der,
                ]
                for models, label in SETS.items()
            )
            table("phone/sample, sound only", ["Models", "DER, no collar"], rows)

    def recordings(self) -> list[Path]:
        talk = self.shared / "data/talk"
        return sorted(file for file in talk.iterdir() if file.suffix in (".flac", ".mp4"))

    def talk_results(self, models: str) -> dict[Path, Result]:
        """With `--folds`, each recording is decided by the fit that left it out."""
        results = {file: self.analyze(file, models) for file in self.recordings()}
        if not self.folds:
            return {file: analysis.result for file, analysis in results.items()}
        order = sorted({file.stem.split("-")[1] for file in results})
        for file, analysis in results.items():
            fit = self.folds[order.index(file.stem.split("-")[1]) % len(self.folds)]
            known = read_calibrations(fit / "calibrations.json")
            hashes = [analysis.evidence.weights[f"{kind} embedding"] for kind in KINDS]
            scorer = Scorer(*(next(c for c in known if sha in c.sha256) for sha in hashes))
            parameters = load_parameters(fit / "parameters.json")
            results[file] = decide(
                analysis.evidence, Cast(), castline.Settings(), parameters, scorer
            )
        return results

    def talk(self):
        sys.path.insert(0, str(self.shared))
        score_folder = runpy.run_path(str(self.shared / "score_talk.py"))["score_folder"]
        for models, label in SETS.items():
            out = self.work / f"talk-{models}"
            for file, result in self.talk_results(models).items():
                for ending in (".rttm", ".faces.csv")[: 1 + result.source.has_picture]:
                    export(result, out / f"{file.stem}{ending}")
            figures = score_folder(self.shared / "data/talk", out)
            rows = ([kind, *row] for kind, row in figures.iterrows())
            table(f"talk/, {label.lower()}", ["Kind", *figures.columns], rows)

    def cues(self):
        figures = ["naming", "balanced", "misnamed", "strangers", "located", "crowded", "face_auc"]
        left_out = [
            (),
            ("voice",),
            ("lips",),
            ("screen",),
            ("flow",),
            ("look", "place"),
            ("heads",),
        ]
        rows = []
        for without in left_out:
            result = self.analyze(self.drama, "preferred", self.photos, without=without).result
            panels = [self.analyze(v, "preferred", without=without).result for v in self.panels()]
            confusion = [
                self.score(v, r, ["confusion"]) for v, r in zip(self.panels(), panels, strict=True)
            ]
            rows.append(
                [
                    ", ".join(without) or "nothing",
                    *self.score(self.drama, result, figures),
                    np.mean(confusion),
                ]
            )
        table("What each cue adds", ["Without", *figures, "panel confusion"], rows)

        evidence = self.evidence(self.drama, "preferred")
        seen, result = evidence.observations, decide(evidence, Cast(), castline.Settings())
        odds = seen.smoothed(lip_odds(seen, load_parameters()), 25)[
            np.argsort(seen.tick, kind="stable")
        ]
        alone = replace(result, faces=replace(result.faces, speaking=odds))
        mute = replace(
            evidence, activity=no_activity(), observations=replace(seen, sync=seen.sync * np.nan)
        )
        results = {
            "The lip network alone": alone,
            "Sound removed": decide(mute, Cast(), castline.Settings()),
        }
        rows = ([name, *self.score(self.drama, r, ["face_auc"])] for name, r in results.items())
        table("Finding the speaking face", ["From", "face_auc"], rows)

    def stages(self):
        """Swap each stage for the truth. Always on drama-dev: this table guides tuning."""
        video = self.drama.with_name("drama-dev.mp4")
        (turns,) = read_rttm(video.with_suffix(".rttm")).values()
        turns, faces = turns[turns.name != "unscored"], pd.read_csv(video.with_suffix(".faces.csv"))
        figures, rows = ["naming", "balanced", "misnamed", "located", "crowded"], []
        for models, label in SETS.items():
            analysis = self.analyze(video, models, self.photos)
            evidence = analysis.folder.load_evidence(analysis.inputs.evidence)
            cast, seen = analysis.cast, evidence.observations
            people = true_people(analysis.faces, faces)
            sync = seen.sync.copy()
            for track, name in people.items():
                own, times = turns[turns.name == name], seen.tick[seen.track == track, None] / 25
                speaks = ((own.start <= times) & (times < own.end)).any(axis=1)
                sync[seen.track == track] = np.where(speaks, 2, -2)
            zeros, nobody = np.zeros(len(people)), np.full(len(turns), -1)
            swaps = {
                "nothing": (evidence, cast),
                "lips": (replace(evidence, observations=replace(seen, sync=sync)), cast),
                "whose face": (
                    evidence,
                    pinned(cast, list(people.values()), zeros, zeros, list(people)),
                ),
                "whose segment of speech": (
                    evidence,
                    pinned(cast, turns.name, turns.start, turns.end, nobody),
                ),
            }
            for name, inputs in swaps.items():
                result = decide(*inputs, castline.Settings())
                rows.append([label, name, *self.score(video, result, figures)])
        table("drama-dev with photos, and one stage true", ["Models", "True", *figures], rows)

    def confidence(self):
        marks = []
        for models in SETS:
            runs = [
                (self.drama, self.photos),
                *((v, v.with_suffix(".cast")) for v in self.panels()),
            ]
            for video, cast in runs:
                (truth,) = read_rttm(video.with_suffix(".rttm")).values()
                for turn in self.analyze(video, models, cast).turns:
                    shared = np.minimum(truth.end, turn.end) - np.maximum(truth.start, turn.start)
                    shared = shared.clip(0) * (truth.name != "unscored")
                    guest = np.char.startswith(truth.name, "guest")
                    own = truth.name == turn.person.name if turn.person.named else guest
                    if shared.sum() > 0.1 and (turn.person.named or video == self.drama):
                        marks.append(
                            (turn.confidence, shared[own].sum() >= shared[~own].sum() * 0.999)
                        )
        confidence_table("Confidence of turns with a cast", marks)
        for models, label in SETS.items():
            results = self.talk_results(models).items()
            marks = [mark for file, result in results for mark in marked_turns(file, result)]
            confidence_table(f"Confidence of turns in talk/, {label.lower()}", marks)


def confidence_table(title: str, marks: list[tuple[float, bool]]) -> None:
    said, right = np.array(marks).T
    bins = np.digitize(said, CONFIDENCE_BINS)
    rows = (
        [(bins == n).sum(), 100 * said[bins == n].mean(), 100 * right[bins == n].mean()]
        for n in np.unique(bins)
    )
    table(title, ["Turns", "Mean confidence, %", "Right, %"], rows)


def marked_turns(file: Path, result: Result) -> list[tuple[float, bool]]:
    """Each turn's confidence, and whether it is right under the best pairing of labels."""
    (truth,) = read_rttm(file.with_suffix(".rttm")).values()
    truth, turns = truth[truth.name != "unscored"], result.turns
    if not turns:
        return []
    start, end = np.array([(turn.start, turn.end) for turn in turns]).T[..., None]
    shared = (np.minimum(truth.end, end) - np.maximum(truth.start, start)).clip(0)
    shared = shared @ (truth.name[:, None] == np.unique(truth.name))
    person = np.array([result.people.index(turn.person) for turn in turns])
    totals = np.eye(len(result.people))[person].T @ shared
    paired = dict(zip(*linear_sum_assignment(totals, maximize=True), strict=True))
    return [
        (turn.confidence, who in paired and own[paired[who]] >= own.max() / 2)
        for turn, who, own in zip(turns, person, shared, strict=True)
        if own.sum() > 0.1
    ]


def true_people(found, truth) -> dict[int, str]:
    """The name of each track that is a regular's."""
    people = {}
    for row in truth[truth.person.notna() & (truth.person != "guest")].itertuples():
        faces = found.at(row.time)
        fit = box_overlap(np.array([[row.x1, row.y1, row.x2, row.y2]]), faces.box)[0]
        people |= dict.fromkeys(faces.track[fit > 0.5].tolist(), row.person)
    return people


def pinned(cast: Cast, names, starts, ends, tracks) -> Cast:
    columns = (["truth"] * len(names), names, starts, ends, tracks, [np.inf] * len(names))
    return replace(cast, hints=Hints(*map(np.array, columns)))


def ffmpeg(*arguments) -> float:
    began = time.perf_counter()
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)
    return time.perf_counter() - began


def decoding_seconds(video: Path) -> float:
    return ffmpeg("-threads", 1, "-i", video, "-f", "null", "-")


def timed(*arguments):
    began = time.perf_counter()
    line = [sys.executable, "-m", "castline", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(line, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("castline failed")
    return time.perf_counter() - began, usage


if __name__ == "__main__":
    parts = ["speed", "naming", "unnamed", "talk", "cues", "stages", "confidence"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--folds", type=Path, nargs="+", default=[])
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            arguments.shared, arguments.keep or Path(scratch), arguments.split, arguments.folds
        )
        bench.work.mkdir(parents=True, exist_ok=True)
        for part in arguments.only:
            getattr(bench, part)()
