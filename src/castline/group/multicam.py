"""Several cameras of one conversation, analysed, aligned and cut into one programme."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from castline.analysis import Analysis, load
from castline.api import analyze
from castline.edit.multicam import Camera, aligned, cut_cameras
from castline.edit.timeline import Timeline
from castline.edit.write.files import check_file, write_timeline
from castline.errors import InputError
from castline.media.container import probe
from castline.progress import Progress, silent
from castline.settings import Casts

MIN_SHOT_SECONDS = (0.5, 60)


@dataclass(frozen=True)
class Multicam:
    """The cut that `castline.multicam` made."""

    cameras: tuple[Camera, ...]
    """In the order given, each with its `name`, its `start` in seconds and its `people`."""
    timeline: Timeline
    """Its `shots` are on the clock of the recording that gives the sound."""

    def write(self, file: str | Path, progress: Progress = silent) -> Path:
        """Write the video, a timeline for an editor, or the cut list.

        Args:
            file: It ends in .mp4, .mkv or .mov; in .fcpxml or .xml; or in .csv.
            progress: Called with the step's name, the work done and the whole.
        """
        check_file(Path(file), [camera.result.source.path for camera in self.cameras])
        write_timeline(self.timeline, Path(file), progress)
        return Path(file)


def multicam(
    inputs: Sequence[str | Path],
    file: str | Path | None = None,
    *,
    cast: Casts = None,
    min_shot: float = 2.0,
    offsets: Sequence[float] | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Multicam:
    """Align the cameras of one conversation by their sound, and cut to whoever speaks.

    Args:
        inputs: Videos, which are analysed, or their analyses. The first gives the sound, unless
            one is a sound file.
        file: What to write, as for `Multicam.write`.
        cast: One cast folder or several, to name the people in videos that are analysed.
        min_shot: The least length of a shot, in seconds.
        offsets: The second at which each input begins, in place of aligning them by sound.
        progress: Called with the step's name, the work done and the whole.
        **settings: The fields of `Settings`, for the analyses.
    """
    paths = [Path(each) for each in inputs]
    _check(paths, min_shot, offsets)
    if file is not None:
        check_file(Path(file), [str(path) for path in paths])
    cameras = [_camera(_analysis(path, cast, progress, settings)) for path in paths]
    # A separate recorder is there for its sound.
    order = sorted(range(len(paths)), key=lambda n: cameras[n].result.source.has_picture)
    if offsets:
        placed = [replace(cameras[n], start=offsets[n] - offsets[order[0]]) for n in order]
    else:
        placed = aligned([cameras[n] for n in order])
    placed, timeline = cut_cameras(placed, min_shot)
    cut = Multicam(tuple(placed[order.index(n)] for n in range(len(paths))), timeline)
    if file is not None:
        cut.write(file, progress)
    return cut


def _check(paths: Sequence[Path], min_shot: float, offsets: Sequence[float] | None) -> None:
    """Refuse a mistake before the analyses, which take minutes."""
    least, most = MIN_SHOT_SECONDS
    if not least <= min_shot <= most:
        raise InputError(f"A shot cannot last {min_shot:g} s at least. Give {least} to {most}.")
    if offsets and (len(offsets) != len(paths) or not all(map(math.isfinite, offsets))):
        raise InputError(f"There are {len(paths)} inputs. Give one --offset in seconds for each.")
    sources = [load(path).result.source if path.is_dir() else probe(path) for path in paths]
    if len({source.fingerprint for source in sources if source.has_picture}) < 2:
        raise InputError("Multicam needs two different videos or more. Give each camera's.")
    for source in sources:
        if not (source.has_sound or offsets):
            raise InputError(
                f"{source.path} has no sound to align it by. Give each input's --offset."
            )


def _analysis(path: Path, cast: Casts, progress: Progress, settings: dict[str, Any]) -> Analysis:
    def named(step: str, done: float, total: float | None) -> None:
        progress(f"{path.name}: {step}", done, total)

    return load(path) if path.is_dir() else analyze(path, cast, progress=named, **settings)


def _camera(analysis: Analysis) -> Camera:
    source = replace(analysis.result.source, path=str(analysis.video()))
    return Camera(replace(analysis.result, source=source), analysis.inputs.settings.sound_track)
