"""Accuracy and speed of `castline group`: python benchmarks/group.py PART [--data DIR]

heads   the attention model on each meeting, by weights that never saw its group
sound   the same with a simulated direction of sound
paper   the paper's RBF SVM, trained on the first 80% of each meeting
array   the direction of one source in real four-microphone recordings
video   the head cue on a real analysis: --analysis FOLDER --truth FILE.faces.csv
speed   time and memory at one and at ten times the size

heads and sound need --folds DIR, as written by `recipes/attention.py --folds DIR`.
The meetings' looks and speech are real. Their head angles are simulated.
"""

import argparse
import tempfile
import time
import tracemalloc
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import wavfile
from scipy.ndimage import uniform_filter1d
from sklearn.metrics import roc_auc_score

from castline.decide.heads import head_cue
from castline.evidence import TICKS_PER_SECOND, Directions
from castline.group import identify, read_group
from castline.models.detections import box_overlap
from castline.perceive.directions import survey
from castline.spatial.attention import shipped_weights
from castline.spatial.gaze import STEPS_PER_SECOND, heading, wrap
from castline.store.folder import Folder

BURST_SECONDS, JITTER_DEGREES, SMOOTHING_SECONDS, SOUND_ALONE = 3.0, 8.0, 3.0, 0.6


def meetings(data):
    return [read_group(path) for path in sorted(data.glob("meetings/*.heads.csv.gz"))]


def accuracy(group, look_ahead, folds):
    """The share of frames with one speaker that lie in a turn of that speaker."""
    with np.load(folds / f"{group.name[:-1]}.npz") as weights:
        turns = identify(group, look_ahead, dict(weights))
    found = np.full(len(group.time), -1)
    for turn in turns:
        inside = (group.time >= turn.start) & (group.time < turn.end)
        found[inside] = group.people.index(turn.person.name)
    return (found == group.speaker)[group.speaker >= 0].mean()


def show(title, shares):
    each = " ".join(f"{100 * share:3.0f}" for share in shares)
    print(f"{title:58} {100 * np.mean(shares):5.1f}   {each}", flush=True)


def heads(options):
    groups = meetings(options.data)
    for look_ahead in (True, False):
        for seated in (True, False):
            given = [group if seated else replace(group, seats=None) for group in groups]
            title = f"look-ahead {look_ahead}, seats {seated}"
            show(title, [accuracy(group, look_ahead, options.folds) for group in given])


def simulate_sound(group, wrong_share, at_seats, seed):
    """An array in the middle of the table that points the wrong way in bursts.

    A burst points anywhere or, with `at_seats`, at a random seat. So does silence.
    """
    rng, steps = np.random.default_rng(seed), len(group.time)
    seats = heading(group.seats[0])
    burst = np.cumsum(rng.random(steps) < 1 / (BURST_SECONDS * STEPS_PER_SECOND))
    stray = rng.choice(seats, steps) if at_seats else rng.uniform(0, 360, steps)
    wrong = (rng.random(steps) < wrong_share)[burst] | ~group.speaking.any(axis=1)
    loudest = (group.speaking * (1 + rng.random(group.speaking.shape))[burst]).argmax(axis=1)
    degrees = np.where(wrong, stray[burst], seats[loudest]) + rng.normal(0, JITTER_DEGREES, steps)
    return Directions(group.time, degrees % 360, np.ones(steps))


def sound_alone(group, sound):
    """A moving vote for the nearest seat, which is told where everyone sits."""
    nearest = np.abs(wrap(sound.degrees[:, None] - heading(group.seats[0]))).argmin(axis=1)
    votes = np.eye(len(group.people))[nearest]
    votes = uniform_filter1d(votes, round(SMOOTHING_SECONDS * STEPS_PER_SECOND), axis=0)
    return (votes.argmax(axis=1) == group.speaker)[group.speaker >= 0].mean()


def noisy_sound(group, at_seats, seed):
    """The simulated sound that gets 60% alone."""
    sounds = (simulate_sound(group, n, at_seats, seed) for n in np.arange(0.3, 0.7, 0.01))
    return min(sounds, key=lambda sound: abs(sound_alone(group, sound) - SOUND_ALONE))


