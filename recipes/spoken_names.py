"""Fit the network that gives spoken names to speakers.

    python recipes/spoken_names.py OUT.npz EPISODES TABLES [--left-out FOLDER] [--cache FILE]

EPISODES holds podcast transcripts as `.md` files whose paragraphs open with `**Name:**`. TABLES
holds transcripts as `.csv` files with their `names.json`. Its podcasts are never fitted on, nor are
the same episodes in EPISODES. Its other recordings are fitted on; with --left-out, each is also
named by a network fitted without it, and those answers are written there for scoring.
"""

import argparse
import csv
import json
import pickle
import re
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from made_up_meetings import made_up_meeting
from torch.nn import functional

from castline.names.assign import assign
from castline.names.mentions import utterances
from castline.names.network import pair_odds, rival_features
from castline.names.spelling import folded, same_word
from castline.names.spoken import spoken_names
from castline.names.votes import gather_votes
from castline.result import Caption, Person

EPISODES, EXCERPTS, TABLE_EXCERPTS, TABLE_REPEATS = 900, 2, 24, 8
MEETINGS = 1500
MEMBERS, HIDDEN, EMBEDDING = 3, 48, 16
EPOCHS, BATCH, FOLDS = 10, 24, 2


def read_episode(path: Path):
    """Rows of speaker and text, and each speaker's true name."""
    rows, speaker = [], None
    for line in path.read_text("utf-8").replace("\\", "").splitlines():
        if opening := re.match(r"\*\*([^*]+):\*\*", line):
            speaker, line = opening[1], line[opening.end() :]
        if line.strip() and speaker not in (None, "Break"):
            rows.append((speaker, line))
    return rows, {speaker: speaker for speaker, _ in rows}


def read_table(path: Path):
    with path.open(encoding="utf-8") as file:
        return [(row["speaker"], row["text"]) for row in csv.DictReader(file)]


def captions(rows):
    return [Caption(0, 0, text, Person(speaker)) for speaker, text in rows]


def excerpt(rows, truth, rng):
    """A part of a recording, spoilt as real analyses are.

    The person who is addressed may never speak, turns go to the wrong speaker, an edit changes the
    order of scenes, and a transcriber may leave out the punctuation.
    """
    turns = [(each.speaker, each.text) for each in utterances(captions(rows))]
    length = int(np.exp(rng.uniform(np.log(3), np.log(60))))
    start = 0 if rng.random() < 0.5 else rng.integers(max(len(turns) - length, 1))
    turns, speakers = turns[start : start + length], list(truth)
    fault = rng.random()
    if fault < 0.15 and len(speakers) > 2:
        absent = speakers[rng.integers(len(speakers))]
        turns = [turn for turn in turns if turn[0] != absent]
    elif fault < 0.3:
        turns = [
            (speakers[rng.integers(len(speakers))] if rng.random() < 0.1 else s, t)
            for s, t in turns
        ]
    elif fault < 0.4:
        turns = [(s, re.sub(r"[,.?!]", "", t).lower()) for s, t in turns]
    elif fault < 0.7:
        # Most talk is in shorter turns than a podcast's.
        sentences = [(s, re.split(r"(?<=[a-z]{3}[.?!]) ", t.strip())) for s, t in turns]
        turns = [(s, " ".join(t if len(t) < 3 else [t[0], t[-1]])) for s, t in sentences]
    return turns


def with_namesakes(rows, truth, rng):
    """The recording with one speaker's first name given to another as well."""
    firsts = sorted({name.split()[0] for name in truth.values() if name and " " in name})
    if len(firsts) < 2:
        return rows, truth
    old, new = rng.choice(firsts, 2, replace=False).tolist()
    word = re.compile(rf"\b{re.escape(old)}\b")
    renamed = {speaker: name and word.sub(new, name) for speaker, name in truth.items()}
    return [(speaker, word.sub(new, text)) for speaker, text in rows], renamed


def is_right(name: str, truth: str) -> bool:
    """More forgiving than castline's own test, as the true names have their own misspellings."""
    shorter, longer = sorted((folded(name).split(), folded(truth).split()), key=len)
    return all(any(same_word(a, b) or a[:3] == b[:3] or b == a[0] for b in longer) for a in shorter)


def example(rows, truth):
    """The votes, whether each pair is right, and whether that is known."""
    votes = gather_votes(utterances(captions(rows)))
    if votes is None:
        return None
    right = np.array(
        [
            [bool(truth.get(s)) and is_right(n, truth[s]) for n in votes.names]
            for s in votes.speakers
        ]
    )
    speaker, name = votes.pairs.T
    known = (
        np.array([bool(truth.get(s)) for s in votes.speakers])[speaker] | right.any(axis=0)[name]
    )
    return votes, right[speaker, name], known


