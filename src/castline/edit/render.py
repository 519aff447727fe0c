"""One video, or a stretch of it, reframed or as it is, with the result drawn in."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from castline.edit.clips import Stretch, find_stretches
from castline.edit.draw.fonts import find_font
from castline.edit.draw.overlay import Overlay, caption_rules
from castline.edit.draw.reframed import reframed, said_between
from castline.edit.follow.plan import follow
from castline.edit.options import RenderOptions
from castline.edit.scenes import on_frame, scene_around, shape_spans
from castline.edit.timeline import Footage, Shot, Span, Timeline
from castline.edit.write.encode import check_ending, draw_frame, write_video
from castline.errors import InputError
from castline.progress import Progress, silent
from castline.result import Person, Result
from castline.store.outputs import output
from castline.timecode import clock

log = logging.getLogger("castline")


@dataclass(frozen=True)
class Renderer:
    result: Result
    options: RenderOptions
    sound_track: int | None = None
    analysis: Path | None = None
    """The folder that keeps a record of what it has written."""

    def __post_init__(self) -> None:
        """Refuse a mistake before any work is done."""
        caption_rules(self.options, self.options.size(Footage(self.result.source).size))
        find_font(self.options.chosen_style().font)

    def render(
        self, path: Path, start: float = 0.0, end: float | None = None, progress: Progress = silent
    ) -> Path:
        check_ending(path)
        self._check_time(start)
        if end is not None and not end > start:
            raise InputError(f"The end, {end:g} s, is not after the start. Give a later one.")
        self._note_no_words()
        return self._write(path, start, end, progress)

    def _write(self, path: Path, start: float, end: float | None, progress: Progress) -> Path:
        result, whole = self.result, self.result.source.duration
        if start or end:
            end = min(end or whole, whole)
            start = start if on_frame(result, start) >= end else on_frame(result, start)
            result = said_between(result, start, end)
        timeline = self._plan(start, end or whole, progress)
        overlay = Overlay(reframed(result, timeline), timeline, self.options, start, timeline.end)
        with output(path, analysis=self.analysis) as scratch:
            write_video(timeline, scratch, overlay.draw, progress)
        return path

    def still(self, time: float) -> Image.Image:
        """Only the frame's own scene is planned."""
        self._check_time(time)
        timeline, whole = self._plan(*scene_around(self.result, time)), self.result.source.duration
        overlay = Overlay(reframed(self.result, timeline), timeline, self.options, 0, whole)
        return Image.fromarray(draw_frame(timeline, time, overlay.draw).to_ndarray(format="rgb24"))

    def stretches(self, person: Person | None, least: float, most: float) -> list[Stretch]:
        if found := find_stretches(self.result, person, least, most, self.sound_track):
            return found
        who = f"{person.name} never" if person else "Nobody"
        raise InputError(f"{who} talks for {least:g} s without a break. Lower --min-seconds.")

    def clips(
        self, stretches: Sequence[Stretch], files: Sequence[Path], progress: Progress = silent
    ) -> list[Path]:
        whole, before = sum(stretch.end - stretch.start for stretch in stretches), 0.0

        def report(step: str, done: float, total: float | None) -> None:
            progress("Writing clips", before + done * (step == "Rendering"), whole)

        self._note_no_words()
        for stretch, file in zip(stretches, files, strict=True):
            self._write(file, stretch.start, stretch.end, report)
            before += stretch.end - stretch.start
        progress("Writing clips", whole, whole)
        return list(files)

    def _plan(self, start: float, end: float, progress: Progress = silent) -> Timeline:
        footage = Footage(self.result.source, self.sound_track)
        size = self.options.size(footage.size)
        if self.options.follow and footage.source.has_picture:
            shots = follow(self.result, footage, size, start, end, progress)
        else:
            shots = tuple(
                Shot.whole(Span(footage, first, last), size, picture_size=own)
                for first, last, own in shape_spans(self.result, start, end)
            )
        sound = (Span(footage, start, end),) * footage.source.has_sound
        return Timeline(size, footage.rate, shots, sound, blur=bool(self.options.follow))

    def _note_no_words(self) -> None:
        style = self.options.chosen_style()
        if style.captions and not (style.boxes or self.result.captions):
            log.warning("There are no words to caption. Analyse with --subtitles or --transcribe.")

    def _check_time(self, time: float) -> None:
        if not 0 <= time < self.result.source.duration:
            length = clock(self.result.source.duration)
            raise InputError(f"{time:g} s is not in the video. Give a time before {length}.")
