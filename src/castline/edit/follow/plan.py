"""Reframing a video to follow whoever speaks.

In each scene, every view that the camera could take is given a worth at each tick: each person
alone, two together, and the whole picture. `switching` picks the shots, and `framing` crops them.
"""

from collections import Counter
from itertools import chain, pairwise

import numpy as np

from castline.columns import Array
from castline.edit.follow.framing import Scene, View
from castline.edit.scenes import on_frame, scene_spans
from castline.edit.switching import Speech, anticipated, best_shots, to_ticks
from castline.edit.timeline import Footage, Shot, Size
from castline.evidence import TICKS_PER_SECOND
from castline.progress import Progress, silent
from castline.result import Result

# What a speaker is worth in a split frame and in the whole picture, against 1 alone.
SPLIT_WORTH, WHOLE_WORTH = 0.84, 0.4
# What a face is worth while it is silent, what the largest one gets on top, and what the whole
# picture is worth while it has no face.
PRESENT_WORTH, SIZE_WORTH, EMPTY_WORTH = 0.1, 0.03, 0.25
# What the whole picture is worth while the speaker may be any face that is not in the background.
UNKNOWN_WORTH, FOREGROUND_SIZE = 0.5, 0.6
# A cut costs as much as missing the speaker for this long.
CUT_SECONDS = 0.25
LEAST_SECONDS, LEAST_SPLIT_SECONDS = 1.2, 2.5
MAX_PAIRS = 24

Take = list[tuple[int, int, View]]
"""Views that follow each other without a cut, with their first and last ticks."""


def follow(
    result: Result,
    footage: Footage,
    size: Size,
    start: float,
    end: float,
    progress: Progress = silent,
) -> tuple[Shot, ...]:
    """The shots between two times, for a frame of a size."""
    speech, shots = Speech(result), []
    for first, last in scene_spans(result, start, end):
        scene = Scene(result, speech, size, first, last)
        takes = _takes(scene, speech)
        cuts = (
            on_frame(result, (scene.first + take[0][0]) / TICKS_PER_SECOND) for take in takes[1:]
        )
        for take, span in zip(takes, pairwise([first, *cuts, last]), strict=True):
            shown = (scene.subjects[n].person for *_, view in take for n in chain(*view))
            name = ", ".join(result.people[n].name for n in dict.fromkeys(shown) if n >= 0)
            shots.append(Shot(footage, *span, 0.0, scene.panes(take), scene.picture_size, name))
        progress("Framing", last - start, end - start)
    return tuple(shots)


def _takes(scene: Scene, speech: Speech) -> list[Take]:
    if not scene.subjects:
        return [[(0, scene.ticks, ())]]
    speaking = anticipated(np.stack([subject.speaking for subject in scene.subjects], axis=1))
    views: list[View] = [
        *(((n,),) for n in range(len(scene.subjects))),
        *_pairs(scene, speaking),
        (),
    ]
    worth = np.stack([_worth(scene, view, speaking) for view in views], axis=1)
    worth[:, -1] += UNKNOWN_WORTH * _may_be_anyone(scene, speech)
    least = [to_ticks(LEAST_SECONDS if len(view) == 1 else LEAST_SPLIT_SECONDS) for view in views]
    takes: list[Take] = []
    for start, end, n in best_shots(worth, np.array(least), to_ticks(CUT_SECONDS)):
        if not (takes and scene.would_jump(takes[-1][-1][2], views[n], start)):
            takes.append([])
        takes[-1].append((start, end, views[n]))
    return takes


def _worth(scene: Scene, view: View, speaking: Array) -> Array:
    if not view:
        nobody = ~np.any([subject.present for subject in scene.subjects], axis=0)
        return np.asarray(WHOLE_WORTH * speaking.sum(axis=1) + EMPTY_WORTH * nobody)
    shown, heights = list(chain(*view)), scene.usual[:, 3] - scene.usual[:, 1]
    present = np.all([scene.subjects[n].present for n in shown], axis=0)
    silent_worth = PRESENT_WORTH + SIZE_WORTH * heights[shown].max() / heights.max()
    worth = speaking[:, shown].sum(axis=1) * np.where(present, 1, 0.5) + silent_worth * present
    return np.asarray(worth * (SPLIT_WORTH if len(view) > 1 else 1))


def _may_be_anyone(scene: Scene, speech: Speech) -> Array:
    """When a voice that has no face is heard, among several faces.

    It may be that of a face which has a voice already: one person can be taken for two.
    """
    heights = scene.usual[:, 3] - scene.usual[:, 1]
    near = [scene.subjects[n] for n in np.flatnonzero(heights > FOREGROUND_SIZE * heights.max())]
    several = np.sum([subject.present for subject in near], axis=0) > 1
    return np.asarray(several & speech.faceless(scene.first, scene.first + scene.ticks))


def _pairs(scene: Scene, speaking: Array) -> list[View]:
    """Views of two people who speak after or over each other."""
    strong = speaking > 0.3
    leaders = speaking.argmax(axis=1)[strong.any(axis=1)].tolist()
    counts = Counter((min(a, b), max(a, b)) for a, b in pairwise(leaders) if a != b)
    together = np.triu(strong.T.astype(np.float32) @ strong, 1)
    counts.update((a, b) for a, b in np.argwhere(together).tolist())
    return [view for pair, _ in counts.most_common(MAX_PAIRS) if (view := scene.pair(*pair))]
