"""One streaming pass over a file, with picture and sound side by side and a chunk saved a span."""

import math
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, wait
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event

import numpy as np

from castline.columns import Array
from castline.cores import machine_cores, one_thread
from castline.errors import DamagedError
from castline.evidence import TICKS_PER_SECOND, Evidence, Source
from castline.media.pictures import read_pictures
from castline.media.prefetch import prefetch
from castline.media.sound import SAMPLE_RATE, read_microphones
from castline.media.tracks import choose_tracks
from castline.models.choose import Choices
from castline.models.runtime import BATCH
from castline.perceive.join import join_spans
from castline.perceive.overlays import OverlayReader
from castline.perceive.picture import VideoEvidence, VideoStages
from castline.perceive.pool import InferencePool
from castline.perceive.quiet import with_quiet_speech
from castline.perceive.sound import AudioEvidence, AudioStages
from castline.perceive.ticks import tick_of
from castline.progress import Progress, silent
from castline.settings import Settings
from castline.store.records import load_arrays, save_arrays

VERSION = 3
"""Raise this when a stage's output changes, so that stored evidence is made afresh."""
# The most that an interruption loses, and the least that a core is given.
SPAN_SECONDS = 120
STEP = "Watching and listening"
# The picture's share of the work, for the time left.
PICTURE_COST = 0.8
# Each job holds a few dozen frames, and so does each of a decoder's threads.
MAX_JOBS, MAX_DECODER_THREADS = 8, 4


@dataclass(frozen=True)
class _Chunk:
    """What both senses' chunks hold: the seconds at which the file was damaged."""

    damage: tuple[float, ...]


@dataclass(frozen=True)
class _PictureChunk(_Chunk):
    seen: VideoEvidence
    sizes: Array
    """The width, height and number of the span's frames, for each size that they had."""


@dataclass(frozen=True)
class _SoundChunk(_Chunk):
    audio: AudioEvidence


class _StoppedError(Exception):
    """Another worker failed, or the user interrupted."""


def perceive(
    source: Source,
    choices: Choices,
    chunks: Path,
    settings: Settings,
    progress: Progress = silent,
) -> Evidence:
    """The evidence for a file. Spans that the folder `chunks` already holds are not redone."""
    job = _Pass(source, choices, chunks, settings, progress)
    job.run()
    pictures = [load_arrays(path, _PictureChunk) for path in job.paths("picture")]
    sounds = [load_arrays(path, _SoundChunk) for path in job.paths("sound")]
    damage = [time for chunk in (*pictures, *sounds) for time in chunk.damage]
    seen, audio = [chunk.seen for chunk in pictures], [chunk.audio for chunk in sounds]
    evidence = join_spans(_at_usual_size(source, pictures), choices, seen, audio, damage)
    tracks = choose_tracks(source.path, settings.sound_track)
    return with_quiet_speech(replace(evidence, notes=tracks.notes + evidence.notes))


def _at_usual_size(source: Source, pictures: list[_PictureChunk]) -> Source:
    """A picture may change shape, as when a phone is turned or a call's connection improves."""
    frames = Counter({(source.width, source.height): 0})
    for width, height, count in (row for chunk in pictures for row in chunk.sizes.tolist()):
        frames[width, height] += count
    width, height = max(frames, key=frames.__getitem__)
    return replace(source, width=width, height=height)


