"""What a run of `analyze` is given: by the user now, or else by the run before it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from castline.cast.enrolment import read_cast
from castline.cast.erasure import Erasure
from castline.cast.folder import cast_files, is_empty
from castline.corrections.apply import newly_named
from castline.corrections.constraints import Constraints
from castline.corrections.entries import History
from castline.corrections.log import Log
from castline.errors import DamagedError, InputError
from castline.evidence import Cast, Directions, Evidence, Source
from castline.media.tracks import choose_tracks
from castline.models.choose import Choices
from castline.papers.hu2015.cast_model import CastModel
from castline.progress import Progress
from castline.result import NUMBERED, Result, Words
from castline.settings import Casts, Settings, cast_folders, check_one_of
from castline.store.folder import Folder, Inputs
from castline.store.layout import moved_with
from castline.tables.directions import read_directions
from castline.words.choose import WordOptions, choose_words
from castline.words.retiming import retimed
from castline.words.timing import Speech

log = logging.getLogger("castline")


class Run:
    def __init__(self, folder: Folder, source: Source, settings: Settings, progress: Progress):
        self._folder, self._source, self._progress = folder, source, progress
        self._settings = settings
        self._inputs = Inputs("", "", settings, recording=self._recording(settings.sound_track))
        self._earlier, self._was = folder.earlier() or (self._inputs, Path(source.path))
        self._log = Log(folder.path, self._inputs.recording)
        self._kept_words = Words()

    def cast(
        self, given: Casts, model: str | Path | None, choices: Choices
    ) -> tuple[Cast, CastModel | None]:
        """The cast's embeddings, and the model trained for it if there is one."""
        folders = (
            cast_folders(given) if given is not None else [*map(self._now, self._earlier.casts)]
        )
        if given is None and not model and self._earlier.cast_model:
            model = self._now(self._earlier.cast_model)
        if self._settings.method == "hu2015" and not model:
            raise InputError(
                "The method hu2015 needs a model from `castline train`. Give --cast-model."
            )
        trained = CastModel(model) if model else None
        self._inputs = replace(
            self._inputs, casts=_absolute(*folders), cast_model="".join(_absolute(model))
        )
        self._give(*folders, model)
        if given is None:
            if not folders or not all(map(Path.is_dir, folders)):
                return self._stored_cast(choices), trained
            folders = [folder for folder in folders if not is_empty(folder)]
        return read_cast(
            cast_files(folders), choices, self._progress, self._settings.cores
        ), trained

    def directions(self, file: str | Path | None, layout: str | Path | None) -> Directions:
        check_one_of(file, layout)
        self._give(file, layout)
        if layout:
            from castline.perceive.directions import locate  # Its imports take half a second.

            return locate(self._source.path, layout, self._settings.sound_track)
        if file:
            return read_directions(file)
        with suppress(DamagedError):
            if self._earlier.cast and self._earlier.recording == self._inputs.recording:
                self._give(*(path for path in self._earlier.given if Path(path).is_file()))
                return self._folder.load_cast(self._earlier.cast)[1]
        return Directions.none()

    @contextmanager
    def locked(self) -> Iterator[tuple[Folder, Erasure]]:
        self._folder.claim()
        with self._folder.lock:
            self._earlier = (self._folder.earlier() or (self._earlier,))[0]
            self._adopt_format_1()
            yield self._folder, Erasure(self._log)

    def words(self, options: WordOptions, cast: Cast, erasure: Erasure) -> Words:
        """They are saved at once, so that a run that is stopped need not transcribe again."""
        recording, kept, last = self._inputs.recording, Words(), Words()
        try:
            kept, last = self._folder.load_words(recording), self._folder.load_words()
        except InputError:
            if options.subtitles is None:
                raise
        known = (
            {*cast.names, *Constraints(self._log.read().done).held} if options.transcribe else ()
        )
        names = sorted(n for n in known if not NUMBERED.fullmatch(n) and not erasure.knows(n))
        words = choose_words(options, kept, names, self._source, self._settings, self._progress)
        words = erasure.of_words(replace(words, recording=recording))
        if last.passages and not words.passages:
            log.warning(
                "The earlier words were for another file or sound track, and are set aside."
            )
        self._kept_words = kept
        if words != last and (words.passages or last.passages):
            self._folder.save_words(words)
        return words

    def in_time(self, words: Words, evidence: Evidence) -> Words:
        """Subtitles are brought into time with the speech once, and saved so."""
        if words.passages and not words.in_time:
            words = replace(retimed(words, Speech.of(evidence)), in_time=True)
            self._folder.save_words(words)
        return words

    def history(self, evidence: Evidence, cast: Cast, words: Words) -> History:
        """The corrections of this recording, and a rename for each whom a new cast recognises."""
        is_same = self._earlier.recording == self._inputs.recording
        history = self._log.read(self._earlier.corrections if is_same else 0)
        for other in () if history.entries else self._log.others():
            log.warning(
                "%s was made for a different file or sound track, so it is not applied. If the two "
                "play alike, rename it to %s.",
                other.path,
                self._log.path.name,
            )
        if self._settings.method != "default":
            if history.done:
                method = self._settings.method
                log.warning("The method %s ignores your corrections. They are kept.", method)
            return history
        for correction in newly_named(evidence, cast, words, self._settings, history.done):
            self._log.append(correction)
            history = history.after(correction)
        return history

    def unchanged(self, evidence: str, cast: Cast, words: Words) -> Result | None:
        """The saved result, if someone was forgotten in it and nothing is new.

        Without their embeddings, deciding again could move other people's doubtful turns.
        """
        earlier, history = self._earlier, self._log.read()
        if (
            any(step.forgotten for step in history.done)
            and (earlier.evidence, earlier.corrections) == (evidence, history.entries)
            and _deciding(earlier.settings) == _deciding(self._settings)
            and words.passages == self._kept_words.passages
        ):
            with suppress(DamagedError):
                if _alike(self._folder.load_cast(earlier.cast)[0], cast):
                    result = self._folder.load_result()[0]
                    return replace(result, source=replace(result.source, path=self._source.path))
        return None

    def save(
        self, result: Result, evidence: str, cast: Cast, directions: Directions, history: History
    ) -> None:
        name = self._folder.save_cast(cast, directions)
        inputs = replace(self._inputs, evidence=evidence, cast=name, corrections=history.entries)
        with suppress(InputError):  # People keep their colours and digits.
            seats, names = self._folder.load_result()[0].seats, {p.name for p in result.people}
            result = replace(result, seats=tuple(seat for seat in seats if seat[0] in names))
        self._folder.save_result(result, inputs)
        self._folder.sweep()

    def _recording(self, track: int | None) -> str:
        """Choosing the one track that is heard by default makes no other recording of the file."""
        if track is not None:
            with suppress(InputError):
                if choose_tracks(self._source.path).heard != (track,):
                    return f"{self._source.fingerprint[:12]}-track-{track}"
        return self._source.fingerprint[:12]

    def _adopt_format_1(self) -> None:
        """Format 1 kept one log for a file. It belongs to the track that was last analysed."""
        earlier = self._earlier
        if earlier.recording == self._source.fingerprint[:12]:
            own = self._recording(earlier.settings.sound_track)
            if own != earlier.recording:
                self._earlier = replace(earlier, recording=own)
                if (words := self._folder.load_words(earlier.recording)).passages:
                    self._folder.save_words(replace(words, recording=own))
                with suppress(FileNotFoundError):
                    path = self._folder.path
                    Log(path, earlier.recording).path.rename(Log(path, own).path)

    def _stored_cast(self, choices: Choices) -> Cast:
        """The embeddings of a cast whose folder is gone. They serve only the same models."""
        with suppress(DamagedError):
            cast = self._folder.load_cast(self._earlier.cast)[0] if self._earlier.cast else Cast()
            if not len(cast.faces) + len(cast.voices):
                return Cast()
            weights = self._folder.load_evidence(self._earlier.evidence).weights
            if all(weights.get(r) == c.sha256 for r, c in choices.items() if "embedding" in r):
                return Cast(cast.faces, cast.voices)
        if not self._earlier.casts and not self._folder.is_whole():
            return Cast()
        raise InputError(
            f"The cast of {self._folder.path} is no longer where it was. Give --cast, or --no-cast "
            "to go on without its names."
        )

    def _now(self, path: str) -> Path:
        places = (Path(path), *moved_with(Path(path), self._was, Path(self._source.path)))
        return next(filter(Path.exists, places), Path(path))

    def _give(self, *paths: str | Path | None) -> None:
        given = dict.fromkeys(self._inputs.given + _absolute(*paths))
        self._inputs = replace(self._inputs, given=tuple(given))


def _absolute(*paths: str | Path | None) -> tuple[str, ...]:
    return tuple(str(Path(path).resolve()) for path in paths if path)


def _deciding(settings: Settings) -> Settings:
    """Without what only says how the evidence is got."""
    return replace(settings, models=None, model_set="auto", cores=None, device="cpu")


def _alike(first: Cast, second: Cast) -> bool:
    return all(
        np.array_equal(ours.name, theirs.name)
        and np.allclose(ours.weight, theirs.weight, atol=1e-4)
        for ours, theirs in zip(vars(first).values(), vars(second).values(), strict=True)
    )
