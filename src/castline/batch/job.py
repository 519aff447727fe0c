"""One video's work: knowing whether it is done, and doing it in whichever process is given it."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from castline.analysis import Analysis, load
from castline.api import analyze
from castline.batch.profiles import speakers_of
from castline.batch.watchdog import STALL_SECONDS, watchdog
from castline.cast.folder import cast_files
from castline.errors import CastlineError, DamagedError, InputError, ModelError, explain
from castline.media.container import fingerprint
from castline.models.choose import Choices, choose_models, keeping_to
from castline.perceive import run
from castline.progress import Progress
from castline.settings import Settings
from castline.store.folder import Folder
from castline.store.layout import RECEIPT
from castline.store.records import load_document, save_document

log = logging.getLogger("castline")

# One analysis keeps about this many cores busy.
CORES = 2
# A worker can die through no fault of its video, so each video gets this many tries.
TRIES = 2
# Finding embedded subtitles reads a whole file and reports no progress. Allow for a slow disk.
BYTES_PER_SECOND = 20e6


@dataclass(frozen=True)
class Recipe:
    """What every video of a batch is analysed with."""

    settings: Settings
    casts: tuple[Path, ...] | None = None
    """None leaves each analysis the cast that it has."""
    cast_model: Path | None = None
    transcribe: bool | str = False
    language: str | None = None
    stall_seconds: float = STALL_SECONDS
    vocabulary: tuple[str, ...] = ()
    keep_times: bool = False

    def digest(self, choices: Choices) -> str:
        """Changes with the contents of the cast and the models, wherever their files are."""
        cast = {
            name: [*map(fingerprint, files)] for name, files in cast_files(self.casts or ()).items()
        }
        trained = self.cast_model and fingerprint(self.cast_model)
        weights = [choice.sha256 for choice in choices.values()]
        parts = (
            sorted(cast.items()),
            trained,
            weights,
            self.transcribe,
            self.language,
            self.casts == (),
            *self.vocabulary,
            *["keep times"] * self.keep_times,
        )
        return hashlib.sha256(repr((run.VERSION, *parts)).encode()).hexdigest()


@dataclass(frozen=True)
class Report:
    """What became of one video."""

    video: Path
    analysis: Path
    state: Literal["analysed", "skipped", "failed"]
    problem: str = ""
    """Why it failed."""
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Receipt:
    """What a finished analysis was made from."""

    inputs: list[str | None]
    stamp: list[int]
    """The video's size and date."""
    fingerprint: str
    casts: tuple[str, ...] = ()
    """The analysis's cast folders, whose clips a later batch must not take for videos."""


