"""A batch, top to bottom: find the videos, analyse those not done, link their people."""

import logging
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from castline.batch.cluster import check_cluster, run_on_cluster
from castline.batch.job import Job, Recipe, Report, earlier_casts, notices
from castline.batch.links import Link, SavedLinks
from castline.batch.local import run_locally
from castline.batch.naming import Carried, link_archive
from castline.batch.videos import analysis_of, find_videos
from castline.batch.watchdog import MAX_STALL_SECONDS, STALL_SECONDS
from castline.cast.enrolment import read_cast
from castline.cast.folder import cast_files
from castline.errors import InputError, MissingExtraError
from castline.models.choose import Choices, choose_models
from castline.papers.hu2015.cast_model import CastModel
from castline.progress import Progress, silent
from castline.settings import Casts, Device, ModelSet, Settings, cast_folders
from castline.store.layout import check_writable
from castline.words.choose import WordOptions
from castline.words.vocabulary import Vocabulary, vocabulary_terms

log = logging.getLogger("castline")


@dataclass(frozen=True)
class Archive:
    """What a batch did and found."""

    reports: tuple[Report, ...]
    """One for each video."""
    links: tuple[Link, ...]
    """Everyone who is in two videos or more, those in the most videos first."""
    carried: tuple[Carried, ...]
    """Everyone who got a name through a link."""


def analyze_archive(
    folder: str | Path,
    cast: Casts = None,
    *,
    output: str | Path | None = None,
    transcribe: bool | str = False,
    language: str | None = None,
    vocabulary: Vocabulary = (),
    keep_times: bool = False,
    cast_model: str | Path | None = None,
    models: str | Path | None = None,
    model_set: ModelSet = "auto",
    cores: int | None = None,
    device: Device = "cpu",
    workers: int | None = None,
    stall: float = STALL_SECONDS,
    ray: str | None = None,
    progress: Progress = silent,
    on_report: Callable[[Report], None] = lambda report: None,
) -> Archive:
    """Analyse every video under a folder that is not yet done, and link people across them.

    Workers are new processes, so call this under `if __name__ == "__main__":` in a script. The
    arguments that are not listed here are those of `analyze` and `Settings`.

    Args:
        folder: A folder with videos anywhere under it.
        cast: One cast folder or several. None leaves each analysis its own, and `[]` drops them.
        output: A folder for the analyses. By default each goes beside its video.
        cores: How many cores all the workers may take together.
        workers: How many videos to analyse at once. By default there is one for every two cores.
        stall: The seconds after which a video that makes no progress is given up.
        ray: The `HOST:PORT` of a Ray cluster to run on.
        on_report: Called as each video finishes or fails.
    """
    WordOptions(None, keep_times, transcribe, language, vocabulary)  # It checks them.
    _check(transcribe, cores, workers, stall, ray)
    models = models and Path(models).resolve()
    recipe = Recipe(
        Settings(models=models, model_set=model_set, cores=cores, device=device),
        None if cast is None else tuple(one.resolve() for one in cast_folders(cast)),
        Path(cast_model).resolve() if cast_model else None,
        str(Path(str(transcribe)).resolve()) if Path(str(transcribe)).is_dir() else transcribe,
        language,
        stall,
        tuple(vocabulary_terms(vocabulary)),
        keep_times,
    )
    source, root = Path(folder).resolve(), Path(output or folder).resolve()
    videos = find_videos(source, recipe.casts or (), root)
    remembered = {Path(one) for v in videos for one in earlier_casts(analysis_of(v, source, root))}
    videos = {v: words for v, words in videos.items() if remembered.isdisjoint(v.parents)}
    if recipe.cast_model:
        CastModel(recipe.cast_model)
    # A cluster's GPUs need not be on this node.
    here = replace(recipe.settings, device="cpu") if ray else recipe.settings
    with notices() as of_models:
        choices = choose_models(here, progress)
    for notice in of_models:
        log.warning("%s", notice)
    digest, weights = recipe.digest(choices), tuple(choice.sha256 for choice in choices.values())
    jobs = [
        Job(video, words, analysis_of(video, source, root), recipe, digest, weights)
        for video, words in videos.items()
    ]
    SavedLinks.refuse_newer(root)
    reports = {
        job.video: Report(job.video, job.analysis, "skipped") for job in jobs if job.is_done()
    }

    # The largest go first, so that no worker is left alone with one at the end.
    if due := sorted((job for job in jobs if job.video not in reports), key=lambda job: -job.size):
        check_writable(root)
        general = {*of_models, *_cast_notices(recipe, choices, progress)}
        running = run_on_cluster(due, ray) if ray else run_locally(due, workers, cores)
        for report in _with_progress(running, due, progress):
            own = tuple(notice for notice in report.notices if notice not in general)
            reports[report.video] = replace(report, notices=own)
            on_report(reports[report.video])

    in_order = tuple(reports[job.video] for job in jobs)
    finished = [report.analysis for report in in_order if report.state != "failed"]
    links, carried = link_archive(root, finished, progress)
    return Archive(in_order, tuple(links), tuple(carried))


def _check(
    transcribe: bool | str,
    cores: int | None,
    workers: int | None,
    stall: float,
    ray: str | None,
) -> None:
    if transcribe and not ray and not find_spec("faster_whisper"):
        raise MissingExtraError("Transcription", "transcribe")
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers is {workers}. Give 1 or more.")
    if not 0 < stall <= MAX_STALL_SECONDS:
        raise InputError(f"--stall is {stall:g}. Give seconds above 0, and at most a week's.")
    if ray is not None:
        if cores or workers:
            raise InputError("A Ray cluster has its own cores. Leave out --cores and --workers.")
        check_cluster(ray)


def _cast_notices(recipe: Recipe, choices: Choices, progress: Progress) -> list[str]:
    """Read the cast once here, so that its notices are not repeated for every video."""
    with notices() as said:
        read_cast(cast_files(recipe.casts or ()), choices, progress)
    for notice in said:
        log.warning("%s", notice)
    return said


def _with_progress(
    running: Generator[Report, None, None], jobs: Sequence[Job], progress: Progress
) -> Generator[Report, None, None]:
    """Progress is counted in bytes, which tell the time left better than files do."""
    sizes = {job.video: job.size + 1 for job in jobs}
    step, done, total = f"Analysing {len(jobs)} files", 0, sum(sizes.values())
    progress(step, done, total)
    with closing(running):
        for report in running:
            done += sizes[report.video]
            progress(step, done, total)
            yield report
