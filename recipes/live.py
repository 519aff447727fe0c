"""Fit the live filter's weights on labelled recordings.

    python recipes/live.py STORE VIDEO=CAST... [--models DIR] [--out weights.json]

Beside each video lie its truth, as `.rttm` and `.faces.csv`; guests' labels begin with "guest".
Each is perceived once with each model set, and kept in STORE. The live decision is then replayed
with all of the cast, with half of it, with the other half and the other recordings' casts, and on
the sound alone. The weights maximise the
chance that the filter gives the true speaker at each step, which also calibrates it. The first
recording, and the whole cast, count double. The shipped weights come from drama-dev and four panels
of `benchmarks/panels.py`.
"""

import argparse
import json
import pickle
from collections import Counter
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch

from castline.cast.enrolment import read_cast
from castline.cast.folder import cast_files
from castline.cores import one_thread
from castline.evidence import TICKS_PER_SECOND, Cast, Samples
from castline.media.container import probe
from castline.models.choose import choose_models
from castline.models.detections import box_overlap
from castline.progress import silent
from castline.settings import Settings
from castline.stream import posterior
from castline.stream.decider import Decider
from castline.stream.numbering import VOICE
from castline.stream.run import live
from castline.stream.video import VideoUpdate
from castline.tables.rttm import read_rttm

CHUNK_STEPS, MAX_FACES = 120, 5
# A member's speech that goes to a number which holds their own evidence is this much right.
NUMBER_CREDIT = 0.25
PENALTY = 2.0


class Truth:
    def __init__(self, video: Path) -> None:
        (self.turns,) = read_rttm(video.with_suffix(".rttm")).values()
        self.faces = pd.read_csv(video.with_suffix(".faces.csv"), dtype={"person": str}).dropna(
            subset="person"
        )
        self.speaker = cache(self._speaker)
        self._tracks: dict[int, str] = {}
        self._tried: dict[int, int] = {}

    def _speaker(self, tick: float) -> str | None:
        time = tick / TICKS_PER_SECOND
        names = self.turns.name[(self.turns.start <= time) & (time < self.turns.end)]
        if len(names) != 1 or names[0] == "unscored":
            return None
        return "guest" if names[0].startswith("guest") else names[0]

    def face(self, number: int, observations) -> str | None:
        if number not in self._tracks and self._tried.get(number) != observations.tick[-1]:
            self._tried[number] = observations.tick[-1]
            near = self.faces[
                (self.faces.time - observations.tick[-1] / TICKS_PER_SECOND).abs() < 0.11
            ]
            fit = box_overlap(observations.box[-1:], near[["x1", "y1", "x2", "y2"]].to_numpy())
            if fit.max(initial=0) > 0.3:
                self._tracks[number] = near.person.iloc[fit.argmax()]
        return self._tracks.get(number)


def perceived(video: Path, settings: Settings, store: Path) -> list[tuple]:
    """The arguments of each step of a live run."""
    path = store / f"{video.stem}-{settings.model_set}.pickle"
    if not path.exists():
        steps = []
        with patch.object(Decider, "step", lambda _, *step: steps.append(step)):
            list(live(video, models=settings.models, model_set=settings.model_set))
        path.write_bytes(pickle.dumps(steps))
    return pickle.loads(path.read_bytes())


def variants(steps: list[tuple], cast: Cast, absent: Samples):
    yield steps, cast
    halves = [cast.faces[np.isin(cast.faces.name, sorted(cast.names)[n::2])] for n in (0, 1)]
    yield steps, Cast(halves[0])
    yield steps, Cast(Samples.join([halves[1], absent[~np.isin(absent.name, list(cast.names))]]))
    yield [(now, VideoUpdate([], [], set()), *rest) for now, _, *rest in steps], Cast()


def replay(steps: list[tuple], decider: Decider, truth: Truth, cast: Cast):
    """For each step of speech: its cues, its people, and how right each of them would be."""
    read, examples, identities = Decider.cues, [], {}

    def noted(_, stretch, people):
        votes: dict[object, Counter] = {}
        for (kind, key), known in decider.roster.holders.items():
            if kind == VOICE:
                name = truth.speaker(key + 5)
            elif key in decider.memory.tracks:
                name = truth.face(key, decider.memory.tracks[key].observations)
            votes.setdefault(known, Counter()).update([name] if name else [])
        identities.update({known: max(own, key=own.get) for known, own in votes.items() if own})
        speaker = truth.speaker(stretch.end - 2)
        credit = NUMBER_CREDIT if speaker in cast.names else 1.0
        right = [
            known.person.name == speaker
            if known.named
            else credit * (identities.get(known) == speaker)
            for known in people
        ]
        right = np.array([*right, credit * (not any(right))]) * (speaker is not None)
        examples.append((cues := read(decider, stretch, people), [*people, None], right))
        return cues

    with patch.object(Decider, "cues", noted), one_thread():
        states = [decider.step(*step) for step in steps]
    return examples, states


