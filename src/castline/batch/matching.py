"""Which people of different videos are one person. A doubtful pair is left apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from castline.batch.profiles import Profiles
from castline.columns import Array, Columns
from castline.evidence import Calibration
from castline.scoring.calibration import log_ratio, reliability

# The numbers here were set on cuts of drama-dev and the talking heads, with both model sets.
# Strangers there reached log-odds of 7.8, and one person's long samples 14 to 18. The bar starts
# above the first, and rises with the log of the number of people to reach the second at 50,000.
BAR, CROWD_SLOPE = 7.3, 0.65
# Those who look alike tend to sound alike, so the weaker embedding counts for this much of its
# worth.
WEAKER_SHARE = 0.5
# An embedding that says less than this forbids the link, whatever the other says.
VETO = 0.0
# A match must lead every other person of the same video by this much.
LEAD = 3.0
# Each person is compared with the nearest few by each embedding, found among cells of about this
# many people. Everyone lies in a few cells, so that the work grows with the archive, not its
# square.
NEAREST, CELL, CELLS_EACH = 8, 1000, 4
BLOCK = 2000


@dataclass(frozen=True, eq=False)
class _Embeddings(Columns):
    """One kind of embedding. Every column adds up when people are grouped."""

    total: Array
    trust: Array
    count: Array

    def ratios(self, first: Array, second: Array, scale: Calibration) -> Array:
        """By the mean cosine between two groups, so that no chain of near misses joins them."""
        pairs = self.count[first] * self.count[second]
        pairs = np.where(pairs > 0, pairs, np.nan)
        cosine = np.einsum("nd,nd->n", self.total[first], self.total[second]) / pairs
        return log_ratio(cosine, self.trust[first] * self.trust[second] / pairs, scale)


def link(videos: Sequence[Profiles]) -> Array:
    """A group's number for each person of each video in turn. All have the same models."""
    sizes = [len(video.people) for video in videos]
    home = np.repeat(np.arange(len(videos)), sizes)
    scales = (videos[0].voice_scale, videos[0].face_scale)
    kinds = [_gathered(videos, kind, s) for kind, s in zip(("voice", "face"), scales, strict=True)]

    def odds(first: Array, second: Array) -> Array:
        voice, face = (k.ratios(first, second, s) for k, s in zip(kinds, scales, strict=True))
        both = np.maximum(voice, face) + WEAKER_SHARE * np.minimum(voice, face)
        alone = np.nan_to_num(np.fmax(voice, face))
        return np.where(np.fmin(voice, face) < VETO, 0, np.where(np.isnan(both), alone, both))

    near = [pairs for kind in kinds for pairs in _near_pairs(kind, home)]
    pairs = np.unique(np.concatenate([np.empty(0, int), *near]))
    first, second = np.divmod(pairs, max(len(home), 1))
    blocks = np.array_split(np.arange(len(pairs)), len(pairs) // BLOCK + 1)
    scores = np.concatenate([odds(first[block], second[block]) for block in blocks])
    bar = BAR + CROWD_SLOPE * np.log(max(len(home), 1))
    clear = np.flatnonzero((scores > bar) & _leads(first, second, scores, home))

    group = np.arange(len(home))
    members = {person: [person] for person in range(len(home))}
    homes = {person: {video} for person, video in enumerate(home.tolist())}
    for pair in clear[np.argsort(-scores[clear], kind="stable")].tolist():
        kept, gone = int(group[first[pair]]), int(group[second[pair]])
        if len(members[kept]) < len(members[gone]):
            kept, gone = gone, kept
        if homes[kept].isdisjoint(homes[gone]) and odds(np.r_[kept], np.r_[gone])[0] > bar:
            group[members[gone]] = kept
            members[kept] += members.pop(gone)
            homes[kept] |= homes.pop(gone)
            for column in (column for kind in kinds for column in vars(kind).values()):
                column[kept] += column[gone]
    return group


def _gathered(videos: Sequence[Profiles], kind: str, scale: Calibration) -> _Embeddings:
    # A video with no picture or no sound may not know how wide such an embedding is.
    tables = [getattr(video.people, kind) for video in videos]
    width = max(table.shape[1] for table in tables)
    embeddings = np.concatenate(
        [t if t.shape[1] == width else np.zeros((len(t), width), np.float32) for t in tables]
    )
    weights = np.concatenate(
        [getattr(video.people, f"{kind}_weight") * ~video.people.apart for video in videos]
    )
    return _Embeddings(embeddings, reliability(weights, scale), (weights > 0).astype(np.float32))


def _near_pairs(embeddings: _Embeddings, home: Array) -> Iterator[Array]:
    """Pairs from different videos, each as the lower row times the rows plus the higher."""
    for cell in _cells(embeddings.total, np.flatnonzero(embeddings.count)):
        others, most = embeddings.total[cell].T, min(NEAREST, len(cell))
        for rows in np.array_split(cell, len(cell) // BLOCK + 1):
            cosine = embeddings.total[rows] @ others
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
