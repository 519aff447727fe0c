"""Score a live run: names, delay from the start of a turn, and cost.

    taskset -c 0 python benchmarks/live.py VIDEO TRUTH.rttm [CAST] [--models DIR] [--clock CLOCK]

A turn's delay runs from its start in the truth to the first event after it with the right name;
a turn that ends without one counts as never. With TRUTH.faces.csv beside the truth, boxes are
scored too: the share of speech events, while a speaker's face is in view, that have its box.

--clock file  work takes no time, as in `castline live FILE`
--clock cpu   work takes its CPU time, as on one free core, whatever else the machine is doing
--clock wall  as in `castline live FILE --realtime`; events' times are checked against the wall
"""

import argparse
import json
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from castline.metrics.evaluation import evaluate
from castline.models.detections import box_overlap
from castline.stream import feed, pace
from castline.stream.event import MAX_REACH_SECONDS
from castline.stream.run import live
from castline.tables.rttm import read_rttm


def delays(events, truth, cast: set[str]) -> dict[str, float]:
    """Over the cast's turns, and over those of them that follow someone else's."""
    times = np.array([event.time for event in events])
    names = np.array([event.person.name if event.person else "" for event in events])
    truth = truth[np.argsort(truth.start)]
    waits = np.array(
        [
            times[(names == name) & (times >= start) & (times <= end + MAX_REACH_SECONDS)].min(
                initial=np.inf
            )
            - start
            for start, end, name in zip(truth.start, truth.end, truth.name, strict=True)
        ]
    )
    members = np.isin(truth.name, list(cast))
    changes = members & np.r_[True, truth.name[1:] != truth.name[:-1]]
    return {
        "turns": int(members.sum()),
        "median delay": float(np.median(waits[members])),
        "changes of speaker": int(changes.sum()),
        "median delay at a change": float(np.median(waits[changes])),
        "share of changes named in 1 s": float(np.mean(waits[changes] <= 1)),
    }


def boxes(events, truth: Path) -> dict[str, float]:
    faces = pd.read_csv(truth).query("speaking == 1")
    right = []
    for event in (event for event in events if event.person):
        near = faces[(faces.time - event.time).abs() <= 0.2][["x1", "y1", "x2", "y2"]].to_numpy()
        if len(near):
            right.append(bool(event.box) and box_overlap(np.array([event.box]), near).max() > 0.3)
    return {"speech events": len(right), "with the speaker's box": 100 * float(np.mean(right))}


def calibration(events, truth) -> dict[str, float]:
    """How often a name is that of someone who spoke in the moment before its event."""
    named = [event for event in events if event.person and event.person.named]
    spoke = [truth.name[(truth.start <= e.time) & (e.time - 0.2 <= truth.end)] for e in named]
    scored = [(e, names) for e, names in zip(named, spoke, strict=True) if {*names} - {"unscored"}]
    sure, right = np.array([(e.confidence, e.person.name in names) for e, names in scored]).T
    figures = {}
    for band, rows in (("under 0.9", sure < 0.9), ("from 0.9", sure >= 0.9)):
        figures[f"names {band}"] = int(rows.sum())
        figures[f"their mean confidence, {band}"] = float(sure[rows].mean())
        figures[f"their share right, {band}"] = float(right[rows].mean())
    return figures


def measure(
    video: Path, truth: Path, cast: Path | None, rttm: Path, clock: str, **options
) -> dict[str, float]:
    if clock == "cpu":
        pace.monotonic, feed.sleep = time.process_time, lambda seconds: None
    run = live(video, cast, rttm=rttm, realtime=clock != "file", **options)
    events, late, began, cpu = [], [], time.monotonic(), time.process_time()
    peaks = []
    for event in run:
        events.append(event)
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
        late.append(time.monotonic() - began - event.time)
    cost = (time.process_time() - cpu) / events[-1].time
    score = evaluate(rttm, truth)
    (spans,) = read_rttm(truth).values()
    figures = {
        n: getattr(score, n) for n in ("naming", "balanced", "misnamed", "strangers", "confusion")
    }
    if cast:
        figures |= delays(events, spans, {folder.name for folder in cast.iterdir()})
        figures |= calibration(events, spans)
    if truth.with_suffix(".faces.csv").exists():
        figures |= boxes(events, truth.with_suffix(".faces.csv"))
    figures["numbers given"] = len({e.person for e in events if e.person and not e.person.named})
    figures["CPU seconds a second"] = cost
    figures["peak MB halfway"], figures["peak MB"] = peaks[len(peaks) // 2], peaks[-1]
    if clock == "wall":
        figures["median of wall clock less time"] = float(np.median(late))
        figures["most of wall clock less time"] = max(late)
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("video", "truth"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("cast", type=Path, nargs="?")
    parser.add_argument("--models", type=Path)
    parser.add_argument("--model-set", default="auto")
    parser.add_argument("--clock", choices=["file", "cpu", "wall"], default="cpu")
    with tempfile.TemporaryDirectory() as folder:
        parser.add_argument("--rttm", type=Path, default=Path(folder, "live.rttm"))
        figures = measure(**vars(parser.parse_args()))
    print(json.dumps({name: value and round(value, 3) for name, value in figures.items()}))
