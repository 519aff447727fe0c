"""The export formats, by file ending."""

import logging
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from castline.errors import InputError, MissingExtraError
from castline.export.captions.rules import Rules
from castline.result import Result
from castline.store.outputs import output

if TYPE_CHECKING:
    from castline.export.captions.track import Track

log = logging.getLogger("castline")


@dataclass(frozen=True)
class Format:
    """A kind of file. Its functions are named, not imported, so that each loads when it is used."""

    ending: str
    title: str
    group: str
    writer: str
    """A function in this package that writes a result, or a caption track, to an open file."""
    limits: str = ""
    """For captions, the function that says what the format can carry."""
    binary: bool = False
    timeline: bool = False
    """Whether it is an edit of the video. `castline.edit` writes those, so it has no writer."""
    video: bool = False
    """Whether it links to the video or takes its timecode."""
    pictures: bool = False
    """Whether it shows frames of the video, which must then be the one that was analysed."""
    extra: str = ""
    needs: tuple[str, ...] = ()
    """The modules that its extra installs."""

    @property
    def captions(self) -> bool:
        """Whether it takes a preset."""
        return bool(self.limits)

    @property
    def available(self) -> bool:
        """Whether what it needs is installed."""
        return all(map(find_spec, self.needs))


def _captions(ending: str, title: str, module: str, limits: str, **more: Any) -> Format:
    writer = f"captions.{module}:write_{ending[1:]}"
    return Format(ending, title, "Captions", writer, f"captions.{limits}", **more)


FORMATS = (
    _captions(".vtt", "WebVTT, for browsers", "subtitles", "subtitles:vtt_limits"),
    _captions(".srt", "SubRip, for any player", "subtitles", "subtitles:srt_limits"),
    _captions(".ass", "ASS, for mpv, VLC and Aegisub", "subtitles", "subtitles:no_limits"),
    _captions(".ttml", "IMSC, for streaming services", "ttml", "subtitles:no_limits"),
    _captions(".scc", "CEA-608, for American television", "scc", "scc:scc_limits", video=True),
    _captions(".stl", "EBU STL, for teletext", "stl", "stl:stl_limits", video=True, binary=True),
    Format(".txt", "Transcript", "To read", "transcript:write_transcript"),
    Format(".docx", "Transcript for Word", "To read", "transcript:write_docx", binary=True),
    Format(".md", "Transcript in Markdown", "To read", "transcript:write_markdown"),
    Format(".html", "Summary page", "To read", "report:write_report", pictures=True),
    Format(".csv", "Turns", "Data", "tables:write_turns"),
    Format(".words.csv", "Words", "Data", "tables:write_words"),
    Format(".faces.csv", "Faces in each frame", "Data", "tables:write_faces"),
    Format(".json", "Everything but the faces", "Data", "summary:write_json"),
    Format(".whisperx.json", "Words, in whisperX's shape", "Data", "interchange:write_whisperx"),
    Format(".rttm", "RTTM, for scoring", "Data", "rttm:write_rttm"),
    Format(".eaf", "ELAN", "Annotation", "tiers:write_eaf", video=True),
    Format(".TextGrid", "Praat", "Annotation", "tiers:write_textgrid"),
    Format(".fcpxml", "Final Cut Pro and Resolve", "Editors", "", video=True, timeline=True),
    Format(".xml", "Premiere Pro", "Editors", "", video=True, timeline=True),
    Format(".edl", "EDL, cut and marked at each turn", "Editors", "markers:write_edl", video=True),
    Format(
        ".markers.edl", "Resolve's markers", "Editors", "markers:write_resolve_markers", video=True
    ),
    Format(
        ".otio",
        "OpenTimelineIO",
        "Editors",
        "markers:write_otio",
        video=True,
        extra="edit",
        needs=("opentimelineio",),
    ),
)


def format_of(path: str | Path) -> Format:
    """The format that a file's ending names. The longest ending wins."""
    name = f".{Path(path).name.lower()}"
    matches = [kind for kind in FORMATS if name.endswith(kind.ending.lower())]
    if not matches:
        endings = ", ".join(kind.ending for kind in FORMATS)
        raise InputError(f"{path} names no export format. End it in {endings}.")
    return max(matches, key=lambda kind: len(kind.ending))


def caption_track(result: Result, kind: Format, rules: Rules) -> "Track":
    """The captions exactly as a format will hold them."""
    from castline.export.captions.track import make_track

    if not kind.captions:
        endings = ", ".join(kind.ending for kind in FORMATS if kind.captions)
        raise InputError(f"{kind.ending} holds no captions, so it has no rules. Use {endings}.")
    return make_track(result, rules, resolve_name(f"{__package__}.{kind.limits}"))


def export(
    result: Result,
    path: Path,
    rules: Rules | None = None,
    *,
    analysis: Path | None = None,
    beside: Path | None = None,
    pictures: bool = True,
) -> None:
    """Write a file in the format that its ending names.

    Args:
        result: What to write.
        path: Where to write it.
        rules: For captions; by default those of no preset.
        analysis: The folder that keeps a record of what it has written.
        beside: The folder in which the file will be kept, if that is not the path's.
        pictures: False if the file at the result's path is no longer its video.
    """
    kind, rules = format_of(path), rules or Rules()
    if not kind.available:
        raise MissingExtraError(f"Exporting {kind.ending}", kind.extra)
    has_rules = replace(rules, placement=Rules.placement) != Rules()
    track = caption_track(result, kind, rules) if kind.captions or has_rules else None
    write = resolve_name(f"{__package__}.{kind.writer}")
    more = [pictures] * kind.pictures + [beside or path.parent] * (kind.ending == ".eaf")
    # The name of a file from an old disk need not be valid text, and gets a question mark.
    text: dict[str, Any] = {"encoding": "utf-8", "errors": "replace", "newline": ""}
    with (
        output(path, analysis=analysis) as scratch,
        scratch.open("wb") if kind.binary else scratch.open("w", **text) as file,
    ):
        write(track or result, file, *more)
    if track:
        _tell_breaks(track)


def _tell_breaks(track: "Track") -> None:
    """Default captions promise no rule, so only a lost character is worth a notice there."""
    from castline.export.captions.carrier import UNKNOWN
    from castline.export.captions.check import check

    if track.rules.preset or any(UNKNOWN in "".join(item.lines) for item in track.captions):
        found = check(track)
        log.warning("%s%s", found.summary(), " `castline check` lists them." * bool(found.breaks))
