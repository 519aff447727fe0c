"""Writing a timeline to a file, in the format that its ending names."""

from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from castline.edit.timeline import Timeline
from castline.edit.write import encode
from castline.edit.write.fcpxml import write_fcpxml
from castline.edit.write.xmeml import write_xmeml
from castline.errors import InputError
from castline.export.tables import inert, write_table
from castline.progress import Progress, silent
from castline.store.outputs import check_output, output


def write_cut_list(timeline: Timeline, file: TextIO) -> None:
    rows = []
    for shot in timeline.shots:
        times = shot.start - timeline.start, shot.end - timeline.start, shot.start + shot.offset
        start, end, own = (f"{time:.3f}" for time in times)
        rows.append([start, end, inert(Path(shot.footage.source.path).name), own, inert(shot.name)])
    write_table(file, ["start", "end", "camera", "camera_start", "people"], rows)


WRITERS = {".fcpxml": write_fcpxml, ".xml": write_xmeml, ".csv": write_cut_list}


def check_file(path: Path, inputs: Sequence[str]) -> None:
    endings = (*encode.ENDINGS, *WRITERS)
    if path.suffix.lower() not in endings:
        raise InputError(f"{path} names no format for a cut. End it in {', '.join(endings)}.")
    check_output(path, inputs)


def write_timeline(
    timeline: Timeline, path: Path, progress: Progress = silent, analysis: Path | None = None
) -> None:
    """`analysis` is the folder that keeps a record of what it has written."""
    check_file(path, [span.footage.source.path for span in (*timeline.shots, *timeline.sound)])
    with output(path, analysis=analysis) as scratch:
        if write := WRITERS.get(path.suffix.lower()):
            with scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
                write(timeline, file)
        else:
            encode.write_video(timeline, scratch, progress=progress)
