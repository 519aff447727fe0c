"""The addresses that list, preview and write one video's exports. Renders are jobs."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from msgspec import Struct
from starlette.background import BackgroundTask
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from castline.analysis import Analysis
from castline.edit.options import SHAPES
from castline.edit.styles import STYLES
from castline.errors import InputError
from castline.export import Placement
from castline.export.captions.rules import PRESETS
from castline.export.formats import FORMATS
from castline.review.session import Sessions
from castline.review.tasks import Look
from castline.review.video_api import as_jpeg
from castline.review.web import Seconds, get, post

# What is previewed in place of a format that is not text.
SHOWN_AS = {".docx": ".txt", ".html": ".txt"}
FIRST_GROUPS = ("To read", "Video", "Captions")
PREVIEW_CHARACTERS, CAPTIONS_SHOWN, BREAKS_SHOWN = 5000, 40, 20


class Choice(Struct):
    """A format, with its options."""

    ending: str
    preset: str | None = None
    placement: Placement | None = None
    follow: str | None = None


class ExportApi:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions

    def routes(self) -> list[Route]:
        return [*get(self.outputs), *post(self.export, self.preview, self.still)]

    def outputs(self) -> dict[str, Any]:
        formats = _formats()
        return {
            "formats": formats,
            "groups": [*dict.fromkeys([*FIRST_GROUPS, *(kind["group"] for kind in formats)])],
            "presets": [*PRESETS],
            "shapes": SHAPES,
            "styles": {name: style.description for name, style in STYLES.items()},
        }

    def export(self, video: str, choice: Choice) -> Response:
        scratch = TemporaryDirectory(prefix="castline-")
        file = _write(self._sessions[video].now(), choice, Path(scratch.name))
        return FileResponse(
            file,
            headers={"x-file-name": quote(file.name, errors="replace")},
            media_type="application/octet-stream",
            background=BackgroundTask(scratch.cleanup),
        )

    def preview(self, video: str, choice: Choice) -> dict[str, Any]:
        """The start of the file, or its first captions with the rules that they break."""
        analysis = self._sessions[video].now()
        if any(kind.captions and kind.ending == choice.ending for kind in FORMATS):
            return _caption_preview(analysis, choice)
        if choice.ending == ".faces.csv":  # Hours of it would take long, and show no more.
            faces = analysis.faces
            analysis.result = replace(analysis.result, faces=faces[:PREVIEW_CHARACTERS])
        choice.ending = SHOWN_AS.get(choice.ending, choice.ending)
        with TemporaryDirectory(prefix="castline-") as folder:
            file = _write(analysis, choice, Path(folder))
            with file.open(encoding="utf-8-sig", errors="replace") as text:
                return {"text": text.read(PREVIEW_CHARACTERS)}

    def still(self, video: str, time: Seconds, look: Look) -> Response:
        return as_jpeg(self._sessions[video].now().still(time, **look.options()))


def _formats() -> list[dict[str, Any]]:
    """Those whose packages are installed."""
    facts = ("ending", "title", "group", "captions", "timeline")
    return [{fact: getattr(kind, fact) for fact in facts} for kind in FORMATS if kind.available]


def _caption_preview(analysis: Analysis, choice: Choice) -> dict[str, Any]:
    options: dict[str, Any] = {"ending": choice.ending, "placement": choice.placement}
    shown, check = analysis.lay_out_captions(choice.preset, **options), None
    if choice.preset:
        breaks = analysis.check_captions(choice.preset, **options).breaks
        check = {"captions": len(shown), "breaks": len(breaks), "examples": breaks[:BREAKS_SHOWN]}
    captions = [
        {"start": one.start, "end": one.end, "lines": one.lines, "colours": one.line_colours}
        for one in shown[:CAPTIONS_SHOWN]
    ]
    return {"captions": captions, "check": check}


def _write(analysis: Analysis, choice: Choice, folder: Path) -> Path:
    if all(kind["ending"] != choice.ending for kind in _formats()):
        raise InputError(f"No export ends in {choice.ending}. Reload the page.")
    video = analysis.video_path()
    return analysis.export(
        folder / f"{video.stem}{choice.ending}",
        preset=choice.preset,
        placement=choice.placement,
        follow=choice.follow,
        # A link in the file is made for the likeliest place to keep it: beside the video.
        beside=video.parent,
    )
