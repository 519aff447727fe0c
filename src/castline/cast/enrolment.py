"""Embeddings from a cast's photos, recordings and clips."""

import logging
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import takewhile
from pathlib import Path

import numpy as np
from scipy.special import expit

from castline.columns import Array, unit
from castline.cores import machine_cores, one_thread
from castline.errors import InputError
from castline.evidence import Cast, Samples
from castline.media.container import probe
from castline.media.photos import PHOTO_ENDINGS, read_photo
from castline.media.pictures import Picture, read_pictures
from castline.media.sound import load_sound
from castline.models.choose import Choices
from castline.models.detections import Detections
from castline.models.face_finders import load_face_finder
from castline.models.segmentation import Segmenter
from castline.models.voice_embeddings import load_voice_embedder
from castline.perceive.faces import FaceReader
from castline.perceive.orientation import upright
from castline.perceive.picture import VideoStages
from castline.perceive.speech import WINDOW_TICKS, SpeechDetector
from castline.perceive.tracks import Face
from castline.perceive.voices import SegmentCutter
from castline.progress import Progress, silent
from castline.scoring.profiles import Profiles
from castline.scoring.scorer import Scorer

log = logging.getLogger("castline")

MAX_SAMPLE_SECONDS = 30
# A photo from a large camera takes a few hundred megabytes while it is read.
MAX_READERS = 4
# A portrait's face can be too large for the finders, so photos are searched at two sizes.
PHOTO_ZOOMS = (1.0, 0.45)
# A face this many times taller than any other is the photo's subject.
SUBJECT_SIZE = 1.6
# A clip's subject has at least this share of its talking.
SUBJECT_SHARE = 0.6

_last_read: dict[str, tuple[Cast, list[str]]] = {}
"""The cast that was last read, so that a batch reads it once for all of its videos."""


def read_cast(
    files: Mapping[str, list[Path]],
    choices: Choices,
    progress: Progress = silent,
    cores: int | None = 1,
) -> Cast:
    """A file that cannot be used is reported and passed over, unless none can.

    `cores` files are read at once; None takes all of the machine's.
    """
    states = [(path, path.stat()) for paths in files.values() for path in paths if path.exists()]
    stamps = [(path, state.st_size, state.st_mtime_ns) for path, state in states]
    if (key := repr((files, stamps, choices))) not in _last_read:
        _last_read.clear()
        _last_read[key] = _read(files, choices, progress, cores or machine_cores())
    cast, problems = _last_read[key]
    if problems and not len(cast.faces) + len(cast.voices):
        raise InputError(problems[0])
    for problem in problems:
        log.warning("Passed over: %s", problem)
    return cast


def _read(
    files: Mapping[str, list[Path]], choices: Choices, progress: Progress, cores: int
) -> tuple[Cast, list[str]]:
    reader, pool = SampleReader(choices), ThreadPoolExecutor(min(cores, MAX_READERS))
    try:
        with one_thread():
            samples = {
                name: {path: pool.submit(reader.read, name, path) for path in paths}
                for name, paths in files.items()
            }
            return _gathered(samples, reader.scorer, progress)
    finally:
        pool.shutdown(cancel_futures=True)


def _gathered(
    files: Mapping[str, Mapping[Path, Future[tuple[Samples, Samples]]]],
    scorer: Scorer,
    progress: Progress,
) -> tuple[Cast, list[str]]:
    problems: list[str] = []
    faces: list[Samples] = [Samples.none()]
    voices: list[Samples] = [Samples.none()]
    for done, (name, paths) in enumerate(files.items()):
        progress("Reading the cast", done, len(files))
        groups = []
        if not paths:
            problems.append(f"{name} has no samples in the cast. Add a photo or a recording.")
        for path, read in paths.items():
            try:
                face, voice = read.result()
                groups.append((path, face))
                voices.append(voice)
            except InputError as error:
                problems.append(str(error))
        alone = Samples.join([Samples.none(), *(group for _, group in groups if len(group) == 1)])
        faces.append(alone)
        for path, group in groups:
            if len(group) > 1:
                faces.append(_pick_out(group, alone, scorer))
                if not len(faces[-1]):
                    problems.append(f"{path} shows {len(group)} faces. Crop it to {name}'s.")
    progress("Reading the cast", len(files), len(files))
    return Cast(Samples.join(faces), Samples.join(voices)), problems


