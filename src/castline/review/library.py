"""The videos that the server was given. Every file that it reaches is found through here."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from castline.analysis import Analysis
from castline.batch.videos import ENDINGS, SUBTITLE_ENDINGS
from castline.cast.folder import cast_files
from castline.errors import InputError
from castline.search.query import Moment, find
from castline.settings import Settings
from castline.store.folder import Folder
from castline.store.layout import MANIFEST, is_analysis
from castline.store.outputs import is_own_output

ANALYSIS_ENDING = ".castline"


@dataclass(frozen=True)
class Entry:
    """A video and the folder of its analysis. Either may be absent, but not both."""

    id: str
    """The analysis's path from the library's root, percent-encoded as it need not be valid text."""
    analysis: Path

    @property
    def video(self) -> Path:
        return self.analysis.with_name(self.analysis.name.removesuffix(ANALYSIS_ENDING))

    @property
    def title(self) -> str:
        return unquote_to_bytes(self.id).decode(errors="replace").removesuffix(ANALYSIS_ENDING)

    @property
    def saved_at(self) -> float | None:
        """When the analysis last changed; None if it is not finished."""
        try:
            return (self.analysis / MANIFEST).stat().st_mtime
        except OSError:
            return None


@dataclass(frozen=True)
class Library:
    """A folder of videos and analyses, or one of them alone."""

    root: Path
    cast: Path
    """Names the people of new videos, and takes the samples that the user saves."""
    only: Path | None = None
    """The one analysis, where no folder was given."""
    settings: Settings = Settings()  # noqa: RUF009  It is frozen.
    whisper: str | None = None
    """A size of Whisper or a folder, in place of the default."""

    @classmethod
    def of(cls, source: Path, cast: Path | None = None) -> "Library":
        """The library for a video, an analysis or a folder."""
        if not source.exists():
            raise InputError(f"There is no video or folder {source}. Check the path.")
        only = None
        if source.is_file():
            only = source.parent.resolve() / f"{source.name}{ANALYSIS_ENDING}"
        elif is_analysis(source):
            only = source.resolve()
        root = only.parent if only else source.resolve()
        return cls(root, (cast or root / "cast").resolve(), only)

    @property
    def scope(self) -> Path:
        """The folder under which all of its analyses lie."""
        return self.only or self.root

    def prepare(self) -> None:
        """Make the folder of the one analysis, where a video was given that has none yet."""
        if self.only and not self.only.exists():
            Folder(self.only).claim()

    def entries(self) -> list[Entry]:
        if self.only:
            return [self.entry_at(self.only)]
        return [*map(self.entry_at, map(Path, dict.fromkeys(self._analyses_under(self.root))))]

    def analysed(self) -> list[Path]:
        return [entry.analysis for entry in self.entries() if entry.saved_at]

    def entry_at(self, analysis: Path) -> Entry:
        relative = os.fsencode(analysis)[len(os.fsencode(self.root)) :].lstrip(os.sep.encode())
        return Entry(quote(relative.replace(os.sep.encode(), b"/")), analysis)

    def entry(self, id: str) -> Entry:
        """The entry that the page asks for, if it is one of this library's."""
        name = os.fsdecode(unquote_to_bytes(id))
        entry = Entry(id, self.root / name)
        if self.only:
            known = entry.analysis == self.only
        else:
            plain = "\0" not in name and ".." not in Path(name).parts
            known = (
                plain
                and self.holds(entry.analysis)
                and (is_analysis(entry.analysis) or self._is_video(entry.video))
            )
        if not known:
            raise InputError(
                f"{entry.title} is not in this library. Go back to the list of videos."
            )
        return entry

    def holds(self, path: Path) -> bool:
        """Whether a path lies in the library's folder once its links are followed."""
        return self.only is not None or path.resolve().is_relative_to(self.root)

    def subtitles(self, entry: Entry) -> Path | None:
        """The subtitle file beside the video and under its name, unless castline exported it."""
        beside = filter(Path.is_file, map(entry.video.with_suffix, SUBTITLE_ENDINGS))
        own = (file for file in beside if self.holds(file))
        return next((file for file in own if not is_own_output(file, entry.analysis)), None)

    def open(self, entry: Entry) -> Analysis:
        analysis = _LibraryAnalysis.open(Folder(entry.analysis))
        analysis.library = self
        return analysis

    def check_videos(self, analyses: Iterable[Path]) -> None:
        """Refuse analyses whose videos are not in the library."""
        for analysis in analyses:
            self.open(self.entry_at(analysis)).video()

    def cast_members(self) -> dict[str, list[Path]]:
        """Each person's samples. A new library has no cast yet."""
        with suppress(InputError):
            return cast_files([self.cast])
        return {}

    def search(self, words: str, speaker: str, on_screen: str) -> list[Moment]:
        """An empty name is anyone's."""
        if not (analyses := self.analysed()):
            raise InputError("No video is analysed yet. Add one under Videos.")
        return find(
            self.scope, words, speaker=speaker or None, on_screen=on_screen or None, among=analyses
        )

    def _is_video(self, file: Path) -> bool:
        return file.suffix.lower() in ENDINGS and file.is_file() and self.holds(file)

    def _analyses_under(self, folder: Path, above: tuple[Path, ...] = ()) -> Iterator[str]:
        """The path of each analysis, and the path that each video's analysis has or will have."""
        if (place := folder.resolve()) in (*above, self.cast):
            return
        try:
            children = sorted(os.scandir(folder), key=lambda child: child.name)
        except OSError:
            return
        for child in children:
            if child.name.startswith(".") or (child.is_symlink() and not self.holds(Path(child))):
                continue
            if not child.is_dir():
                if _is_media(child.path):
                    yield child.path + ANALYSIS_ENDING
            elif child.name.endswith(ANALYSIS_ENDING) or is_analysis(Path(child)):
                yield child.path
            else:
                yield from self._analyses_under(Path(child), (*above, place))


def _is_media(path: str) -> bool:
    ending = f".{path.rpartition('.')[2].lower()}"
    if ending in (".ts", ".mts"):  # TypeScript has these endings too, and holds no zero byte.
        with suppress(OSError), Path(path).open("rb") as file:
            return b"\0" in file.read(1024)
    return ending in ENDINGS


class _LibraryAnalysis(Analysis):
    """An analysis that looks for its video only inside its library."""

    library: Library

    def video(self) -> Path:
        try:
            return super().video()
        except InputError:
            if self.library.holds(Path(self.result.source.path)):
                raise
            raise InputError(
                f"The video is not in {self.library.root}. Put it beside its analysis, or run "
                f"`castline review` on {self.path} alone."
            ) from None

    def video_path(self) -> Path:
        path = super().video_path()
        return path if self.library.holds(path) else self.path / path.name

    def _video_places(self) -> list[Path]:
        return [place for place in super()._video_places() if self.library.holds(place)]