def examples(rows, truth, excerpts: int, repeats: int, rng):
    parts = [example(excerpt(rows, truth, rng), truth) for _ in range(excerpts)]
    parts += [example(*with_namesakes(rows, truth, rng)) for _ in range(repeats // 2)]
    return [each for each in [example(rows, truth)] * (repeats - repeats // 2) + parts if each]


def layers(name: str, inputs: int, outputs: int, hidden: int = HIDDEN):
    shapes = {
        "w1": (inputs, hidden),
        "b1": (1, hidden),
        "w2": (hidden, outputs),
        "b2": (1, outputs),
    }
    return {
        f"{name}.{part}": (
            torch.randn(MEMBERS, *shape) * (0.1 if "w" in part else 0.01)
        ).requires_grad_()
        for part, shape in shapes.items()
    }


def run(rows, weights, name):
    hidden = torch.relu(rows @ weights[f"{name}.w1"] + weights[f"{name}.b1"])
    return hidden @ weights[f"{name}.w2"] + weights[f"{name}.b2"]


def descend(weights, forward, items, epochs: int, rng):
    """`forward` takes a batch of items, whose last two fields are the labels and their mask."""
    steps = epochs * -(-len(items) // BATCH)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.015, total_steps=steps)
    for _ in range(epochs):
        order = rng.permutation(len(items))
        for at in range(0, len(items), BATCH):
            batch = [items[n] for n in order[at : at + BATCH]]
            right, known = (joined([item[n] for item in batch]).float() for n in (-2, -1))
            odds = forward(batch)[..., 0]
            loss = functional.binary_cross_entropy_with_logits(
                odds, right.expand_as(odds), known, reduction="sum"
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return {name: value.detach().numpy() for name, value in weights.items()}


def joined(arrays):
    return torch.from_numpy(np.concatenate(arrays))


def fit(items):
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    one = items[0][0]
    first = layers("vote", one.features.shape[1], EMBEDDING)
    first |= layers("pair", 2 * EMBEDDING + one.pair_features.shape[1], 1)

    def score_pairs(batch):
        votes = [item[0] for item in batch]
        starts = np.cumsum([0, *(len(v.pairs) for v in votes)])
        pair = joined([v.pair + start for v, start in zip(votes, starts, strict=False)])
        embedded = torch.relu(run(joined([v.features for v in votes]), first, "vote"))
        empty = torch.zeros(MEMBERS, starts[-1], EMBEDDING)
        total = empty.index_add(1, pair, embedded)
        most = empty.scatter_reduce(1, pair[None, :, None].expand_as(embedded), embedded, "amax")
        shared = joined([v.pair_features for v in votes]).expand(MEMBERS, -1, -1)
        return run(torch.cat([total.log1p(), most, shared], 2), first, "pair")

    weights = descend(first, score_pairs, items, EPOCHS, rng)
    rivals = [(rival_features(v, pair_odds(v, weights)), *labels) for v, *labels in items]
    second = layers("rivals", rivals[0][0].shape[1], 1, HIDDEN // 2)
    return weights | descend(
        second,
        lambda batch: run(joined([item[0] for item in batch]), second, "rivals"),
        rivals,
        EPOCHS,
        rng,
    )


def gather(episodes: Path, tables: Path, truths):
    """The episodes' examples, and each table's."""
    rng = np.random.default_rng(0)
    kept_out = {key.partition("-")[2] for key in truths}
    files = sorted(file for file in episodes.rglob("*.md") if file.stem not in kept_out)
    read = [read_episode(file) for file in rng.permutation(files)[:EPISODES]]
    general = [e for rows, truth in read if rows for e in examples(rows, truth, EXCERPTS, 1, rng)]
    people = sorted({name for _, truth in read for name in truth if len(name.split()) == 2})
    talk = [
        s
        for rows, _ in read[:50]
        for _, t in rows
        for s in re.findall(r"[A-Z][a-z ,']{15,90}[.?]", t)
    ]
    general += filter(None, (example(*made_up_meeting(people, talk, rng)) for _ in range(MEETINGS)))
    return general, {
        key: examples(read_table(tables / f"{key}.csv"), truth, TABLE_EXCERPTS, TABLE_REPEATS, rng)
        for key, truth in truths.items()
        if not key.startswith("podcast")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("out", "episodes", "tables", "--left-out", "--cache"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    torch.set_num_threads(1)
    truths = json.loads((given.tables / "names.json").read_text("utf-8"))
    if given.cache and given.cache.exists():
        general, own = pickle.loads(given.cache.read_bytes())
    else:
        general, own = gather(given.episodes, given.tables, truths)
        if given.cache:
            given.cache.write_bytes(pickle.dumps((general, own)))
    weights = fit(general + [each for key in own for each in own[key]])
    np.savez_compressed(given.out, **weights)
    if not given.left_out:
        return
    given.left_out.mkdir(exist_ok=True)
    fitted = dict.fromkeys(truths, weights)
    for fold in range(FOLDS):
        out = list(own)[fold::FOLDS]
        without = fit(general + [each for key in own if key not in out for each in own[key]])
        np.savez(given.left_out / f"fold-{fold}.npz", **without)
        fitted |= dict.fromkeys(out, without)
    for key, truth in truths.items():
        found = spoken_names(captions(read_table(given.tables / f"{key}.csv")), fitted[key])
        answer = [asdict(name) for name in assign(found, list(truth))]
        (given.left_out / f"{key}.json").write_text(json.dumps(answer), "utf-8")


if __name__ == "__main__":
    main()
