"""The voice in some spans of time."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from castline.columns import Array, unit
from castline.corrections.entries import Span
from castline.evidence import Segments
from castline.scoring.profiles import Profiles, membership, segments_in
from castline.scoring.scorer import Scorer

# A person's sample is the most typical of this many of their surest turns.
SAMPLE_CHOICES = 7
# Two voices that the user has parted need only this share of the usual separation.
USERS_SEPARATION = 0.7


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


def second_voice(turns: Profiles, taken: Profiles, scorer: Scorer) -> Array:
    """True for the turns that side with the speech taken, if the sides are two voices."""
    nobody = np.zeros(len(turns), bool)
    if not turns.voice_weight.any() or not taken.voice_weight.any():
        return nobody
    mean = turns.voice.sum(axis=0) / turns.voice_weight.sum()
    towards = taken.voice[0] / taken.voice_weight[0] - mean
    side = (turns.voice - turns.voice_weight[:, None] * mean) @ towards > 0
    return side if are_apart(turns.pooled(membership(side.astype(int), 2)), scorer) else nobody


def are_apart(pair: Profiles, scorer: Scorer) -> bool:
    voice = replace(scorer.voice, separation=USERS_SEPARATION * scorer.voice.separation)
    return bool(replace(scorer, voice=voice).separation(pair).any())
