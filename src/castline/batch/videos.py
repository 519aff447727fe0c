"""Finding an archive's videos, and the subtitles that lie beside them."""

import logging
import os
from collections.abc import Collection
from pathlib import Path

from castline.cast.folder import is_clutter
from castline.errors import InputError
from castline.store.folder import LOCK

log = logging.getLogger("castline")

PICTURE_ENDINGS = "3gp asf avi dv flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts vob webm wmv"
SOUND_ENDINGS = "aac aif aiff flac m4a mka mp3 oga ogg opus wav wma"
ENDINGS = {f".{ending}" for ending in f"{PICTURE_ENDINGS} {SOUND_ENDINGS}".split()}
SUBTITLE_ENDINGS = (".srt", ".vtt", ".ass", ".ssa")


def find_videos(folder: Path, casts: Collection[Path]) -> dict[Path, Path | None]:
    """Each video under a folder, with its subtitles. Casts and analyses are not looked into."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Give one that holds videos.")
    videos: dict[Path, Path | None] = {}
    seen = {cast.resolve() for cast in casts}
    for place, folders, names in os.walk(folder, onerror=_unreadable, followlinks=True):
        here = Path(place)
        if LOCK in names or here.resolve() in seen:
            folders.clear()
            continue
        seen.add(here.resolve())
        folders[:] = sorted(name for name in folders if not is_clutter(here / name))
        files = [here / name for name in sorted(names) if not name.startswith(".")]
        subtitles = {f.stem: f for e in SUBTITLE_ENDINGS[::-1] for f in files if _ending(f) == e}
        videos |= {file: subtitles.get(file.stem) for file in files if _ending(file) in ENDINGS}
    if not videos:
        raise InputError(f"{folder} holds no video or sound files. Check the path.")
    return videos


def _ending(file: Path) -> str:
    return file.suffix.lower()


def _unreadable(error: OSError) -> None:
    log.warning("Passed over: %s cannot be read (%s).", error.filename, error.strerror)