def sound(options):
    groups = meetings(options.data)
    for at_seats, bursts in ((False, "bursts from anywhere"), (True, "bursts from seats")):
        heard = [
            replace(group, sensors=(noisy_sound(group, at_seats, options.seed + n),))
            for n, group in enumerate(groups)
        ]
        show(f"{bursts}: sound alone", [sound_alone(g, *g.sensors) for g in heard])
        for look_ahead in (True, False):
            title = f"{bursts}: with heads, look-ahead {look_ahead}"
            show(title, [accuracy(group, look_ahead, options.folds) for group in heard])


def paper(options):
    from castline.papers.ienaga2017.study import Trials

    groups = meetings(options.data)
    for unwrap in (False, True):
        trials = [Trials(group, unwrap) for group in groups]
        show(f"RBF SVM, unwrap {unwrap}", [t.accuracy("rbf", t.faces) / 100 for t in trials])


def array_takes(data, scratch):
    """Each take with one source: its file, its layout and its true direction."""
    for path in sorted(data.glob("array/respeaker-usb/data/a180e20/*/*.wav")):
        yield path, "respeaker-usb", 180
    for take, truth in (("mic4", 270), ("mic1-4", 315), ("mic1-4_2", 315)):
        with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
            paths = sorted(data.glob(f"array/respeaker-circle/{take}_ch?.wav"))
            rates, channels = zip(*map(wavfile.read, paths), strict=True)
        wavfile.write(scratch / f"{take}.wav", rates[0], np.stack(channels, axis=1))
        yield scratch / f"{take}.wav", "respeaker-4mic", truth


def array(options):
    with tempfile.TemporaryDirectory() as scratch:
        for path, layout, truth in array_takes(options.data, Path(scratch)):
            found, overall = survey(path, layout)
            near = np.average(np.abs(wrap(found.degrees - truth)) <= 5, weights=found.confidence)
            print(
                f"{path.stem:24} true {truth}, found {overall:.0f}; "
                f"{near:.0%} of single readings, by confidence, within 5 degrees"
            )


def video(options):
    folder = Folder(options.analysis)
    evidence = folder.load_evidence(folder.load_result()[1].evidence)
    seen, cues, speaks = evidence.observations, [], []
    cue = head_cue(seen, evidence.source, shipped_weights())
    for face in pd.read_csv(options.truth).dropna(subset="speaking").itertuples():
        rows = np.flatnonzero(seen.tick == round(face.time * TICKS_PER_SECOND))
        fit = box_overlap(np.array([[face.x1, face.y1, face.x2, face.y2]]), seen.box[rows])[0]
        if len(rows) > 1 and fit.max() >= 0.25:
            cues.append(cue[rows[fit.argmax()]])
            speaks.append(face.speaking)
    print(f"{len(cues)} faces in company: AUC {100 * roc_auc_score(speaks, cues):.1f}")


def speed(options):
    group, costs = meetings(options.data)[3], []
    for times in (2, 20):
        columns = ("angles", "seats", "speaking", "belief")
        longer = {name: np.concatenate([getattr(group, name)] * times) for name in columns}
        clock = np.arange(times * len(group.time)) / STEPS_PER_SECOND
        long = replace(group, time=clock, **longer)
        start = time.process_time()
        identify(long)
        seconds = time.process_time() - start
        tracemalloc.start()
        identify(long)
        costs.append((seconds, tracemalloc.get_traced_memory()[1] / 2**20))
        tracemalloc.stop()
        print(f"{clock[-1] / 3600:.1f} hours: {seconds:.2f} CPU-seconds, {costs[-1][1]:.0f} MB")
    print("Ten times the size: {:.1f} x time, {:.1f} x memory".format(*np.divide(*costs[::-1])))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (heads, sound, paper, array, video, speed)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--folds", type=Path)
    parser.add_argument("--analysis", type=Path)
    parser.add_argument("--truth", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.part in ("heads", "sound") and not options.folds:
        parser.error("this part needs --folds")
    if options.part == "video" and not (options.analysis and options.truth):
        parser.error("this part needs --analysis and --truth")
    parts[options.part](options)
