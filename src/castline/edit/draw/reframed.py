"""A result as the viewer of an edit sees it: only what is in frame, where it is in the frame."""

from dataclasses import replace

import numpy as np

from castline.edit.scenes import first_tick
from castline.edit.timeline import WHOLE, Timeline, area, overlap
from castline.result import Caption, Faces, Result, Word, text_of

# A face or a line of text counts as in a pane when this share of it is.
MIN_INSIDE = 0.5


def reframed(result: Result, timeline: Timeline) -> Result:
    """With faces, text and cuts in the terms of a timeline that keeps the result's clock."""
    source = replace(result.source, width=timeline.size[0], height=timeline.size[1])
    panes = [pane for shot in timeline.shots for pane in shot.panes]
    if all(np.allclose([pane.place, *pane.crops], WHOLE, atol=0.002) for pane in panes):
        return replace(result, source=source)
    # Outside the timeline, faces stay as they are: they still tell who has been introduced.
    first, last = first_tick(result, timeline.start), first_tick(result, timeline.end)
    faces, text = [result.faces[(result.faces.tick < first) | (result.faces.tick >= last)]], []
    for shot in timeline.shots:
        ticks = first_tick(result, shot.start), first_tick(result, shot.end)
        own = result.faces[slice(*np.searchsorted(result.faces.tick, ticks))]
        lines = [
            line for line in result.screen_text if line.start < shot.end and line.end > shot.start
        ]
        boxes = np.reshape([line.box for line in lines], (-1, 4))
        for pane in shot.panes:
            place, moved = np.array(pane.place), pane.locate(own.box, own.time)
            faces.append(replace(own, box=moved)[overlap(moved, place) > MIN_INSIDE * area(moved)])
            moved = pane.locate(boxes, np.full(len(boxes), shot.start))
            text += [
                replace(
                    line,
                    start=max(line.start, shot.start),
                    end=min(line.end, shot.end),
                    box=tuple(box),
                )
                for line, box in zip(lines, moved.tolist(), strict=True)
                if overlap(np.array(box), place) > MIN_INSIDE * area(np.array(box))
            ]
    seen = Faces.join(faces)
    added = [
        shot.start
        for shot in timeline.shots[1:]
        if np.abs(result.cuts - shot.start).min(initial=1) > 0.1
    ]
    return replace(
        result,
        source=source,
        faces=seen[np.argsort(seen.tick, kind="stable")],
        cuts=np.union1d(result.cuts, added),
        screen_text=tuple(sorted(text, key=lambda line: line.start)),
    )


def said_between(result: Result, start: float, end: float) -> Result:
    """With only the words whose middle is in a stretch, so that no caption runs out of a clip."""
    captions, words = list[Caption](), list[Word]()
    for caption, own in zip(result.captions, result.caption_words(), strict=True):
        if kept := [word for word in own if start <= word.middle < end]:
            words += [replace(word, caption=len(captions)) for word in kept]
            first = caption.start if kept[0] is own[0] else kept[0].start
            last = caption.end if kept[-1] is own[-1] else kept[-1].end
            text = text_of(kept, lines=True)
            captions.append(
                replace(caption, start=max(first, start), end=min(last, end), text=text)
            )
    return replace(result, captions=tuple(captions), words=tuple(words))
