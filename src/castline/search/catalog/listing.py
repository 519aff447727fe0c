"""What the catalogue holds of one video."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from castline.analysis import Analysis, load
from castline.errors import InputError, explain
from castline.evidence import TICKS_PER_SECOND
from castline.export.views import Span
from castline.progress import Progress
from castline.result import Caption, Result
from castline.search.catalog.bystanders import with_bystanders
from castline.search.entries import sentences

log = logging.getLogger("castline")

# A face that is lost for no longer than this has stayed on screen.
MAX_GAP_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class Listing:
    analysis: Analysis
    result: Result
    """The analysis's, with the people who are only seen."""
    video: Path
    """Where the video is, or else where it was."""
    title: str
    """That path from the archive's folder, or the file's name if it lies outside."""
    said: list[Caption]
    seen: list[list[Span]]
    """When each of the result's people is on screen."""


def listings(
    folder: Path,
    analyses: list[Path],
    progress: Progress,
    opened: Callable[[Path], Analysis] = load,
) -> Iterator[Listing]:
    """One at a time, so that memory does not grow with the archive."""
    for done, path in enumerate(analyses):
        progress("Cataloguing", done, len(analyses))
        try:
            analysis = opened(path)
        except (InputError, OSError) as error:
            log.warning("Not catalogued: %s", explain(error))
            continue
        result = analysis.result
        if (result.faces.person < 0).any():
            try:
                result = with_bystanders(result, analysis.evidence)
            except (InputError, OSError) as error:
                log.warning("Unidentified people are left out: %s", explain(error))
        video = analysis.video_path()
        title = video.name
        with suppress(ValueError):
            title = video.relative_to(folder.resolve()).as_posix()
        yield Listing(analysis, result, video, title, sentences(result), _seen(result))
    progress("Cataloguing", len(analyses), len(analyses))


def _seen(result: Result) -> list[list[Span]]:
    faces, seen = result.faces, []
    order = np.argsort(faces.person, kind="stable")
    edges = np.searchsorted(faces.person[order], np.arange(len(result.people) + 1))
    for ticks in np.split(faces.tick[order], edges)[1:-1]:
        is_gap = np.diff(ticks, prepend=-np.inf, append=np.inf) > MAX_GAP_SECONDS * TICKS_PER_SECOND
        spans = np.column_stack([ticks[is_gap[:-1]], ticks[is_gap[1:]] + 1]) / TICKS_PER_SECOND
        spans = spans.clip(max=result.source.duration or None)
        seen.append([(start, end) for start, end in spans.tolist()])
    return seen
