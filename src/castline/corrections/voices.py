"""The voice in some spans of time."""

from collections.abc import Collection, Sequence

import numpy as np

from castline.columns import unit
from castline.corrections.entries import Span
from castline.evidence import Segments
from castline.scoring.profiles import Profiles, membership, segments_in

# A person's sample is the most typical of this many of their surest turns.
SAMPLE_CHOICES = 7


def voices_in(segments: Segments, groups: Sequence[Collection[Span]]) -> Profiles:
    """One profile for each group of spans."""
    rows, span = segments_in(segments, [span for group in groups for span in group])
    group = np.repeat(np.arange(len(groups)), [len(group) for group in groups])[span]
    return Profiles.of("voice", segments[rows]).pooled(membership(group, len(groups)))


def typical_span(segments: Segments, surest: Sequence[Span]) -> Span:
    """Another's long turn among a person's must not stand for them."""
    choices = surest[:SAMPLE_CHOICES]
    if len(choices) < 3:
        return choices[0]
    embeddings = unit(voices_in(segments, [[span] for span in choices]).voice)
    return choices[int((embeddings @ embeddings.sum(axis=0)).argmax())]
