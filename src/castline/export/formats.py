"""The export formats, by file ending."""

from importlib import import_module
from pathlib import Path

from castline.errors import InputError
from castline.export import Placement
from castline.result import Result
from castline.store.outputs import output

# Each writer's module and name. A writer is imported when it is used: some need a decoder.
WRITERS = {
    ".vtt": ("subtitles", "write_vtt"),
    ".ass": ("subtitles", "write_ass"),
    ".srt": ("subtitles", "write_srt"),
    ".txt": ("transcript", "write_transcript"),
    ".html": ("report", "write_report"),
    ".faces.csv": ("tables", "write_faces"),
    ".csv": ("tables", "write_turns"),
    ".json": ("summary", "write_json"),
    ".rttm": ("rttm", "write_rttm"),
    ".eaf": ("tiers", "write_eaf"),
    ".TextGrid": ("tiers", "write_textgrid"),
    ".otio": ("markers", "write_otio"),
    ".edl": ("markers", "write_edl"),
}
PLACED = (".vtt", ".ass")


def export(
    result: Result, path: Path, placement: Placement = "speaker", analysis: Path | None = None
) -> None:
    name = f".{path.name.lower()}"
    ending = next((ending for ending in WRITERS if name.endswith(ending.lower())), None)
    if ending is None:
        raise InputError(f"{path} names no export format. End it in {', '.join(WRITERS)}.")
    module, function = WRITERS[ending]
    write = getattr(import_module(f"castline.export.{module}"), function)
    # The name of a file from an old disk need not be valid text, and gets a question mark.
    with (
        output(path, analysis=analysis) as scratch,
        scratch.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        write(result, file, *([placement] if ending in PLACED else []))
