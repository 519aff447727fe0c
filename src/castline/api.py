"""The whole method, top to bottom: perceive, decide, correct and save."""

import logging
import os
import weakref
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from castline.analysis import Analysis
from castline.cast.erasure import Erasure
from castline.corrections.apply import decide_corrected
from castline.corrections.words import with_words
from castline.errors import DamagedError
from castline.evidence import Evidence, Source
from castline.media.arrays import Sound, save_sound
from castline.media.container import probe
from castline.models.choose import Choices, choose_models
from castline.papers.hu2015.frame_naming import name_frames
from castline.papers.hu2015.hints import cast_model_hints, weighed
from castline.perceive import run
from castline.progress import Progress, silent
from castline.rerun import Run
from castline.settings import Casts, Settings
from castline.store.folder import Folder, evidence_name
from castline.store.outputs import note_source
from castline.words.choose import WordOptions
from castline.words.given import Transcript
from castline.words.vocabulary import Vocabulary

log = logging.getLogger("castline")


def analyze(
    video: str | Path | Sound,
    cast: Casts = None,
    *,
    subtitles: Transcript | None = None,
    keep_times: bool = False,
    transcribe: bool | str | Path = False,
    language: str | None = None,
    vocabulary: Vocabulary = (),
    sample_rate: int | None = None,
    cast_model: str | Path | None = None,
    directions: str | Path | None = None,
    microphones: str | Path | None = None,
    output: str | Path | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Analysis:
    """Find who speaks when, where their face is, and what their name is.

    An analysis that is already there keeps its evidence, cast, words, directions and corrections,
    until others are given.

    Args:
        video: A video or sound file, or an array of sound samples.
        cast: One cast folder or several. An empty list drops the cast of an earlier run.
        subtitles: A subtitle file or a transcript: a path, or segments such as whisperX's result.
        keep_times: Leave the subtitles' times alone, even if they do not fit the speech.
        transcribe: Hear the words with Whisper: True, a size such as "base", or a model's folder.
        language: The language to transcribe, such as "en". By default it is detected.
        vocabulary: Names and terms for Whisper to spell as given, or a text file of them.
        sample_rate: The samples a second of an array of sound.
        cast_model: A file from `castline train`.
        directions: A log of sound directions.
        microphones: The layout of the array that recorded the file, to find directions from.
        output: The folder to save in. By default it is `VIDEO.castline`, beside the video.
            For an array it is a temporary folder, which goes when the analysis does.
        progress: Called with a step's name, the work done and the whole.
        **options: Fields of `Settings`, such as `speakers=3`.
    """
    settings = Settings(**options)
    wanted = WordOptions(subtitles, keep_times, transcribe, language, vocabulary)
    scratch = None
    if not isinstance(video, str | os.PathLike):
        scratch = None if output else TemporaryDirectory(prefix="castline-")
        output = scratch.name if scratch else Path(output or "")
        video = save_sound(video, sample_rate, Folder(output))
    source = probe(video, settings.sound_track)
    note_source(Path(video))
    choices = choose_models(settings, progress)
    job = Run(Folder(output or f"{video}.castline"), source, settings, progress)
    members, trained = job.cast(cast, cast_model, choices)
    bearings = job.directions(directions, microphones)

    with job.locked() as (folder, erasure):
        words = job.words(wanted, members, erasure)
        name, evidence = _perceive(folder, source, choices, settings, erasure, progress)
        evidence = replace(evidence, directions=bearings)
        words = job.in_time(words, evidence)
        if trained:
            hints = cast_model_hints(trained, evidence, settings.sound_track, progress)
            members = weighed(evidence, members, hints, settings)
        members = erasure.of_cast(members)
        history = job.history(evidence, members, words)

        if trained and settings.method == "hu2015":
            result = name_frames(trained, evidence, settings.sound_track, progress)
            result = with_words(result, evidence, members, words, ())
        else:
            result = job.unchanged(name, members, words) or decide_corrected(
                evidence, members, words, settings, history.done
            )
            result = with_words(result, evidence, members, words, history.done)
        job.save(result, name, members, bearings, history)
        analysis = Analysis.open(folder)
    if scratch:
        weakref.finalize(analysis, scratch.cleanup)
    for note in result.notes:
        log.warning("%s", note)
    return analysis


def _perceive(
    folder: Folder,
    source: Source,
    choices: Choices,
    settings: Settings,
    erasure: Erasure,
    progress: Progress,
) -> tuple[str, Evidence]:
    """The evidence's file name, and the evidence, which is made only if that file is not there."""
    weights = {role: choice.sha256 for role, choice in choices.items()}
    name = evidence_name(source.fingerprint, settings.sound_track, run.VERSION, [*weights.values()])
    try:
        evidence = folder.load_evidence(name)
    except DamagedError:
        evidence = run.perceive(source, choices, folder.chunks(name), settings, progress)
        evidence = erasure.of_evidence(evidence)
        folder.save_evidence(name, evidence)
    source = replace(evidence.source, path=source.path)
    return name, replace(evidence, source=source, weights=weights)
