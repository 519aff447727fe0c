"""The long work that the page can ask for. Each task runs in a process of its own."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from castline.analysis import Analysis
from castline.errors import InputError
from castline.progress import Progress
from castline.review.library import Entry, Library
from castline.review.web import Seconds


class Task(Struct, tag_field="kind", tag=str.lower):
    def title(self, library: Library) -> str:
        """What the list of jobs calls it. It refuses a task about a video outside the library."""
        raise NotImplementedError

    def run(self, library: Library, folder: Path, progress: Progress) -> Path | None:
        """The file that it made in `folder`, for the user to download."""
        raise NotImplementedError


class Analyse(Task):
    video: str
    transcribe: bool = False
    """For a video with no words yet, subtitles beside it are used in place of this."""
    language: str | None = None
    whisper: Annotated[str, Meta(pattern="^[a-z0-9-]+$")] | None = None
    speakers: Annotated[int, Meta(ge=1)] | None = None
    new_subtitles: bool = False
    """Whether the user has just added subtitles, which then replace any words that it has."""

    def title(self, library: Library) -> str:
        return library.entry(self.video).title

    def run(self, library: Library, folder: Path, progress: Progress) -> None:
        from castline.api import analyze

        entry, settings = library.entry(self.video), library.settings
        video, subtitles = entry.video, library.subtitles(entry)
        cast = library.cast if library.cast_members() else None
        if earlier := _readable(library, entry):
            video = video if video.is_file() else earlier.video()
            own = earlier.inputs.settings
            settings = replace(
                settings, speakers=own.speakers, sound_track=own.sound_track, without=own.without
            )
            subtitles = None if earlier.captions and not self.new_subtitles else subtitles
            cast = None if earlier.inputs.casts else cast  # It keeps the cast that it has.
        transcribe = self.transcribe and not subtitles
        analyze(
            video,
            cast,
            subtitles=subtitles,
            transcribe=transcribe and (self.whisper or library.whisper or True),
            language=self.language if transcribe else None,
            output=entry.analysis,
            progress=progress,
            **vars(replace(settings, speakers=self.speakers or settings.speakers)),
        )


def _readable(library: Library, entry: Entry) -> Analysis | None:
    """None for an analysis that is unfinished or damaged, which analysing it mends."""
    with suppress(InputError):
        return library.open(entry) if entry.saved_at else None
    return None


class Link(Task):
    """Lets new videos take the names that the user gave to the same people in others."""

    def title(self, library: Library) -> str:
        return "Matching people across videos"

    def run(self, library: Library, folder: Path, progress: Progress) -> None:
        from castline.batch.naming import link_archive

        link_archive(library.root, library.analysed(), progress)


class Look(Struct):
    """How a rendered video looks. These are options of `Analysis.render`."""

    follow: str | None = None
    style: str | None = None
    names: bool | None = None
    boxes: bool | None = None
    height: Annotated[int, Meta(ge=16, le=4320)] | None = None

    def options(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in self.__struct_fields__}
        return {name: value for name, value in given.items() if value is not None}


class Render(Task):
    video: str
    look: Look
    start: Seconds = 0.0
    end: Seconds | None = None

    def title(self, library: Library) -> str:
        return f"Video from {library.entry(self.video).title}"

    def run(self, library: Library, folder: Path, progress: Progress) -> Path:
        entry = library.entry(self.video)
        shape = (self.look.follow or "named").replace(":", "x")
        file = folder / f"{entry.video.stem}-{Path(shape).name}.mp4"
        return library.open(entry).render(
            file, progress, start=self.start, end=self.end, **self.look.options()
        )


class Clips(Task):
    video: str
    look: Look
    person: str | None = None

    def title(self, library: Library) -> str:
        return f"Clips from {library.entry(self.video).title}"

    def run(self, library: Library, folder: Path, progress: Progress) -> Path:
        entry = library.entry(self.video)
        clips = folder / f"{entry.video.stem}-clips"
        if not library.open(entry).clips(
            clips, progress, person=self.person, **self.look.options()
        ):
            raise InputError("Nobody talks for long enough to make a clip. Render a selection.")
        archive = shutil.make_archive(str(clips), "zip", clips)
        shutil.rmtree(clips)
        return Path(archive)


class Reel(Task):
    """The moments that a search finds, as one video."""

    words: str = ""
    speaker: str = ""
    on_screen: str = ""

    def title(self, library: Library) -> str:
        return f"Reel of {self.words or self.speaker or self.on_screen}"

    def run(self, library: Library, folder: Path, progress: Progress) -> Path:
        from castline.search.reel import cut_reel

        moments = library.search(self.words, self.speaker, self.on_screen)
        library.check_videos({moment.analysis for moment in moments})
        return cut_reel(moments, folder / "reel.mp4", progress)


class Multicam(Task):
    """Several cameras of one conversation, cut to whoever speaks."""

    videos: list[str]
    ending: Literal[".mp4", ".fcpxml", ".xml"]

    def title(self, library: Library) -> str:
        return f"Cut of {', '.join(library.entry(video).title for video in self.videos)}"

    def run(self, library: Library, folder: Path, progress: Progress) -> Path:
        from castline import multicam

        analyses = [library.entry(video).analysis for video in self.videos]
        library.check_videos(analyses)
        multicam(analyses, file := folder / f"cut{self.ending}", progress=progress)
        return file


class Catalog(Task):
    ending: Literal[".html", ".csv"]

    def title(self, library: Library) -> str:
        return "Catalogue of people"

    def run(self, library: Library, folder: Path, progress: Progress) -> Path:
        from castline.search.catalog.listing import listings
        from castline.search.catalog.write import write_listings

        videos = listings(
            library.root,
            library.analysed(),
            progress,
            lambda analysis: library.open(library.entry_at(analysis)),
        )
        return write_listings(videos, library.root.name, folder / f"catalogue{self.ending}", None)


AnyTask = Analyse | Link | Render | Clips | Reel | Multicam | Catalog
