"""Fit the decision's parameters and every model's calibration, for both model sets at once.

    python recipes/decision.py OUT FOOTAGE... --drama VIDEO --photos CAST --voices CAST
        --strangers CAST... [--models DIR] [--steps N] [--leave-out FOLD/FOLDS] [--start DIR]

Each FOOTAGE is a folder of recordings with an `.rttm` beside each, such as conversations.py
writes. The drama is also run with its cast, whole and in part. Videos are also run against casts
of 6 to 500 strangers, and with a cast that has some of their own people among strangers.

The loss counts wrong people, wrong names and wrong confidence, and has no gradient. So an evolution
strategy tries each case under a random change of the numbers and under its opposite, and moves
towards the better. Each model's margin for a name is then raised until strangers are seldom named.
OUT gets `parameters.json` and `calibrations.json`.
"""

import argparse
import json
import logging
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import product
from multiprocessing import Pool
from pathlib import Path

import msgspec
import numpy as np
from decision_corpus import Case, enrolled, errors, loss, one_photo_each, only, perceived

from castline.batch.videos import ENDINGS
from castline.decide import parameters as shipped_parameters
from castline.decide.decide import decide
from castline.evidence import Cast, Samples
from castline.scoring import calibration as shipped_calibrations
from castline.scoring.profiles import KINDS
from castline.scoring.scorer import Scorer
from castline.settings import Settings

SETS = ("preferred", "light")
CASES_A_STEP, STEP_SIZE, MOMENTUM = 24, 0.12, 0.8
# Each step draws the numbers back this far, so that those with no effect stay where they were.
DECAY = 0.01
# Numbers are tried this far from their value: a share of it, unless they have a scale here.
SHARE = 0.15
SCALES = {"same": 0.04, "different": 0.04, "look_match": 0.03, "name_margin": 0.7}
SCALES |= dict.fromkeys(("name_prior", "found_name_prior", "small_name_prior"), 0.6)
# The corpus has no silent films and no labels for faces, so these stay as they are.
UNFITTED = {"mute_bias", "mute_head_weight", "speaking_lip_weight", "speaking_motion_weight"}
# How often each sort of case is drawn.
SHARES = {"composed": 0.36, "real": 0.16, "drama": 0.22, "strangers": 0.18, "mixed": 0.08}
COMPOSED = ("call", "room", "studio", "voxpop", "voiceover", "panel")
# The most speech that a cast of strangers may name, with any one model, and the draws of each size.
MAX_FALSE_NAMES, TRIAL_CASES = 0.008, 70

_shared = []
"""In each worker, the numbers and the corpus."""


class Numbers:
    """The parameters and calibrations as one vector, in units of each number's own scale."""

    def __init__(self, parameters: Path, calibrations: Path) -> None:
        self._start = json.loads(parameters.read_text()), json.loads(calibrations.read_text())

    def documents(self, vector) -> tuple[dict, dict]:
        changes = iter(vector)

        def changed(name, value):
            if isinstance(value, dict):
                return {key: changed(key, inner) for key, inner in value.items()}
            if isinstance(value, list):
                return [changed(name, inner) for inner in value]
            if isinstance(value, str) or name in UNFITTED:
                return value
            if name in SCALES:
                return round(value + SCALES[name] * next(changes), 3)
            return round(value * float(np.exp(SHARE * next(changes))), 3)

        return changed("", self._start[0]), changed("", self._start[1])

    def __len__(self) -> int:
        counter = iter([0.0] * 1000)
        self.documents(counter)
        return 1000 - len(list(counter))

    def calibration(self, case: Case, kind: str) -> dict:
        """The starting values for the model of this kind that perceived the case."""
        sha256 = case.evidence.weights[f"{kind} embedding"]
        return next(one for one in self._start[1].values() if sha256 in one["sha256"])

    def decide(self, vector, case: Case):
        parameters, calibrations = self.documents(vector.tolist())
        by_hash = {sha: one for one in calibrations.values() for sha in one["sha256"]}
        own = [by_hash[case.evidence.weights[f"{kind} embedding"]] for kind in KINDS]
        scorer = Scorer(*msgspec.convert(own, list[shipped_calibrations.Calibration]))
        parameters = msgspec.convert(parameters, shipped_parameters.Parameters)
        return decide(case.evidence, case.cast, Settings(), parameters, scorer)


