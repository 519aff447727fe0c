"""Judging the segments again, with the direction that their sound came from."""

from dataclasses import replace

import numpy as np

from castline.decide.build import Layout
from castline.decide.posteriors import Posteriors
from castline.evidence import TICKS_PER_SECOND, Directions, Segments
from castline.spatial.bearings import bearing_cue

# Someone heard for less than this has no direction of their own: it would only vouch for itself.
MIN_SECONDS = 5.0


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
