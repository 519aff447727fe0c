"""Which people of different videos are one person. A doubtful pair is left apart."""

from collections.abc import Iterator, Sequence

import numpy as np

from castline.columns import Array, unit
from castline.scoring.profiles import KINDS, Profiles
from castline.scoring.scorer import Scorer, Scores

# The numbers here were set on cuts of drama-dev and the talking heads, with both model sets.
# Strangers there reached log-odds of 7.8, and one person's long samples 14 to 18. The bar starts
# above the first, and rises with the log of the number of people to reach the second at 50,000.
BAR, CROWD_SLOPE = 7.3, 0.65
# A match must lead every other person of the same video by this much.
LEAD = 3.0
# Two groups join by the mean score among this many of each, so no chain of near misses joins them.
MEMBERS_COMPARED = 8
# Each person is compared with the nearest few by each embedding, found among cells of about this
# many people. Everyone lies in a few cells, so the work grows with the archive, not its square.
NEAREST, CELL, CELLS_EACH = 8, 1000, 4
BLOCK = 2000


def link(videos: Sequence[Profiles], scorer: Scorer) -> Array:
    """A group's number for each person of each video in turn. All have the same models."""
    people = Profiles.stack(videos)
    home = np.repeat(np.arange(len(videos)), [len(video) for video in videos])
    near = [pairs for kind in KINDS for pairs in _near_pairs(*people.only(kind), home)]
    pairs = np.unique(np.concatenate([np.empty(0, int), *near]))
    first, second = np.divmod(pairs, max(len(home), 1))
    blocks = np.array_split(np.arange(len(pairs)), len(pairs) // BLOCK + 1)
    scores = np.concatenate(
        [_agreed(scorer.paired(people[first[rows]], people[second[rows]])) for rows in blocks]
    )
    bar = BAR + CROWD_SLOPE * np.log(max(len(home), 1))
    clear = np.flatnonzero((scores > bar) & _leads(first, second, scores, home))

    group = np.arange(len(home))
    members = {person: [person] for person in range(len(home))}
    homes = {person: {video} for person, video in enumerate(home.tolist())}
    for pair in clear[np.argsort(-scores[clear], kind="stable")].tolist():
        kept, gone = int(group[first[pair]]), int(group[second[pair]])
        if len(members[kept]) < len(members[gone]):
            kept, gone = gone, kept
        if not homes[kept].isdisjoint(homes[gone]):
            continue
        ours, theirs = (people[np.array(members[n][:MEMBERS_COMPARED])] for n in (kept, gone))
        if _agreed(Scores(*(part.mean() for part in scorer.all_pairs(ours, theirs)))) > bar:
            group[members[gone]] = kept
            members[kept] += members.pop(gone)
            homes[kept] |= homes.pop(gone)
    return group


def _agreed(scores: Scores) -> Array:
    """The fused score, or 0 where either the voice or the face speaks against the link."""
    return np.where(np.minimum(scores.voice, scores.face) < 0, 0, scores.fused)


def _near_pairs(sums: Array, weights: Array, home: Array) -> Iterator[Array]:
    """Pairs from different videos, each as the lower row times the rows plus the higher."""
    embeddings = unit(sums)
    for cell in _cells(embeddings, np.flatnonzero(weights)):
        others, most = embeddings[cell].T, min(NEAREST, len(cell))
        for rows in np.array_split(cell, len(cell) // BLOCK + 1):
            cosine = embeddings[rows] @ others
            cosine[home[rows, None] == home[cell]] = -2
            first, second = rows.repeat(most), cell[_highest(cosine, most)].ravel()
            pairs = np.minimum(first, second) * len(home) + np.maximum(first, second)
            yield pairs[home[first] != home[second]]


def _cells(embeddings: Array, rows: Array) -> list[Array]:
    count = len(rows) * CELLS_EACH // CELL
    if count <= CELLS_EACH**2:
        return [rows] if len(rows) else []
    centred = embeddings[rows] - embeddings[rows].mean(axis=0)
    middles = centred[np.random.default_rng(0).choice(len(rows), count, replace=False)].T
    blocks = np.array_split(centred, len(rows) // BLOCK + 1)
    cell = np.concatenate([_highest(block @ middles, CELLS_EACH) for block in blocks]).ravel()
    order = cell.argsort(kind="stable")
    return np.split(rows[order // CELLS_EACH], np.flatnonzero(np.diff(cell[order])) + 1)


def _highest(values: Array, most: int) -> Array:
    return np.argpartition(values, -most, axis=1)[:, -most:]


def _leads(first: Array, second: Array, scores: Array, home: Array) -> Array:
    """Whether each of a pair is clearly the other's best match in their video."""
    asked = np.r_[first, second] * (home.max(initial=0) + 1) + home[np.r_[second, first]]
    both = np.r_[scores, scores]
    order = np.lexsort((-both, asked))
    asked, both = asked[order], both[order]
    best = np.diff(asked, prepend=-1) != 0
    rival = np.where(np.roll(best, -1), -np.inf, np.roll(both, -1))
    leads = np.empty(len(order), bool)
    leads[order] = best & (both - rival >= LEAD)
    return np.asarray(leads.reshape(2, -1).all(axis=0))
