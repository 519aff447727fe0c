"""Evidence written out by hand, so that the decision is tested with no model loaded."""

import zlib
from dataclasses import dataclass, replace

import numpy as np

from castline.analysis import load
from castline.columns import unit
from castline.corrections.apply import decide_corrected
from castline.corrections.words import with_words
from castline.evidence import (
    TICKS_PER_SECOND,
    Activity,
    Cast,
    Evidence,
    Observations,
    Samples,
    Segments,
    Source,
    Tracks,
)
from castline.perceive.picture import nothing_seen
from castline.perceive.voices import NEIGHBOURS, no_segments
from castline.progress import silent
from castline.rerun import Run
from castline.settings import Settings
from castline.store.folder import Folder

WIDTHS = {"voice": 192, "face": 128}
SEGMENT_TICKS = 38


@dataclass
class Line:
    """`speaker` talks for some seconds in a shot of the people `seen`."""

    speaker: str
    seen: tuple[str, ...] = ()
    seconds: float = 3.0
    pause: float = 0.6
    lips: float = 1.0
    """How clearly lips show who speaks: 0 says nothing."""
    mouthing: tuple[str, ...] = ()
    """Those seen to talk, out of time with the sound."""


def sample(kind, name, rng, noise=0.7):
    own = np.random.default_rng(zlib.crc32(f"{kind} {name}".encode())).normal(size=WIDTHS[kind])
    return unit(own + noise * rng.normal(size=WIDTHS[kind])).astype(np.float32)


def cast(faces=(), voices=()):
    rng = np.random.default_rng(1)

    def samples(kind, names, weight):
        embeddings = np.array([sample(kind, name, rng) for name in names])
        return Samples(np.array(names, str), embeddings, np.full(len(names), weight, np.float32))

    return Cast(samples("face", faces, 0.8), samples("voice", voices, 3))


def evidence(lines, sound=True, seed=0):
    rng, now = np.random.default_rng(seed), 0
    no_tracks, no_observations, _ = nothing_seen()
    segments, tracks, observations, cuts = [no_segments()], [], [no_observations], []
    for line in lines:
        end = now + round(line.seconds * TICKS_PER_SECOND)
        ticks = np.arange(now, end + round(line.pause * TICKS_PER_SECOND), dtype=np.int32)
        edges = np.linspace(now, end, -((now - end) // SEGMENT_TICKS) + 1).astype(np.int32)
        count = len(edges) - 1
        embeddings = np.array([sample("voice", line.speaker, rng, 1.0) for _ in range(count)])
        same = np.full((count, NEIGHBOURS), np.nan, np.float32)
        same[1:, 0] = 0.95
        weight = (np.diff(edges) / TICKS_PER_SECOND).astype(np.float32)
        segments.append(
            Segments(edges[:-1], edges[1:], np.ones(count, np.int32), embeddings, weight, same)
        )
        for seat, name in enumerate(line.seen):
            talks = (name == line.speaker) & (ticks < end)
            middle = (seat + 0.5) / len(line.seen)
            observations.append(
                Observations(
                    ticks,
                    np.full_like(ticks, len(tracks)),
                    np.tile(np.float32([middle - 0.06, 0.2, middle + 0.06, 0.5]), (len(ticks), 1)),
                    np.zeros((len(ticks), 3), np.float32),
                    np.float32(line.lips * np.where(talks | (name in line.mouthing), 2, -2.5)),
                    np.float32(line.lips * np.where(talks, 1.2, -0.5) if sound else ticks * np.nan),
                )
            )
            look = unit(rng.normal(size=(1, 64))).astype(np.float32)
            tracks.append(Tracks(sample("face", name, rng)[None], np.float32([1]), look))
        now = int(ticks[-1]) + 1
        cuts.append(now)
    heard = Segments.join(segments if sound else segments[:1])
    speech = np.zeros(now if sound else 0, np.float32)
    for start, end in zip(heard.start, heard.end, strict=True):
        speech[start:end] = 1
    size = (1280, 720) if tracks else (0, 0)
    return Evidence(
        source=Source("made-up.mp4", "0" * 64, now / TICKS_PER_SECOND, *size, 25.0, sound),
        models={},
        frame_times=np.arange(now if tracks else 0) / TICKS_PER_SECOND,
        cuts=np.array(cuts[:-1] if tracks else [], np.int32),
        observations=Observations.join(observations),
        tracks=Tracks.join([no_tracks, *tracks]),
        activity=Activity(speech, np.zeros_like(speech), 0.01 + 0.1 * speech),
        segments=heard,
        sound_offset=0.0,
    )


def series(hours, regulars=8, seed=0):
    """Scenes of a few regulars and, now and then, a guest and a passer-by who never return."""
    rng, lines, seconds = np.random.default_rng(seed), [], 0
    while seconds < hours * 3600:
        present = [f"Regular {n}" for n in rng.choice(regulars, 3, replace=False)]
        present += [f"Guest {len(lines)}"] * (rng.random() < 0.3)
        for n in range(20):
            speaker, other = map(str, rng.choice(present, 2, replace=False))
            seen = [(speaker,), (speaker, other), (other,)][rng.choice(3, p=[0.5, 0.4, 0.1])]
            seen += (f"Passer-by {len(lines)}",) * (n == 0)
            lines.append(Line(speaker, seen, rng.uniform(1, 5)))
            seconds += lines[-1].seconds + lines[-1].pause
    return lines


def analysis(path, evidence, cast=None, words=None):
    """What `castline.analyze` does once it has evidence."""
    run = Run(Folder(path), evidence.source, Settings(), silent)
    with run.locked() as (folder, erasure):
        evidence, cast = erasure.of_evidence(evidence), erasure.of_cast(cast or Cast())
        folder.save_evidence("evidence-000000000000.npz", evidence)
        recording = evidence.source.fingerprint[:12]
        if words:
            folder.save_words(erasure.of_words(replace(words, recording=recording)))
        words = folder.load_words(recording)
        history = run.history(evidence, cast, words)
        result = decide_corrected(evidence, cast, words, Settings(), history.done)
        result = with_words(result, evidence, cast, words, history.done)
        run.save(result, "evidence-000000000000.npz", cast, evidence.directions, history)
    return load(path)