class _Pass:
    def __init__(
        self, source: Source, choices: Choices, chunks: Path, settings: Settings, progress: Progress
    ) -> None:
        self._source, self._choices, self._chunks = source, choices, chunks
        self._track, self._cores = settings.sound_track, settings.cores or machine_cores()
        self._progress = progress
        self._last_span = max(round(source.duration / SPAN_SECONDS), 1) - 1
        self._costs = {
            "picture": PICTURE_COST * source.has_picture,
            "sound": (1 - PICTURE_COST) * source.has_sound,
        }
        self._done = {sense: np.zeros(self._last_span + 1) for sense in self._costs}
        self._stop, self._pool = Event(), InferencePool(self._cores, BATCH[settings.device])

    def paths(self, sense: str) -> list[Path]:
        spans = range(self._last_span + 1) if self._costs[sense] else ()
        return [self._chunks / f"{sense}-{span:04}.npz" for span in spans]

    def _missing(self, sense: str, kind: type[_Chunk]) -> list[range]:
        """The spans still to do, as unbroken runs, shared out so that each core has work."""
        todo = []
        for span, path in enumerate(self.paths(sense)):
            try:
                load_arrays(path, kind)
                self._done[sense][span] = SPAN_SECONDS
            except DamagedError:
                todo.append(span)
        jobs = math.ceil(self._cores * self._costs[sense] / sum(self._costs.values()))
        shares = np.array_split(np.array(todo, int), np.clip(jobs, 1, MAX_JOBS))
        stretches = [s for r in shares for s in np.split(r, np.flatnonzero(np.diff(r) > 1) + 1)]
        return [range(spans[0], spans[-1] + 1) for spans in stretches if len(spans)]

    def run(self) -> None:
        picture_runs = self._missing("picture", _PictureChunk)
        threads = min(self._cores // (len(picture_runs) or 1), MAX_DECODER_THREADS) or 1
        jobs = [partial(self._read_sound, spans) for spans in self._missing("sound", _SoundChunk)]
        jobs += [partial(self._read_picture, spans, threads) for spans in picture_runs]
        with one_thread(), closing(self._pool):
            futures = self._pool.begin(jobs)
            try:
                while (state := wait(futures, 0.25, FIRST_EXCEPTION)).not_done:
                    for future in state.done:
                        future.result()
                    self._report()
                for future in futures:
                    future.result()
            finally:
                self._stop.set()
        self._progress(STEP, self._source.duration, self._source.duration)

    def _read_picture(self, spans: range, threads: int) -> None:
        damage: list[float] = []
        start = spans.start * SPAN_SECONDS - 0.5 / TICKS_PER_SECOND
        frames = read_pictures(self._source.path, start, damage.append, threads, draft=True)
        with closing(prefetch(frames) if self._cores > 1 else frames) as pictures:
            picture = next(pictures, None)
            for span in spans:
                # Each span starts afresh, so that it is the same whichever job is given it.
                stages = VideoStages(self._choices, self._pool, OverlayReader(self._choices))
                sizes: Counter[tuple[int, int]] = Counter()
                while picture and tick_of(picture.time) < self._end(span) * TICKS_PER_SECOND:
                    stages.push(picture)
                    sizes[picture.width, picture.height] += 1
                    self._advance("picture", span, picture.time - span * SPAN_SECONDS)
                    picture = next(pictures, None)
                counts = np.array([(*size, count) for size, count in sizes.items()], int)
                chunk = _PictureChunk(tuple(damage), stages.flush(), counts)
                save_arrays(self.paths("picture")[span], chunk)
                damage.clear()

    def _read_sound(self, spans: range) -> None:
        damage: list[float] = []
        blocks = read_microphones(
            self._source.path, spans.start * SPAN_SECONDS, self._track, damage.append
        )
        block = next(blocks, None)
        for span in spans:
            first_tick = span * SPAN_SECONDS * TICKS_PER_SECOND
            stages = AudioStages(self._choices, first_tick, self._pool, self._source.has_picture)
            pushed = 0
            length = (self._end(span) - span * SPAN_SECONDS) * SAMPLE_RATE
            while block is not None and pushed < length:
                taken = int(min(len(block), length - pushed))
                stages.push(block[:taken])
                pushed += taken
                self._advance("sound", span, pushed / SAMPLE_RATE)
                block = block[taken:] if taken < len(block) else next(blocks, None)
            save_arrays(self.paths("sound")[span], _SoundChunk(tuple(damage), stages.flush()))
            damage.clear()

    def _end(self, span: int) -> float:
        """The last span runs to wherever the file really ends."""
        return (span + 1) * SPAN_SECONDS if span < self._last_span else math.inf

    def _advance(self, sense: str, span: int, seconds: float) -> None:
        if self._stop.is_set():
            raise _StoppedError
        self._done[sense][span] = seconds

    def _report(self) -> None:
        done = sum(cost * self._done[sense].sum() for sense, cost in self._costs.items())
        self._progress(STEP, done / sum(self._costs.values()), self._source.duration or None)
