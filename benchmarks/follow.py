"""How well `render --follow` frames the speaker, from the planned crops alone.

    python benchmarks/follow.py ANALYSIS... [--shape 9:16] [--speed]

Beside each analysed video lie its truth's `.rttm` and `.faces.csv`. A moment counts when one
person speaks, 0.1 s or more from a turn's ends, and the truth has their face. It is framed if all
of the truth's box is in a crop. A box may run on into a black bar or the next tile of a panel,
where there is no face: "framed" leaves that part out, and "strictly" does not. The whole picture
fitted into the frame holds every face, so its share is given too. The two baselines are crops of
the full height: one in the middle, and one on the largest face of each frame.

With --speed, each video is rendered plainly and reframed instead, and the CPU time is given.
"""

import argparse
import tempfile
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd

import castline
from castline.edit.follow.plan import follow
from castline.edit.options import RenderOptions
from castline.edit.scenes import exact_cut
from castline.edit.timeline import Footage, area
from castline.media.pictures import picture_at

COLLAR_SECONDS = 0.1
BLACK = 40
# The truth's boxes are rounded, and a crop keeps two pixels clear of an edge.
SLACK = 0.005


def speaking_faces(video: Path) -> pd.DataFrame:
    faces = pd.read_csv(video.with_suffix(".faces.csv"))
    turns = pd.read_csv(video.with_suffix(".rttm"), sep=" ", header=None)
    time, start, end = faces.time.to_numpy()[:, None], turns[3].values, (turns[3] + turns[4]).values
    inside = (time >= start + COLLAR_SECONDS) & (time < end - COLLAR_SECONDS)
    alone = ((time >= start) & (time < end)).sum(axis=1) == 1
    return faces[(faces.speaking == 1) & inside.any(axis=1) & alone]


def holds(crop, box) -> bool:
    return bool(
        np.all(box[:2] >= np.array(crop[:2]) - SLACK)
        & np.all(box[2:] <= np.array(crop[2:]) + SLACK)
    )


def in_picture(video: Path, time: float, box):
    """The part of a box that is in its own tile and not in a black bar."""
    gray = picture_at(video, time).gray
    tile = np.array([0, 0, 1, 1])
    if video.stem.startswith("panel"):
        tile = (np.tile(box[:2] + box[2:] > 1, 2) + tile) / 2
    scale = gray.shape[::-1] * 2
    x1, y1, x2, y2 = (tile * scale).astype(int)
    lit = gray[y1:y2, x1:x2] > BLACK
    across, down = (np.flatnonzero(lit.mean(axis=axis) > 0.05) for axis in (0, 1))
    edges = np.array([x1 + across[0], y1 + down[0], x1 + across[-1], y1 + down[-1]]) / scale
    return box.clip(np.tile(edges[:2], 2), np.tile(edges[2:], 2))


def measure(folder: Path, shape: str) -> dict:
    result = castline.load(folder).result
    source, footage = result.source, Footage(result.source)
    size = RenderOptions(follow=shape).size(footage.size)
    shots = follow(result, footage, size, 0, source.duration)
    starts = np.array([shot.start for shot in shots])
    half = min(size[0] / size[1] * source.height / source.width, 1) / 2
    rows = []
    for face in speaking_faces(Path(source.path)).itertuples():
        box = np.clip([face.x1, face.y1, face.x2, face.y2], 0, 1)
        shot = shots[np.searchsorted(starts, face.time + 0.02, "right") - 1]
        strictly = any(holds(pane.crop_at(face.time), box) for pane in shot.panes)
        inside = box if strictly else in_picture(Path(source.path), face.time, box)
        seen = result.faces.at(face.time).box
        x = seen[area(seen).argmax(), ::2].mean().clip(half, 1 - half) if len(seen) else 0.5
        rows.append(
            {
                "framed": any(holds(pane.crop_at(face.time), inside) for pane in shot.panes),
                "strictly": strictly,
                "centre": holds((0.5 - half, 0, 0.5 + half, 1), box),
                "largest": holds((x - half, 0, x + half, 1), box),
                "whole": len(shot.panes) == 1 and np.ptp(shot.panes[0].crops[0, ::2]) > 0.9,
                "split": len(shot.panes) > 1,
            }
        )
    own = {0, source.duration, *(exact_cut(result, cut) for cut in result.cuts)}
    added = [shot.end - shot.start for shot in shots if {shot.start, shot.end} - own]
    moving = sum(len(shot.panes[0].times) - 1 for shot in shots) / 25
    return {
        "video": Path(source.path).stem,
        "moments": len(rows),
        **(100 * pd.DataFrame(rows).mean()),
        "panning": 100 * moving / source.duration,
        "added shots": len(added),
        "shortest": min(added, default=np.nan),
    }


def speed(folder: Path, shape: str) -> dict:
    analysis, row = castline.load(folder), {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, options in (("plain", {}), ("follow", {"follow": shape})):
            began = process_time()
            analysis.render(Path(scratch, f"{name}.mp4"), **options)
            row[f"{name}, CPU-s a minute"] = (
                60 * (process_time() - began) / analysis.result.source.duration
            )
    plain, followed = row.values()
    return {"video": folder.name, **row, "follow, % of plain": 100 * followed / plain}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("analyses", nargs="+", type=Path)
    parser.add_argument("--shape", default="9:16")
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    job = speed if arguments.speed else measure
    table = pd.DataFrame(job(folder, arguments.shape) for folder in arguments.analyses)
    print(table.round(1).to_string(index=False))
