"""The whole method, top to bottom: perceive once, then decide."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from castline.analysis import Analysis
from castline.cast.enrolment import read_cast
from castline.cast.folder import cast_files
from castline.errors import InputError
from castline.evidence import Cast, Directions, Evidence, Source
from castline.media.container import probe
from castline.models.choose import Choices, choose_models
from castline.papers.hu2015.cast_model import CastModel
from castline.papers.hu2015.frame_naming import name_frames
from castline.papers.hu2015.hints import cast_model_hints
from castline.papers.hu2015.weighing import with_cast_model
from castline.perceive import run
from castline.progress import Progress, silent
from castline.settings import Casts, Settings, cast_folders, check_one_of
from castline.store.arrays import DamagedError
from castline.store.folder import Folder, Inputs, evidence_name
from castline.tables.directions import read_directions
from castline.words.choose import settle_words

log = logging.getLogger("castline")


def analyze(
    video: str | Path,
    cast: Casts = None,
    *,
    subtitles: str | Path | None = None,
    transcribe: bool | str | Path = False,
    language: str | None = None,
    cast_embeddings: Cast | None = None,
    cast_model: str | Path | None = None,
    directions: str | Path | None = None,
    microphones: str | Path | None = None,
    output: str | Path | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Analysis:
    """Find who speaks when, where their face is, and what their name is.

    `cast` is one cast folder or several. The analysis is saved in the folder `output`, by default
    `VIDEO.castline` beside the video; evidence that is already there is reused. Other keywords are
    the fields of `Settings`, such as `speakers=3`.

    `subtitles` is a subtitle file or a Whisper transcript. Without one, `transcribe` (True, a size
    of Whisper such as "base", or a model's folder) hears the words in `language`. `cast_model` is
    a file from `castline train`. `directions` is a log of sound directions; `microphones` is the
    layout of the array that recorded the file, from which castline finds them itself.
    `cast_embeddings` is the cast as already read, for a caller with many videos.
    """
    chosen = Settings(**settings)
    source = probe(video, chosen.sound_track)
    members = cast_files(cast_folders(cast))
    trained = CastModel(cast_model) if cast_model else None
    if chosen.method == "hu2015" and trained is None:
        raise InputError(
            "The method hu2015 needs a model from `castline train`. Give --cast-model."
        )
    bearings = _directions(source, directions, microphones, chosen.sound_track)
    choices = choose_models(chosen, progress)
    known = replace(cast_embeddings or read_cast(members, choices, progress), directions=bearings)

    files = (*cast_folders(cast), cast_model, directions, microphones)
    given = tuple(str(Path(file).resolve()) for file in files if file)

    folder = Folder(output or f"{video}.castline")
    folder.claim()
    with folder.lock:
        settle_words(
            folder,
            source,
            chosen,
            progress,
            subtitles=subtitles,
            transcribe=transcribe,
            language=language,
        )
        name, evidence = _evidence(folder, source, choices, chosen, progress)
        by_paper = None
        if trained:
            hints = cast_model_hints(trained, evidence, chosen.sound_track, progress)
            known = with_cast_model(evidence, known, hints, chosen)
            if chosen.method == "hu2015":
                by_paper = name_frames(trained, evidence, chosen.sound_track, progress)
        inputs = Inputs(name, folder.save_cast(known), chosen, given=given)
        analysis = Analysis.decide(folder, inputs, evidence, known, by_paper)
    for note in analysis.result.notes:
        log.warning("%s", note)
    return analysis


def _directions(
    source: Source, log_file: str | Path | None, layout: str | Path | None, track: int | None
) -> Directions:
    check_one_of(log_file, layout)
    if layout:
        from castline.perceive.directions import locate  # Its imports take half a second.

        return locate(source.path, layout, track)
    return read_directions(log_file) if log_file else Directions.none()


def _evidence(
    folder: Folder, source: Source, choices: Choices, settings: Settings, progress: Progress
) -> tuple[str, Evidence]:
    weights = [choice.sha256 for choice in choices.values()]
    name = evidence_name(source.fingerprint, settings.sound_track, run.VERSION, weights)
    try:
        evidence = folder.load_evidence(name)
    except DamagedError:
        evidence = run.perceive(source, choices, folder.chunks(name), settings, progress)
        folder.save_evidence(name, evidence)
    return name, replace(evidence, source=replace(evidence.source, path=source.path))
