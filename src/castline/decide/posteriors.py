"""Who has each segment of speech and each face, how sure that is, and what each cue said."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, softmax

from castline.columns import Array
from castline.decide.build import Layout
from castline.decide.clustering import node_odds
from castline.decide.graph import places
from castline.decide.merging import name_prior
from castline.evidence import TICKS_PER_SECOND, Directions, Segments
from castline.scoring.profiles import membership
from castline.spatial.bearings import bearing_cue

# An overlap is likely to involve whoever speaks within this many ticks of it.
NEIGHBOUR_TICKS = 50
# Someone heard for less than this has no direction of their own: it would only vouch for itself.
MIN_SECONDS = 5.0


@dataclass(frozen=True, eq=False)
class Posteriors:
    """The columns are candidates: people who speak or have a name. The rows are segments."""

    candidates: Array
    cues: dict[str, Array]
    odds: Array
    speakers: Array
    """True for the one or two candidates who have each segment."""
    track_chances: Array
    """Tracks x candidates."""
    name_chances: Array
    """For each candidate, the chance that their name is right; NaN if they have none."""

    temperature: float

    @cached_property
    def chances(self) -> Array:
        """The chance that each candidate speaks in each segment."""
        chances = _with_stranger(self.odds / self.temperature)
        # The fewer segments an unnamed speaker has, the more they are that very stranger.
        newness = np.isnan(self.name_chances) / self.speakers.sum(axis=0).clip(1)
        chances += self.speakers * newness * (1 - chances.sum(axis=1, keepdims=True))
        # Two speakers in an overlap are not rivals.
        shared = self.speakers * (self.speakers.sum(axis=1, keepdims=True) > 1)
        others = (shared * chances).sum(axis=1, keepdims=True) - chances
        return np.where(shared, chances / (1 - others).clip(1e-6), chances).clip(0, 1)


def find_posteriors(layout: Layout, labels: Array, segments: Segments) -> Posteriors:
    people, parameters = layout.graph.nodes.pooled(membership(labels)), layout.graph.parameters
    rows = np.arange(len(segments))
    is_pinned = layout.pinned[rows] != rows
    single = (segments.voices == 1) | is_pinned | (segments.voices > 1).all()
    speaks = np.bincount(labels[rows][single], minlength=len(people))
    candidates = np.flatnonzero((speaks > 0) | (people.names > 0))
    place = places(candidates, labels)
    members = membership(place, len(candidates))
    cues = node_odds(layout.graph, place, people[candidates])
    cues |= {cue: (links @ members).toarray() for cue, links in layout.cues.items()}
    every = np.sum(list(cues.values()), axis=0)

    names = np.arange(layout.tracks.stop, len(labels))
    name_chances = np.full(len(candidates), np.nan)
    name_odds = every[names, place[names]] - cues["scene"][names, place[names]]
    margins = layout.graph.scorer.name_margin(
        layout.graph.nodes[names], people[labels[names]], people.sought
    )
    name_odds -= margins.diagonal()
    is_users = np.isin(names, layout.pinned[: layout.tracks.stop])
    name_chances[place[names]] = np.where(
        is_users, 1, expit(name_odds + name_prior(people, parameters))
    )

    odds, speakers = every[rows], np.zeros((len(rows), len(candidates)), bool)
    speakers[rows[single], place[rows][single]] = True
    if len(overlaps := rows[~single]):
        odds[overlaps] += parameters.neighbour_weight * _neighbours(
            segments, speakers, rows[single], overlaps
        )
        heard = np.where(speakers.any(axis=0), odds[overlaps], -np.inf)
        two = np.argsort(-heard, axis=1)[:, :2]
        speakers[overlaps[:, None], two] = np.take_along_axis(heard, two, 1) > 0
        speakers[overlaps, two[:, 0]] = True
    cues = {cue: said[rows] for cue, said in cues.items() if said[rows].any()}
    track_chances = _with_stranger(every[layout.tracks] / parameters.temperature)
    return Posteriors(
        candidates, cues, odds, speakers, track_chances, name_chances, parameters.temperature
    )


def _with_stranger(odds: Array) -> Array:
    """Chances that leave room for someone who is none of the candidates."""
    return np.asarray(softmax(np.pad(odds, ((0, 0), (0, 1))), axis=1)[:, :-1])


def _neighbours(segments: Segments, speakers: Array, single: Array, overlaps: Array) -> Array:
    """For each overlap, the people who speak alone just before and just after it."""
    near = np.zeros((len(overlaps), speakers.shape[1]), bool)
    for side in (-1, 0):
        other = single.take(np.searchsorted(single, overlaps) + side, mode="clip")
        gap = np.maximum(
            segments.start[other] - segments.end[overlaps],
            segments.start[overlaps] - segments.end[other],
        )
        near |= speakers[other] & (gap < NEIGHBOUR_TICKS)[:, None]
    return near


def with_directions(
    posteriors: Posteriors, layout: Layout, segments: Segments, directions: Directions
) -> Posteriors:
    """The other cues teach which direction is which person; the direction then has its say."""
    if not len(segments):
        return posteriors
    starts, ends = segments.start / TICKS_PER_SECOND, segments.end / TICKS_PER_SECOND
    has_place = (ends - starts) @ posteriors.speakers >= MIN_SECONDS
    cue = bearing_cue(directions, starts, ends, posteriors.chances * has_place) * has_place
    odds, speakers, rows = (
        posteriors.odds + cue,
        posteriors.speakers.copy(),
        np.arange(len(segments)),
    )
    best = odds.argmax(axis=1)
    moves = (segments.voices == 1) & (layout.pinned[rows] == rows) & (odds[rows, best] > 0)
    speakers[moves] = False
    speakers[moves, best[moves]] = True
    return replace(
        posteriors, cues=posteriors.cues | {"direction": cue}, odds=odds, speakers=speakers
    )