class SampleReader:
    """Loads each network only when a file needs it."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self.scorer = Scorer.for_weights({role: one.sha256 for role, one in choices.items()})

    def read(self, name: str, path: Path) -> tuple[Samples, Samples]:
        """The faces and the voice in one file."""
        if path.suffix.lower() in PHOTO_ENDINGS:
            return self._photo(name, path), Samples.none()
        return self._recording(name, path)

    def profile(self, name: str, path: Path) -> Profiles:
        """One row for a file that shows or holds one person."""
        face, voice = self.read(name, path)
        if len(face) > 1:
            raise InputError(f"{path} shows {len(face)} faces. Crop it to {name}'s.")
        rows = Profiles.stack([Profiles.of("voice", voice), Profiles.of("face", face)])
        return rows.pooled(np.ones((len(rows), 1), np.float32))

    def _photo(self, name: str, path: Path) -> Samples:
        """A row for each face that could be the photo's subject."""
        finder, reader = load_face_finder(self._choices["face finder"]), FaceReader(self._choices)
        rgb = read_photo(path)
        # A margin helps the finders with a photo that is cropped to the face.
        margin = max(rgb.shape) // 8
        padded = np.pad(rgb, [(margin, margin)] * 2 + [(0, 0)])
        picture = upright(finder, Picture.from_rgb(0, padded))
        found = Detections.join([finder([picture], zoom)[0] for zoom in PHOTO_ZOOMS]).merged()
        found = found[found.score >= finder.fair]
        if not len(found):
            raise InputError(f"{path} shows no face. Use a clearer photo of {name}.")
        heights = (found.box[:, 3] - found.box[:, 1]) * (found.score >= found.score.max() - 0.15)
        views = [
            reader.view(Face(0, 0, picture, found.box[n], found.points[n], found.score[n]), True)
            for n in np.flatnonzero(heights * SUBJECT_SIZE > heights.max())
        ]
        return _samples(name, [view.embedding() for view in views], [view.weight for view in views])

    def _recording(self, name: str, path: Path) -> tuple[Samples, Samples]:
        """The face and the voice that a clip or a sound file mostly holds."""
        source = probe(path)
        face = self._talking_face(name, path) if source.has_picture else Samples.none()
        voice = self._main_voice(name, path) if source.has_sound else Samples.none()
        if not len(face) + len(voice):
            raise InputError(f"{path} has no speech and no one clear face. Use another of {name}.")
        return face, voice

    def _talking_face(self, name: str, path: Path) -> Samples:
        stages = VideoStages(self._choices)
        for picture in takewhile(lambda p: p.time < MAX_SAMPLE_SECONDS, read_pictures(path)):
            stages.push(picture)
        seen = stages.flush()
        talking = np.bincount(
            seen.observations.track, expit(seen.observations.motion), len(seen.tracks)
        )
        rows = _main_rows(seen.tracks.embedding, talking, self.scorer.face.middle)
        if talking[rows].sum() <= SUBJECT_SHARE * talking.sum():
            return Samples.none()
        tracks = seen.tracks[rows]
        return _samples(name, [unit(tracks.weight @ tracks.embedding)], [tracks.weight.max()])

    def _main_voice(self, name: str, path: Path) -> Samples:
        speech = self._choices["speech"]
        detector = SpeechDetector(Segmenter(speech.path, speech.device), hop_ticks=WINDOW_TICKS)
        cutter = SegmentCutter(detector, load_voice_embedder(self._choices["voice embedding"]))
        heard = [*detector.push(load_sound(path, end=MAX_SAMPLE_SECONDS)), *detector.flush()]
        segments = [segment for block in heard for segment in cutter.push(block)] + cutter.flush()
        embeddings, weights = [p.embedding[0] for p in segments], [p.weight[0] for p in segments]
        samples = _samples(name, embeddings, weights) if segments else Samples.none()
        # Short segments of one voice differ much, so only those unlike the rest are left out.
        return samples[
            _main_rows(samples.embedding, samples.weight, self.scorer.voice.different / 2)
        ]


def _samples(name: str, embeddings: list[Array], weights: list[float]) -> Samples:
    return Samples(
        np.full(len(embeddings), name), np.array(embeddings), np.array(weights, np.float32)
    )


def _main_rows(embeddings: Array, weights: Array, alike_cosine: float) -> Array:
    """The rows of the person who holds the most weight."""
    if not len(embeddings):
        return np.empty(0, int)
    alike = embeddings @ embeddings.T > alike_cosine
    return np.flatnonzero(alike[(alike @ weights).argmax()])


def _pick_out(group: Samples, known: Samples, scorer: Scorer) -> Samples:
    """The one face of a group photo that matches the person's other photos, if just one does."""
    if not len(known):
        return Samples.none()
    person = Profiles.of("face", known).pooled(np.ones((len(known), 1)))
    alike = scorer.all_pairs(Profiles.of("face", group), person).face[:, 0] > 0
    return group[alike] if alike.sum() == 1 else Samples.none()
