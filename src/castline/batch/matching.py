"""Which people of different videos are one person. A doubtful pair is left apart."""

from collections.abc import Iterator, Sequence

import numpy as np

from castline.columns import Array, unit
from castline.scoring.profiles import KINDS, Profiles
from castline.scoring.scorer import Scorer, Scores

# The numbers here were set on cuts of drama-dev and the talking heads, with both model sets.
# Strangers there reached log-odds of 7.8, and one person's long samples 14 to 18. The threshold
# starts above the first, and rises with the log of the head count to reach the second at 50,000.
THRESHOLD, CROWD_SLOPE = 7.3, 0.65
# A match must lead every other person of the same video by this much.
LEAD = 3.0
# Groups join by average linkage over this many members each, so a chain of weak links cannot.
MEMBERS_COMPARED = 8
# Approximate nearest neighbours: each person lies in a few cells of about CELL people, and is
# scored against the nearest few in each. So the work grows with the archive, not with its square.
NEAREST, CELL, CELLS_EACH = 8, 1000, 4
BLOCK = 2000


def link(videos: Sequence[Profiles], scorer: Scorer) -> Array:
    """A group's number for each person of each video in turn. All have the same models."""
    people = Profiles.stack(videos)
    video_of = np.repeat(np.arange(len(videos)), [len(video) for video in videos])
    near = [pairs for kind in KINDS for pairs in _near_pairs(*people.only(kind), video_of)]
    pairs = np.unique(np.concatenate([np.empty(0, int), *near]))
    first, second = np.divmod(pairs, max(len(video_of), 1))
    blocks = np.array_split(np.arange(len(pairs)), len(pairs) // BLOCK + 1)
    scores = np.concatenate(
        [_agreed(scorer.paired(people[first[rows]], people[second[rows]])) for rows in blocks]
    )
    threshold = THRESHOLD + CROWD_SLOPE * np.log(max(len(video_of), 1))
    threshold += scorer.face.name_margin  # A link carries a name, so a weak model must prove more.
    clear = np.flatnonzero((scores > threshold) & _leads(first, second, scores, video_of))

    group = np.arange(len(video_of))
    members = {person: [person] for person in range(len(video_of))}
    videos_of = {person: {video} for person, video in enumerate(video_of.tolist())}
    for pair in clear[np.argsort(-scores[clear], kind="stable")].tolist():
        kept, gone = int(group[first[pair]]), int(group[second[pair]])
        if len(members[kept]) < len(members[gone]):
            kept, gone = gone, kept
        if not videos_of[kept].isdisjoint(videos_of[gone]):
            continue
        ours, theirs = (people[np.array(members[n][:MEMBERS_COMPARED])] for n in (kept, gone))
        if _agreed(Scores(*(part.mean() for part in scorer.all_pairs(ours, theirs)))) > threshold:
            group[members[gone]] = kept
            members[kept] += members.pop(gone)
            videos_of[kept] |= videos_of.pop(gone)
    return group


def _agreed(scores: Scores) -> Array:
    """The fused score, or 0 where either the voice or the face speaks against the link."""
    return np.where(np.minimum(scores.voice, scores.face) < 0, 0, scores.fused)


def _near_pairs(sums: Array, weights: Array, video_of: Array) -> Iterator[Array]:
    """Close pairs from different videos, each encoded as `lower * len(video_of) + higher`."""
    embeddings = unit(sums)
    for cell in _cells(embeddings, np.flatnonzero(weights)):
        others, most = embeddings[cell].T, min(NEAREST, len(cell))
        for rows in np.array_split(cell, len(cell) // BLOCK + 1):
            cosine = embeddings[rows] @ others
            cosine[video_of[rows, None] == video_of[cell]] = -2
            first, second = rows.repeat(most), cell[_highest(cosine, most)].ravel()
            pairs = np.minimum(first, second) * len(video_of) + np.maximum(first, second)
            yield pairs[video_of[first] != video_of[second]]


def _cells(embeddings: Array, rows: Array) -> list[Array]:
    count = len(rows) * CELLS_EACH // CELL
    if count <= CELLS_EACH**2:
        return [rows] if len(rows) else []
    centred = embeddings[rows] - embeddings[rows].mean(axis=0)
    centroids = centred[np.random.default_rng(0).choice(len(rows), count, replace=False)].T
    blocks = np.array_split(centred, len(rows) // BLOCK + 1)
    cell = np.concatenate([_highest(block @ centroids, CELLS_EACH) for block in blocks]).ravel()
    order = cell.argsort(kind="stable")
    return np.split(rows[order // CELLS_EACH], np.flatnonzero(np.diff(cell[order])) + 1)


def _highest(values: Array, most: int) -> Array:
    return np.argpartition(values, -most, axis=1)[:, -most:]


def _leads(first: Array, second: Array, scores: Array, video_of: Array) -> Array:
    """Whether each of a pair is clearly the other's best match in their video."""
    asked = np.r_[first, second] * (video_of.max(initial=0) + 1) + video_of[np.r_[second, first]]
    both = np.r_[scores, scores]
    order = np.lexsort((-both, asked))
    asked, both = asked[order], both[order]
    best = np.diff(asked, prepend=-1) != 0
    rival = np.where(np.roll(best, -1), -np.inf, np.roll(both, -1))
    leads = np.empty(len(order), bool)
    leads[order] = best & (both - rival >= LEAD)
    return np.asarray(leads.reshape(2, -1).all(axis=0))
