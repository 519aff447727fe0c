"""An analysis: a saved result, and what can be done with it."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from castline.cast.folder import files_in
from castline.corrections.correctable import Correctable
from castline.corrections.propose import person_named
from castline.errors import InputError
from castline.export import Placement
from castline.export.captions.rules import Overrides, Rules, choose_rules
from castline.progress import Progress, silent
from castline.result import Caption, Faces, FoundName, Person, Result, Turn
from castline.store.folder import Folder
from castline.store.layout import moved_with
from castline.store.outputs import OverwriteError, check_output

if TYPE_CHECKING:
    from pandas import DataFrame
    from PIL.Image import Image
    from pyannote.core import Annotation

    from castline.corrections.queue import Doubt
    from castline.edit.render import Renderer
    from castline.export.captions.check import CaptionCheck
    from castline.export.captions.layout import Shown
    from castline.export.captions.track import Track
    from castline.export.interchange import Table


class Analysis(Correctable):
    """A saved result, which can be read, corrected and exported. `analyze` and `load` give one.

    Each correction is on disk before its method returns, and gives an `Outcome` that says what
    else changed.
    """

    @property
    def path(self) -> Path:
        """The analysis's folder."""
        return self.folder.path

    @property
    def people(self) -> tuple[Person, ...]:
        """Everyone who speaks, in order of first turn; then cast members who are only seen."""
        return self.result.people

    @property
    def turns(self) -> tuple[Turn, ...]:
        """Who speaks when, in order of start."""
        return self.result.turns

    @property
    def faces(self) -> Faces:
        """Every face's box, pose, person and chance of speaking, 25 times a second."""
        return self.result.faces

    @property
    def captions(self) -> tuple[Caption, ...]:
        """The words in captions, each with its speaker. Empty if no words were given."""
        return self.result.captions

    @property
    def names(self) -> tuple[FoundName, ...]:
        """The names that the recording shows or says. `rename` accepts one that is only offered."""
        return self.result.names

    def queue(self) -> "list[Doubt]":
        """The turns most worth checking, best first, each with the reason."""
        from castline.corrections.queue import doubts

        claims = [claim for step in self.history.done for claim in step.claims]
        return doubts(self.result, self.evidence, claims)

    def save_to_cast(
        self, name: str, cast: str | Path, *, without_photos: Collection[int] = ()
    ) -> list[Path]:
        """Write a named person's best photos and voice samples into a cast folder.

        Args:
            name: The person.
            cast: The cast folder, which is made if it is not there.
            without_photos: The photos to leave out, counted from 1.

        Returns:
            The files that were written.
        """
        from castline.cast.samples import save_samples

        evidence, track = self.evidence, self.inputs.settings.sound_track
        result, renames = (
            self._with_video(),
            [r for step in self.history.done for r in step.renames],
        )
        return save_samples(result, evidence, name, Path(cast), track, without_photos, renames)

    def export(
        self,
        file: str | Path,
        *,
        placement: Placement | None = None,
        preset: str | None = None,
        rules: Overrides | None = None,
        beside: Path | None = None,
        follow: str | None = None,
    ) -> Path:
        """Write the result in the format that the file's ending names.

        Args:
            file: Where to write it.
            placement: Where captions stand, if not where the preset puts them.
            preset: The guide that captions follow: "netflix", "bbc", "dcmp" or "plain".
            rules: New values for caption rules, such as `{"line_length": 32}`.
            beside: The folder that the file will be moved to, from which it links to the video.
            follow: A shape such as "9:16", to which an .fcpxml or .xml timeline is reframed.
        """
        from castline.export.formats import export, format_of

        path, kind = self.writable(file), format_of(file)
        chosen = choose_rules(preset, rules, placement)
        result, found = self.result, False
        if kind.video:
            result = replace(result, source=replace(result.source, path=str(self.video_path())))
        elif kind.pictures and result.source.has_picture:
            with suppress(InputError):  # It does without, and says so.
                result, found = self._with_video(), True
        if kind.timeline and not (preset or rules):
            from castline.edit.rough_cut import rough_cut
            from castline.edit.write.files import write_timeline

            timeline = rough_cut(result, follow, self.inputs.settings.sound_track)
            write_timeline(timeline, path, analysis=self.path)
            return path
        if follow:
            raise InputError("--follow goes with .fcpxml or .xml, and with no caption rules.")
        export(result, path, chosen, analysis=self.path, beside=beside, pictures=found)
        return path

    def lay_out_captions(
        self,
        preset: str | None = None,
        *,
        rules: Overrides | None = None,
        ending: str = ".ttml",
        placement: Placement | None = None,
    ) -> "list[Shown]":
        """The captions exactly as `export` would write them to a file with this ending."""
        return self._track(ending, choose_rules(preset, rules, placement)).captions

    def check_captions(
        self,
        preset: str | None = None,
        *,
        rules: Overrides | None = None,
        ending: str = ".ttml",
        placement: Placement | None = None,
    ) -> "CaptionCheck":
        """The rules that those captions still break, and how fast they have to be read."""
        from castline.export.captions.check import check

        return check(self._track(ending, choose_rules(preset, rules, placement)))

    def _track(self, ending: str, rules: Rules) -> "Track":
        from castline.export.formats import caption_track, format_of

        return caption_track(self.result, format_of(ending), rules)

    def render(
        self,
        file: str | Path,
        progress: Progress = silent,
        *,
        start: float = 0.0,
        end: float | None = None,
        **options: Any,
    ) -> Path:
        """Write the video with captions and names burnt in, or reframed to follow the speaker.

        Args:
            file: Where to write it, as .mp4, .mkv or .mov.
            progress: Called with the step's name, the work done and the whole.
            start: The second at which it begins.
            end: The second at which it ends, if not with the video.
            **options: The fields of `RenderOptions`, such as `follow="9:16"` and `style="bold"`.
        """
        return self._renderer(options).render(self.writable(file), start, end, progress)

    def still(self, time: float, **options: Any) -> "Image":
        """The frame that `render` would write for a second, with the same options."""
        return self._renderer(options).still(time)

    def clips(
        self,
        folder: str | Path,
        progress: Progress = silent,
        *,
        person: str | None = None,
        min_seconds: float = 5.0,
        max_seconds: float = 60.0,
        **options: Any,
    ) -> list[Path]:
        """Write each stretch of one person's talk as a video, cut where sentences end.

        Args:
            folder: Where the clips go.
            progress: Called with the step's name, the work done and the whole.
            person: Whose talk; by default everyone's.
            min_seconds: A shorter stretch is left out.
            max_seconds: A longer stretch is parted.
            **options: As for `render`. The style is "clean" by default, or "bold" with `follow`.
        """
        chosen = None if person is None else person_named(self.result, person)
        if not (options.get("style") or options.get("follow")):
            options["style"] = "clean"
        renderer = self._renderer(options)
        stretches = renderer.stretches(chosen, min_seconds, max_seconds)
        files = [self.writable(Path(folder, f"{stretch.stem}.mp4")) for stretch in stretches]
        return renderer.clips(stretches, files, progress)

    def _renderer(self, options: dict[str, Any]) -> "Renderer":
        from castline.edit.options import RenderOptions
        from castline.edit.render import Renderer

        track = self.inputs.settings.sound_track
        return Renderer(self._with_video(), RenderOptions(**options), track, self.path)

    def video(self) -> Path:
        """The analysed file: where it was, or else beside this folder."""
        from castline.media.container import fingerprint

        source = self.result.source
        for path in self._video_places():
            if path.is_file() and fingerprint(path) == source.fingerprint:
                return path
        raise InputError(
            f"{source.path} has moved or changed. Run `castline analyze` on it as before, with "
            f"-o {self.path}."
        )

    def video_path(self) -> Path:
        """Where the video is, or else was. It is read only to tell two files apart."""
        there = {path.resolve(): path for path in self._video_places()[::-1] if path.is_file()}
        if len(there) > 1:
            with suppress(InputError):
                return self.video()
        return next(iter(there.values()), Path(self.result.source.path))

    def _video_places(self) -> list[Path]:
        was, beside = Path(self.result.source.path), self.path.resolve()
        return list(dict.fromkeys((was, beside.with_name(was.name), beside.with_suffix(""))))

    def _with_video(self) -> Result:
        return replace(self.result, source=replace(self.result.source, path=str(self.video())))

    def writable(self, file: str | Path) -> Path:
        """The path, unless writing there would destroy an input or a part of an analysis."""
        from castline.media.container import fingerprint

        path = Path(file)
        check_output(path, self._input_files() if path.exists() else ())
        if path.exists() and fingerprint(path) == self.result.source.fingerprint:
            raise OverwriteError(path)
        return path

    def _input_files(self) -> list[Path]:
        """Each where it was, and where it is if it moved with the video."""
        videos, was = [*filter(Path.is_file, self._video_places())], Path(self.result.source.path)
        given = [*map(Path, filter(None, (self.folder.load_words().origin, *self.inputs.given)))]
        given += [now for video in videos for path in given for now in moved_with(path, was, video)]
        samples = [file for cast in given if cast.is_dir() for file in files_in(cast)]
        return [*videos, *given, *samples]

    def to_pandas(self, table: "Table" = "turns") -> "DataFrame":
        """A table of the result as a DataFrame. It needs the `notebook` extra.

        Args:
            table: "turns", "words", "captions" or "faces".
        """
        from castline.export.interchange import to_pandas

        return to_pandas(self.result, table)

    def to_pyannote(self) -> "Annotation":
        """The turns as a `pyannote.core.Annotation`. It needs the `notebook` extra."""
        from castline.export.interchange import to_pyannote

        return to_pyannote(self.result)

    def to_whisperx(self) -> dict[str, Any]:
        """The words in the shape of whisperX's result: `segments` and `word_segments`."""
        from castline.export.interchange import to_whisperx

        return to_whisperx(self.result)

    def _repr_html_(self) -> str:
        from castline.export.notebook import timeline_html

        return timeline_html(self.result)

    def __repr__(self) -> str:
        return f"<Analysis {self.path}: {len(self.people)} people, {len(self.turns)} turns>"


def load(folder: str | Path) -> Analysis:
    """Open a saved analysis. It loads no model, and the video need not be there.

    Args:
        folder: A folder that `analyze` wrote, such as `panel.mp4.castline`.
    """
    return Analysis.open(Folder(folder))
