"""Drawn faces and hummed voices: enough to show that training learns, never how well."""

import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import made_up
import numpy as np
import pytest

from castline.evidence import Evidence
from castline.media.container import probe
from castline.media.writer import write_video
from castline.papers.hu2015 import fit, matching
from castline.train.run import train

PITCHES = {"Ada Lovelace": 220, "Bo": 110, "Zoë": 400, "guest": 155}
WIDTH, HEIGHT = 320, 120


@dataclass
class Film:
    video: Path
    evidence: Evidence
    lines: list


def portrait(name):
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    half = rng.integers(0, 255, (5, 2, 3), np.uint8)
    return cv2.resize(np.hstack([half, half[:, ::-1]]), (44, 56))


def film(video, lines, seed):
    """The video, its labels, and the evidence that perception would find in it."""
    evidence, rng = made_up.evidence(lines, seed=seed), np.random.default_rng(seed)
    seen, names = evidence.observations, [name for line in lines for name in line.seen]
    frames = rng.integers(0, 40, (len(evidence.frame_times), HEIGHT, WIDTH, 3), np.uint8)
    rows = ["time,x1,y1,x2,y2,person"]
    for tick, track, box in zip(seen.tick, seen.track, seen.box, strict=True):
        left, top = round((box[0] + box[2]) / 2 * WIDTH) - 22, 14
        frames[tick, top : top + 56, left : left + 44] += portrait(names[track]) // 4 * 3
        rows.append(",".join(map(str, [tick / 25, *box, names[track]])))
    sound, turns, now = rng.normal(0, 0.003, len(frames) * 640), [], 0.0
    for line in lines:
        time = np.arange(round(line.seconds * 16000)) / 16000
        hum = 0.2 * (time * PITCHES[line.speaker] % 1 - 0.5) * (1.2 + np.sin(25 * time))
        sound[round(now * 16000) :][: len(hum)] += hum
        name = line.speaker.replace(" ", "_")
        turns.append(f"SPEAKER x 1 {now:.2f} {line.seconds} <NA> <NA> {name} <NA> <NA>")
        now += line.seconds + line.pause
    write_video(video, frames, sound.astype(np.float32))
    video.with_suffix(".faces.csv").write_text("\n".join(rows), encoding="utf-8")
    video.with_suffix(".rttm").write_text("\n".join(turns), encoding="utf-8")
    return Film(video, replace(evidence, source=probe(video)), lines)


@pytest.fixture(scope="session")
def episodes(tmp_path_factory):
    ada, bo, zoe, guest = PITCHES
    folder, line = tmp_path_factory.mktemp("episodes"), made_up.Line
    first = [line(a, (a, b), 2.0) for a, b in [(ada, bo), (bo, zoe), (zoe, ada)] * 2]
    second = [line(b, (a, b), 2.0) for a, b in [(ada, zoe), (zoe, bo), (bo, ada)]]
    second += [line(guest, (guest,), 2.0), line(bo, (), 1.0)]
    return film(folder / "first.mp4", first, 1), film(folder / "second.mp4", second, 2)


@pytest.fixture(scope="session")
def briefly():
    """`train` with the whole network, but few steps and few pairs."""

    def run(*arguments, steps, **options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(fit, "BATCH", 12)
            patch.setattr(fit, "MIN_EPOCH_STEPS", steps)
            patch.setattr(matching, "FACES", 4 * steps)
            return train(*arguments, epochs=1, **options)

    return run


@pytest.fixture(scope="session")
def trained(episodes, briefly):
    model = episodes[0].video.with_name("cast.onnx")
    return model, briefly([episodes[0].video], model, steps=50, test=[episodes[1].video])