class Corpus:
    def __init__(self, arguments) -> None:
        folder, work = arguments.models, arguments.work
        media = [
            file
            for footage in arguments.footage
            for file in sorted(footage.iterdir())
            if file.suffix in ENDINGS and file.with_suffix(".rttm").exists()
        ]
        self.cases = [perceived(file, models, folder, work) for file in media for models in SETS]
        self.drama = {models: perceived(arguments.drama, models, folder, work) for models in SETS}
        casts = {
            "photos": [arguments.photos],
            "voices": [arguments.voices],
            "strangers": arguments.strangers,
        }
        self.casts = {
            (name, m): enrolled(paths, m, folder) for name, paths in casts.items() for m in SETS
        }

    def leave_out(self, fold: int, folds: int) -> None:
        """Take out every `folds`-th real recording. A stereo call goes with its twin."""
        real = sorted({case.name.split("-")[1] for case in self.cases if not is_composed(case)})
        gone = real[fold::folds]
        self.cases = [c for c in self.cases if is_composed(c) or c.name.split("-")[1] not in gone]

    def draw(self, rng) -> Case:
        sort, models = rng.choice(list(SHARES), p=list(SHARES.values())), SETS[rng.integers(2)]
        if sort == "drama":
            return replace(self.drama[models], cast=self._drama_cast(models, rng))
        pool = [c for c in self.cases if c.models == models and is_composed(c) == (sort != "real")]
        pool = pool or [c for c in self.cases if c.models == models]
        if sort in ("strangers", "mixed"):
            is_video = sort == "mixed" or rng.random() < 0.65
            pool = [case for case in pool if case.evidence.source.has_picture == is_video]
        # Every kind of talk counts alike, however many recordings it has.
        kinds = Counter(case.kind for case in pool)
        case = pool[rng.choice(len(pool), p=[1 / kinds[c.kind] / len(kinds) for c in pool])]
        if sort in ("composed", "real"):
            return case
        return self.among_strangers(case, rng.choice([1, 6, 6, 50, 500]), sort == "mixed", rng)

    def among_strangers(self, case: Case, size: int, mixed: bool, rng) -> Case:
        everyone = self.casts["strangers", case.models]
        table = everyone.faces if case.evidence.source.has_picture else everyone.voices
        others = sorted({*table.name.tolist()} - {*case.names})
        names = [*rng.permutation(others)[:size], *case.names[::2] * mixed]
        return replace(case, cast=only(everyone, names))

    def _drama_cast(self, models: str, rng) -> Cast:
        photos, voices = (self.casts[name, models] for name in ("photos", "voices"))
        members = sorted(photos.names)
        choices = [
            Cast(),
            photos,
            photos,
            one_photo_each(photos, rng),
            one_photo_each(photos, rng),
            only(photos, rng.permutation(members)[: rng.integers(1, len(members))]),
            voices,
            Cast(photos.faces, voices.voices),
            Cast(Samples.join([photos.faces, self.casts["strangers", models].faces[:50]])),
        ]
        return choices[rng.integers(len(choices))]


def is_composed(case: Case) -> bool:
    return case.kind in COMPOSED and case.name.count("-") == 2


def try_both_ways(vector: np.ndarray, seed: int) -> tuple[np.ndarray, list[float]]:
    """A random change, and the loss on a random case with it and with its opposite."""
    numbers, corpus = _shared
    rng = np.random.default_rng(seed)
    case, change = corpus.draw(rng), rng.normal(size=len(vector))
    return change, [
        loss(errors(case, numbers.decide(vector + way * change, case))) for way in (1, -1)
    ]


def fit(pool, size: int, steps: int, rng) -> np.ndarray:
    """The mean of the second half's vectors, which is steadier than the last."""
    vector, velocity, visited = np.zeros(size), np.zeros(size), [np.zeros(size)]
    for step in range(steps):
        tried = pool.map(partial(try_both_ways, vector), rng.integers(2**60, size=CASES_A_STEP), 1)
        changes, losses = map(np.array, zip(*tried, strict=True))
        gains = np.diff(losses).ravel()
        # A square root keeps one case that flips whole from deciding the step.
        gains = np.sign(gains) * np.sqrt(np.abs(gains))
        velocity = MOMENTUM * velocity + (1 - MOMENTUM) * gains @ changes / np.linalg.norm(
            gains
        ).clip(1e-9)
        visited.append(vector := (1 - DECAY) * vector + STEP_SIZE * velocity)
        if step % 20 == 0:
            print(f"step {step}: loss {np.mean(losses):.3f}", flush=True)
    return np.mean(visited[steps // 2 :], axis=0)


def false_name_share(numbers: Numbers, vector, cases: list[Case]) -> float:
    return np.mean([errors(case, numbers.decide(vector, case))["false names"] for case in cases])


def raise_margins(numbers: Numbers, corpus: Corpus, vector: np.ndarray, rng) -> None:
    """False names are too rare for the search to feel, so they set the margins afterwards."""
    for models, kind in product(SETS, KINDS):
        # A voice-over shows someone whom its truth does not list, and who may be in the cast.
        own = [
            case
            for case in corpus.cases
            if case.models == models
            and case.kind != "voiceover"
            and case.evidence.source.has_picture == (kind == "face")
        ]
        sizes = (1, 6, 50, 500) * -(-TRIAL_CASES // len(own))
        trials = [corpus.among_strangers(case, n, False, rng) for case in own for n in sizes]
        while false_name_share(numbers, vector, trials) > MAX_FALSE_NAMES:
            numbers.calibration(own[0], kind)["name_margin"] += 0.5


def parse(line=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("footage", type=Path, nargs="+")
    for name in ("--drama", "--photos", "--voices"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--strangers", type=Path, nargs="+", required=True)
    parser.add_argument("--models", type=Path)
    parser.add_argument("--work", type=Path, default=Path("perceived"), help="keeps the evidence")
    parser.add_argument(
        "--start", type=Path, help="an earlier OUT; by default, the shipped numbers"
    )
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--leave-out", metavar="FOLD/FOLDS", help="0/1 leaves out all real talk")
    return parser.parse_args(line)


def main(arguments, corpus: Corpus) -> None:
    files = shipped_parameters.SHIPPED, shipped_calibrations.SHIPPED
    numbers = Numbers(*(arguments.start / f.name if arguments.start else f for f in files))
    if arguments.leave_out:
        corpus.leave_out(*map(int, arguments.leave_out.split("/")))
    rng = np.random.default_rng(arguments.seed)
    with Pool(initializer=_shared.extend, initargs=[(numbers, corpus)]) as pool:
        vector = fit(pool, len(numbers), arguments.steps, rng)
    raise_margins(numbers, corpus, vector, rng)
    arguments.out.mkdir(parents=True, exist_ok=True)
    for file, document in zip(files, numbers.documents(vector.tolist()), strict=True):
        (arguments.out / file.name).write_text(json.dumps(document, indent=2) + "\n")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main(arguments := parse(), Corpus(arguments))
