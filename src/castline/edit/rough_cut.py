"""The edit of one video that is handed to an editor."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np

from castline.edit.follow.plan import follow
from castline.edit.options import RenderOptions
from castline.edit.scenes import exact_cut, on_frame
from castline.edit.switching import LEAD_TICKS, backchannels
from castline.edit.timeline import Footage, Marker, Shot, Span, Timeline
from castline.evidence import TICKS_PER_SECOND
from castline.export.remarks import remarks
from castline.result import Result

# A cut at a change of speaker is left out where the picture cuts within this time.
NEAR_CUT_SECONDS = 1.0
# A marker holds whole sentences for the first of these lengths, and never more than the second.
MARKER_SECONDS = (15.0, 40.0)


def rough_cut(result: Result, shape: str | None = None, sound_track: int | None = None) -> Timeline:
    """A video reframed to a shape, or else cut at its scenes and at each change of speaker."""
    footage = Footage(result.source, sound_track)
    size, end = RenderOptions(shape).size(footage.size), result.source.duration
    if len(result.frame_times):  # An editor refuses a clip that runs past its picture.
        end = min(end, float(result.frame_times[-1] + 1 / footage.rate))
    if shape and result.source.has_picture:
        shots = follow(result, footage, size, 0, end)
    else:
        spans = [Span(footage, *edges) for edges in pairwise(_cuts(result, end))]
        shots = tuple(
            Shot.whole(s, size, name)
            for s, name in zip(spans, _speakers(result, spans), strict=True)
        )
    said = remarks(result, *MARKER_SECONDS)
    markers = [Marker(r.start, r.end, r.person.name, r.text) for r in said if r.person]
    markers = markers or [Marker(turn.start, turn.end, turn.person.name) for turn in result.turns]
    sound = (Span(footage, 0, end),) * result.source.has_sound
    return Timeline(size, footage.rate, shots, sound, tuple(markers))


def _cuts(result: Result, end: float) -> list[float]:
    scenes = (exact_cut(result, cut) for cut in result.cuts.tolist())
    cuts = sorted({0.0, end, *(cut for cut in scenes if cut < end)})
    turns = [
        t for t, short in zip(result.turns, backchannels(result.turns), strict=True) if not short
    ]
    for before, turn in pairwise(turns):
        time = max(turn.start - LEAD_TICKS / TICKS_PER_SECOND, min(before.end, turn.start))
        n = bisect_left(cuts, time := on_frame(result, time))
        is_clear = 0 < n < len(cuts) and min(time - cuts[n - 1], cuts[n] - time) >= NEAR_CUT_SECONDS
        if turn.person != before.person and is_clear:
            cuts.insert(n, time)
    return cuts


def _speakers(result: Result, spans: list[Span]) -> list[str]:
    """Who has the longest turn in each span."""
    starts, ends = np.reshape([(turn.start, turn.end) for turn in result.turns], (-1, 2)).T
    shared = (np.minimum(ends, span.end) - np.maximum(starts, span.start) for span in spans)
    return [result.turns[row.argmax()].person.name if (row > 0).any() else "" for row in shared]
