"""Joining the spans of picture and of sound into one body of evidence."""

from dataclasses import replace

import numpy as np

from castline.columns import Array
from castline.evidence import (
    TICKS_PER_SECOND,
    Activity,
    Evidence,
    Observations,
    Segments,
    Source,
    Tracks,
)
from castline.models.choose import Choices
from castline.perceive.overlays import join_overlays
from castline.perceive.picture import VideoEvidence, nothing_seen
from castline.perceive.sound import AudioEvidence, no_activity
from castline.perceive.sync import (
    best_offset,
    clearness,
    shift_ratios,
    shift_votes,
    sync_odds,
    track_votes,
)
from castline.perceive.voices import no_segments

# A file that ends this much sooner than it says was cut short.
MISSING_SECONDS = 2.0
DAMAGE_GAP_SECONDS, MAX_DAMAGE_SHOWN = 5.0, 5
# Clean speech has at most 3% of its ticks flat enough to pass for clipped.
MAX_CLIPPED = 0.12
CLIPPED = (
    "The sound is clipped: it was recorded too loud, which makes voices alike. People may be "
    "confused where no face shows who speaks."
)
SIDEWAYS = (
    "The picture lies on its side or upside down, in whole or in part. Its faces were turned "
    "upright to be read; their boxes are in the picture as a player shows it."
)


def join_spans(
    source: Source,
    choices: Choices,
    seen: list[VideoEvidence],
    audio: list[AudioEvidence],
    damage: list[float],
) -> Evidence:
    activity = Activity.join([no_activity(), *(span.activity for span in audio)])
    faces, offset = [span for span in seen if len(span.tracks)], 0.0
    if faces and len(activity):
        sound = np.concatenate([span.lips for span in audio if len(span.lips)])
        faces, offset = _with_sync(faces, sound, activity.speech)
    tracks, observations = _join_faces(faces)
    frame_times = np.sort(np.concatenate([np.empty(0), *(span.frame_times for span in seen)]))
    length = max(len(activity) / TICKS_PER_SECOND, float(frame_times.max(initial=0)))
    levels = [span.channel_levels for span in audio if span.channel_levels.size]
    notes = _damage_notes(damage)
    if any(span.sideways for span in seen):
        notes += (SIDEWAYS,)
    if sum(span.clipped_ticks for span in audio) > MAX_CLIPPED * activity.speech.sum():
        notes += (CLIPPED,)
    if source.duration - length > MISSING_SECONDS:
        notes += (f"The file stops at {length:.1f} s of {source.duration:.1f} s: it is cut short.",)
    return Evidence(
        source=replace(source, duration=max(source.duration, length)),
        models={role: choice.name for role, choice in choices.items()},
        weights={role: choice.sha256 for role, choice in choices.items()},
        frame_times=frame_times,
        cuts=np.concatenate([np.empty(0, np.int32), *(span.cuts for span in seen)]),
        observations=observations,
        tracks=tracks,
        activity=activity,
        segments=Segments.join([no_segments(), *(span.segments for span in audio)]),
        sound_offset=offset / TICKS_PER_SECOND,
        face_scatter=np.sum([span.scatter for span in faces] or [np.empty((0, 0))], axis=0),
        notes=notes,
        overlays=join_overlays([span.overlays for span in seen]),
        channel_levels=np.concatenate(levels) if levels else np.empty((0, 0), np.float16),
    )


def _with_sync(
    spans: list[VideoEvidence], sound: Array, speech: Array
) -> tuple[list[VideoEvidence], float]:
    """The ratios are worked out twice, as keeping them for every span would take much memory."""

    def weigh(span: VideoEvidence) -> tuple[Array, Array]:
        clear = clearness(span.observations.tick, np.sort(span.frame_times))
        ratios = shift_ratios(span.observations, span.lips, sound, clear)
        return ratios, shift_votes(span.observations, ratios, speech)

    offset = best_offset(
        np.vstack([track_votes(span.observations, weigh(span)[1]) for span in spans])
    )
    synced = []
    for span in spans:
        sync = sync_odds(span.observations, *weigh(span), offset)
        sync[span.observations.tick >= len(sound)] = np.nan
        synced.append(replace(span, observations=replace(span.observations, sync=sync)))
    return synced, offset


def _join_faces(spans: list[VideoEvidence]) -> tuple[Tracks, Observations]:
    if not spans:
        return nothing_seen()[:2]
    firsts = np.cumsum([0, *(len(span.tracks) for span in spans)]).tolist()
    observations = [
        replace(span.observations, track=span.observations.track + first)
        for span, first in zip(spans, firsts, strict=False)
    ]
    return Tracks.join([span.tracks for span in spans]), Observations.join(observations)


def _damage_notes(damage: list[float]) -> tuple[str, ...]:
    if not damage:
        return ()
    times = np.sort(damage)
    spans = np.split(times, np.flatnonzero(np.diff(times) > DAMAGE_GAP_SECONDS) + 1)
    shown = ", ".join(f"{span[0]:.1f} to {span[-1]:.1f} s" for span in spans[:MAX_DAMAGE_SHOWN])
    more = ", and later" if len(spans) > MAX_DAMAGE_SHOWN else ""
    return (f"The file is damaged, or has a gap, at {shown}{more}. Those parts were passed over.",)
