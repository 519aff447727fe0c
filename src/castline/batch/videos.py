"""Finding an archive's videos, and the subtitles that lie beside them."""

import logging
import os
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from castline.cast.folder import is_clutter
from castline.errors import InputError
from castline.store.layout import LOCK, MANIFEST, MARKER, is_analysis, walk
from castline.store.outputs import is_own_output

log = logging.getLogger("castline")

PICTURE_ENDINGS = "3gp asf avi dv flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts vob webm wmv"
SOUND_ENDINGS = "aac aif aiff flac m4a mka mp3 oga ogg opus wav wma"
ENDINGS = {f".{ending}" for ending in f"{PICTURE_ENDINGS} {SOUND_ENDINGS}".split()}
SUBTITLE_ENDINGS = (".srt", ".vtt", ".ass", ".ssa")


def find_videos(folder: Path, casts: Collection[Path], root: Path) -> dict[Path, Path | None]:
    """Each video under a folder, with its subtitles. Casts and analyses are not looked into.

    Subtitles that castline exported are not the video's words. The analyses are under `root`.
    """
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Give one that holds videos.")
    videos: dict[Path, Path | None] = {}
    passed_over: set[Path] = set()
    for here, names in walk(folder):
        is_own = MARKER in names or LOCK in names or (MANIFEST in names and is_analysis(here))
        is_other = here.parent in passed_over or (here != folder and is_clutter(here))
        if is_own or is_other or here.resolve() in casts:
            passed_over.add(here)
            continue
        if not os.access(here, os.R_OK):
            log.warning("Passed over: %s cannot be read.", here)
        files = [here / name for name in names if not name.startswith(".")]
        texts = defaultdict(list)
        for file in (f for ending in SUBTITLE_ENDINGS for f in files if _ending(f) == ending):
            texts[file.stem].append(file)
        for video in (file for file in files if _ending(file) in ENDINGS):
            analysis = analysis_of(video, folder, root)
            videos[video] = next(
                (f for f in texts[video.stem] if not is_own_output(f, analysis)), None
            )
    if not videos:
        raise InputError(f"{folder} holds no video or sound files. Check the path.")
    return videos


def _ending(file: Path) -> str:
    return file.suffix.lower()


def analysis_of(video: Path, folder: Path, root: Path) -> Path:
    return root / f"{video.relative_to(folder)}.castline"