@dataclass(frozen=True)
class Job:
    video: Path
    subtitles: Path | None
    analysis: Path
    recipe: Recipe
    digest: str
    weights: tuple[str, ...]
    """The checksums of the models that the batch chose."""

    @property
    def size(self) -> int:
        return self.video.stat().st_size if self.video.is_file() else 0

    def is_done(self) -> bool:
        """Decodes nothing, and reads from the video only if its size or date has changed."""
        try:
            kept = load_document(self.analysis / RECEIPT, Receipt)
            if kept.inputs != self._inputs() or not Folder(self.analysis).is_whole():
                return False
            if kept.stamp == self._stamp():
                return True
            if kept.fingerprint != (now := self.receipt()).fingerprint:
                return False
        except (InputError, OSError):
            return False
        with suppress(OSError):  # It only spares the next batch the reading.
            save_document(self.analysis / RECEIPT, replace(now, casts=kept.casts))
        return True

    def run(self, cores: int) -> Report:
        """Whatever goes wrong with a video goes into its report, but a stall ends the process."""
        limit = self.recipe.stall_seconds + self.size / BYTES_PER_SECOND
        with notices() as said, watchdog(limit) as progress, keeping_to(self.weights):
            try:
                report = self._run(cores, progress)
            except (CastlineError, OSError) as error:
                report = self.failed(explain(error))
            except Exception as error:
                report = self.failed(f"{type(error).__name__}: {' '.join(str(error).split())}")
        return replace(report, notices=tuple(dict.fromkeys(said)))

    def failed(self, problem: str) -> Report:
        return Report(self.video, self.analysis, "failed", problem)

    def crashed(self) -> Report:
        return self.failed(
            f"Its worker died or stalled {TRIES} times. Check that it plays, and that memory is "
            "free. On a slow machine, raise --stall."
        )

    def _run(self, cores: int, progress: Progress) -> Report:
        choices = choose_models(self.recipe.settings, progress)
        if tuple(choice.sha256 for choice in choices.values()) != self.weights:
            raise ModelError("A worker has other models than the batch. Give --model-set.")
        receipt = self.receipt()  # Taken first: a file may still be being copied in.
        if self.analysis.is_dir():
            # Another run's video, or a newer castline's, is reported and left alone.
            with Folder(self.analysis).held(), suppress(DamagedError):
                load_document(self.analysis / RECEIPT, Receipt)
        earlier = self._earlier(receipt.fingerprint)
        adopted = earlier is not None and self._serves(earlier, choices)
        if not adopted:
            self._analyze(earlier, cores, progress)
        speakers_of(self.analysis)
        casts = earlier_casts(self.analysis, from_receipt=False)
        save_document(self.analysis / RECEIPT, replace(receipt, casts=casts))
        return Report(self.video, self.analysis, "skipped" if adopted else "analysed")

    def _earlier(self, contents: str) -> Analysis | None:
        with suppress(InputError):
            if (analysis := load(self.analysis)).result.source.fingerprint == contents:
                return analysis
        return None

    def _serves(self, earlier: Analysis, choices: Choices) -> bool:
        """Whether `castline analyze` made it, and the batch has nothing to add."""
        recipe, weights = self.recipe, {role: choice.sha256 for role, choice in choices.items()}
        has_words = bool(earlier.folder.load_words().passages)
        return (
            not (self.analysis / RECEIPT).exists()
            and earlier.folder.is_whole()
            and recipe.casts is None
            and not recipe.cast_model
            and (has_words or not (self.subtitles or recipe.transcribe))
            and earlier.evidence.weights.items() <= weights.items()
        )

    def _analyze(self, earlier: Analysis | None, cores: int, progress: Progress) -> None:
        recipe, settings = self.recipe, replace(self.recipe.settings, cores=cores)
        if earlier:
            own = earlier.inputs.settings
            kept = ("speakers", "min_speakers", "max_speakers", "sound_track", "without")
            settings = replace(settings, **{name: getattr(own, name) for name in kept})
        # Words that the user gave from another file stay.
        origin = Path(earlier.folder.load_words(earlier.inputs.recording).origin if earlier else "")
        given = origin.is_file() and origin.name not in (self.video.name, _name(self.subtitles))
        subtitles = None if given else self.subtitles
        transcribe = False if given or subtitles else recipe.transcribe
        analyze(
            self.video,
            recipe.casts,
            subtitles=subtitles,
            transcribe=transcribe,
            language=recipe.language if transcribe else None,
            vocabulary=recipe.vocabulary if transcribe else (),
            keep_times=recipe.keep_times and not given,
            cast_model=recipe.cast_model,
            output=self.analysis,
            progress=progress,
            **vars(settings),
        )

    def receipt(self) -> Receipt:
        stamp, contents = self._stamp(), fingerprint(self.video)
        return Receipt(self._inputs(), stamp, contents)

    def _inputs(self) -> list[str | None]:
        return [self.digest, fingerprint(self.subtitles) if self.subtitles else None]

    def _stamp(self) -> list[int]:
        state = self.video.stat()
        return [state.st_size, state.st_mtime_ns]


def earlier_casts(analysis: Path, from_receipt: bool = True) -> tuple[str, ...]:
    """The cast folders that an analysis remembers. A receipt is far quicker to read."""
    with suppress(InputError, OSError):
        if from_receipt and (analysis / RECEIPT).exists():
            return load_document(analysis / RECEIPT, Receipt).casts
        if earlier := Folder(analysis).earlier():
            return earlier[0].casts
    return ()


def _name(file: Path | None) -> str:
    return file.name if file else ""


@contextmanager
def notices() -> Iterator[list[str]]:
    """Collect castline's notices in place of showing them."""
    said: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        said.append(record.getMessage())
        return False

    log.addFilter(keep)
    try:
        yield said
    finally:
        log.removeFilter(keep)
