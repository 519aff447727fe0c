"""Moments from any number of videos, cut into one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from castline.analysis import load
from castline.edit.timeline import Footage, Shot, Span, Timeline, even
from castline.edit.write.encode import check_ending, write_video
from castline.errors import InputError
from castline.progress import Progress, silent
from castline.search.query import Moment
from castline.store.outputs import output

# Kept before and after each moment, so that no word is clipped.
HANDLE_SECONDS = 0.2


def cut_reel(moments: Sequence[Moment], file: str | Path, progress: Progress = silent) -> Path:
    """Write the moments one after another, at the size and rate of the first one's video.

    Args:
        moments: What `find` returned, or some of it.
        file: The video to write.
        progress: Called with a step's name, the work done and the whole.
    """
    if not moments:
        raise InputError("There are no moments to cut into a reel. Widen the search.")
    check_ending(path := Path(file))
    clips = _clips(moments, path)
    first = next((clip for clip in clips if clip.footage.source.has_picture), clips[0]).footage
    size, spans, frames = (even(first.size[0]), even(first.size[1])), [], 0
    for clip in clips:
        start = float(frames / first.rate)
        frames += max(round((clip.end - clip.start) * first.rate), 1)
        spans.append(Span(clip.footage, start, float(frames / first.rate), clip.start - start))
    shots = tuple(Shot.whole(span, size) for span in spans)
    sound = tuple(span for span in spans if span.footage.source.has_sound)
    with output(path) as scratch:
        write_video(
            Timeline(size, first.rate, shots, sound), scratch, None, progress, "Cutting the reel"
        )
    return path


def _clips(moments: Sequence[Moment], file: Path) -> list[Span]:
    """Each on its own file's clock. Moments that touch are one clip."""
    videos = {}
    for folder in dict.fromkeys(moment.analysis for moment in moments):
        analysis = load(folder)
        analysis.writable(file)
        source = replace(analysis.result.source, path=str(analysis.video()))
        videos[folder] = Footage(source, analysis.inputs.settings.sound_track)
    clips: list[Span] = []
    for moment in moments:
        footage = videos[moment.analysis]
        start = max(moment.start - HANDLE_SECONDS, 0)
        end = min(moment.end + HANDLE_SECONDS, footage.source.duration or math.inf)
        if clips and clips[-1].footage == footage and clips[-1].start <= start <= clips[-1].end:
            clips[-1] = replace(clips[-1], end=max(clips[-1].end, end))
        else:
            clips.append(Span(footage, start, max(start, end)))
    return clips