def batched(runs: list[list[tuple]]):
    """Chunks x steps of everything, padded with people and faces that cannot be chosen."""
    chunks = [run[n : n + CHUNK_STEPS] for run in runs for n in range(0, len(run), CHUNK_STEPS)]
    width = max(len(people) for run in runs for _, people, _ in run)
    shapes = {"identity": (MAX_FACES, width + 1), "speaks": (MAX_FACES,), "goes_on": ()}
    lead, groups = (len(chunks), CHUNK_STEPS), {}
    for field in fields(posterior.Cues):
        shape = shapes.get(field.name, (width + 1,))
        groups[field.name] = {"fixed": np.full((*lead, *shape), posterior.IMPOSSIBLE, np.float32)}
    # A face that is not there belongs to the spare last column.
    groups["identity"]["fixed"][..., -1] = 0
    right, carry = np.zeros((*lead, width + 1), np.float32), np.full((*lead, width + 1), width)
    for c, chunk in enumerate(chunks):
        for t, (cues, people, credit) in enumerate(chunk):
            before = chunk[t - 1][1] if t else []
            right[c, t, : len(people)] = credit
            carry[c, t, : len(people)] = [before.index(k) if k in before else width for k in people]
            for group, features in vars(cues).items():
                tables = groups[group]
                for name, x in ({"fixed": 0 * next(iter(features.values()))} | features).items():
                    x = np.asarray(x)[:MAX_FACES] if group in ("identity", "speaks") else x
                    if name not in tables:
                        tables[name] = np.zeros_like(tables["fixed"])
                    tables[name][(c, t, *map(slice, np.shape(x)))] = x
            groups["identity"]["fixed"][c, t, : len(cues.speaks["fixed"]), -1] = (
                posterior.IMPOSSIBLE
            )
    tensors = {g: {n: torch.tensor(x) for n, x in tables.items()} for g, tables in groups.items()}
    return posterior.Cues(**tensors), torch.tensor(carry), torch.tensor(right)


def filtered(cues, carry, weights):
    step = posterior.likelihoods(cues, weights, torch)
    chances = [torch.zeros(carry[:, 0].shape)]
    columns = (carry, step.speaker, step.takes_turn, step.goes_on[..., None])
    for source, *now in zip(*(column.unbind(1) for column in columns), strict=True):
        before = chances[-1].gather(1, source) * (source < carry.shape[2] - 1)
        chances.append(posterior.forward(before, *now))
    return torch.stack(chances[1:], 1)


def fit(runs: list[list[tuple]], importance: list[float], rounds: int = 40) -> dict[str, float]:
    cues, carry, right = batched(runs)
    worth = [w for run, w in zip(runs, importance, strict=True) for _ in run[::CHUNK_STEPS]]
    labelled = right.any(-1) * torch.tensor(worth)[:, None]
    names = [name for group in vars(cues).values() for name in group if name != "fixed"]
    values = torch.tensor([posterior.shipped_weights().get(n, 0.0) for n in names])
    optimiser = torch.optim.LBFGS(
        [values.requires_grad_()], max_iter=rounds, line_search_fn="strong_wolfe"
    )

    def loss():
        optimiser.zero_grad()
        chances = filtered(cues, carry, dict(zip(names, values, strict=True)))
        wrong = -(labelled * ((chances * right).sum(-1) + 1e-4).log()).sum()
        total = (wrong + PENALTY * values.square().sum()) / labelled.sum()
        total.backward()
        return total

    optimiser.step(loss)
    print(f"Log loss a step: {loss().item():.4f}")
    return {name: round(value, 3) for name, value in zip(names, values.tolist(), strict=True)}


def main(store: Path, recordings: list[str], models: Path | None, out: Path) -> None:
    store.mkdir(parents=True, exist_ok=True)
    runs, importance = [], []
    videos, folders = zip(*(map(Path, each.split("=")) for each in recordings), strict=True)
    for settings in (Settings(model_set="light"), Settings(models=models, model_set="preferred")):
        choices = choose_models(settings)
        casts = [read_cast(cast_files([folder]), choices, silent) for folder in folders]
        photos = Samples.join([cast.faces for cast in casts])
        for video, whole in zip(videos, casts, strict=True):
            for steps, cast in variants(perceived(video, settings, store), whole, photos):
                decider = Decider(choices, cast, settings, 60)
                decider.memory.source = replace(probe(video), duration=0.0)
                runs.append(replay(steps, decider, Truth(video), cast)[0])
                importance.append(
                    (1 if video == videos[0] else 0.5) * (1 if cast is whole else 0.5)
                )
    out.write_text(json.dumps(fit(runs, importance), indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("recordings", nargs="+")
    parser.add_argument("--models", type=Path)
    parser.add_argument("--out", type=Path, default=posterior.SHIPPED)
    main(**vars(parser.parse_args()))
