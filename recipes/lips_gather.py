"""Cut training tracks for the lip-sync network out of any footage of people talking.

    python recipes/lips_gather.py TRACKS FOLDER... [--models DIR] [--skip NAME...]

Writes one file to TRACKS for each video. No labels are needed. Where a folder has a `faces.csv`
(clip, time, x1, y1, x2, y2, peer), its `peer` logit says which face speaks; elsewhere a face that
is alone in the picture is taken to be the speaker.
"""

import argparse
import hashlib
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from castline.errors import InputError
from castline.media.pictures import read_pictures
from castline.media.sound import load_sound
from castline.models.choose import choose_models
from castline.models.detections import box_overlap
from castline.models.face_finders import load_face_finder
from castline.models.lips import lip_banks
from castline.models.segmentation import SAMPLES_PER_TICK, Segmenter
from castline.perceive.mouths import mouth_crop
from castline.perceive.shots import CutFinder
from castline.perceive.speech import SpeechDetector, SpeechTicks
from castline.perceive.ticks import Ticker
from castline.perceive.tracks import KEY_TICKS, Tracker
from castline.settings import Settings

STORED_PIXELS = 52
MIN_TRACK_TICKS = 25
ENDINGS = {".mp4", ".mpg", ".avi", ".mov", ".mkv", ".webm", ".flv"}


@cache
def networks(models: str | None, model_set: str):
    settings = Settings(models=models, model_set=model_set)
    choices = choose_models(settings, roles=["face finder", "speech"])
    return load_face_finder(choices["face finder"]), Segmenter(choices["speech"].path)


@cache
def labels_in(folder: Path):
    table = folder / "faces.csv"
    return dict(iter(pd.read_csv(table).groupby("clip"))) if table.exists() else None


def follow(video: Path, finder, seconds: float):
    """Each well-seen track as rows of tick, box, score and mouth."""
    ticker, cuts, tracker, rows = Ticker(), CutFinder(), Tracker(finder), []

    def keep(faces):
        for face in faces:
            box = face.box / ([face.picture.width, face.picture.height] * 2)
            rows.append((face.track, face.tick, box, face.score, mouth_crop(face, STORED_PIXELS)))

    for picture in read_pictures(video):
        if picture.time > seconds:
            break
        for tick, shown in ticker.push(picture):
            keep(tracker.push(tick, shown, cuts.push(shown)))
    keep(tracker.flush())
    for _, track in groupby(sorted(rows, key=lambda row: row[:2]), key=lambda row: row[0]):
        _, ticks, boxes, scores, mouths = map(np.array, zip(*track, strict=True))
        end = np.flatnonzero(scores)[-1] + 1
        if end >= MIN_TRACK_TICKS and (scores >= finder.fair).sum() >= 0.7 * end / KEY_TICKS:
            yield ticks[:end], boxes[:end], mouths[:end]


def peer_logits(table, ticks, boxes):
    near = np.abs(ticks[:, None] / 25 - table["time"].to_numpy()) < 0.03
    fit = near * box_overlap(boxes, table[["x1", "y1", "x2", "y2"]].to_numpy())
    return np.where(fit.max(axis=1) > 0.3, table["peer"].to_numpy()[fit.argmax(axis=1)], np.nan)


def gather(job: tuple[Path, Path], arguments) -> None:
    folder, video = job
    digest = hashlib.sha256(video.read_bytes()).hexdigest()
    target = arguments.tracks / folder.name / f"{digest[:16]}.npz"
    if target.exists():
        return
    # A fifth of the videos go through the light finder, whose crops sit a little differently.
    finder, segmenter = networks(arguments.models, "auto" if int(digest, 16) % 5 else "light")
    try:
        sound = load_sound(video, end=arguments.seconds)
        if len(sound) < MIN_TRACK_TICKS * SAMPLES_PER_TICK:
            return
        tracks = list(follow(video, finder, arguments.seconds))
    except InputError as error:
        print(error)
        return
    detector = SpeechDetector(segmenter, hop_ticks=200)
    speech = SpeechTicks.join([*detector.push(sound), *detector.flush()]).speech
    arrays = {"banks": lip_banks(sound).astype(np.float16), "speech": speech}
    arrays["person"] = np.array(str(video.parent.relative_to(folder)))
    labels, crowd = labels_in(folder), np.bincount([t for ticks, *_ in tracks for t in ticks])
    for n, (ticks, boxes, mouths) in enumerate(tracks):
        if labels is None:
            speaks = np.where(crowd[ticks] == 1, np.inf, np.nan)
        elif video.stem in labels:
            speaks = peer_logits(labels[video.stem], ticks, boxes)
        else:
            continue
        arrays |= {f"mouths{n}": mouths, f"start{n}": ticks[0], f"speaks{n}": speaks}
    target.parent.mkdir(parents=True, exist_ok=True)
    np.savez(target, **arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--models")
    parser.add_argument("--skip", nargs="*", default=[], help="files or folders to hold out")
    parser.add_argument("--seconds", type=float, default=40, help="the most taken of one video")
    arguments = parser.parse_args()
    jobs = [
        (folder, video)
        for folder in arguments.folders
        for video in sorted(folder.rglob("*"))
        if video.suffix.lower() in ENDINGS and not set(video.parts) & set(arguments.skip)
    ]
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(gather, arguments=arguments), jobs, chunksize=4))


if __name__ == "__main__":
    main()
