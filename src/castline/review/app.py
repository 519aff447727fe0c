"""The review page's addresses. None takes a path: each is about one analysis and its video."""

import io
import json
import math
import threading
import traceback
from collections.abc import Callable
from copy import copy
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from castline.analysis import Analysis
from castline.errors import CastlineError, InputError, explain
from castline.export.formats import FORMATS
from castline.export.views import portrait
from castline.media.container import MAX_HOURS
from castline.media.pictures import picture_at
from castline.review import actions, playback, state
from castline.review.guard import HOSTS, OwnPageOnly, OwnUserOnly

ENDINGS = [kind.ending for kind in FORMATS if kind.available]
PAGE = Path(__file__).with_name("page")
# Stated here, as Windows's registry often calls a script plain text.
PAGE_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
MAX_BODY_BYTES = 2**20
PORTRAIT_PIXELS = 160
FACE_SECONDS, STREAM_SECONDS = 10, 30


def make_app(analysis: Analysis, cast: Path, key: str) -> Starlette:
    """`cast` is where "Save to cast" writes. Every address is also served under `/KEY`."""
    review = Review(analysis, cast)
    routes = [
        Route("/api/state", review.state),
        Route("/api/revision", review.revision),
        Route("/api/queue", review.queue),
        Route("/api/faces", review.faces),
        Route("/api/loudness", review.loudness),
        Route("/api/portrait", review.portrait),
        Route("/api/video", review.video),
        Route("/api/stream", review.stream),
        Route("/api/export", review.export),
        Route("/api/correct", _posted(review.correct), methods=["POST"]),
        Route("/api/cast", _posted(review.save_to_cast), methods=["POST"]),
        Route("/", _page_file(PAGE / "index.html")),
        *(Route(f"/{p.name}", _page_file(p)) for p in PAGE.iterdir() if p.suffix in PAGE_TYPES),
    ]
    return Starlette(
        routes=routes,
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=HOSTS),
            Middleware(OwnPageOnly),
            Middleware(OwnUserOnly, key),
        ],
        exception_handlers={CastlineError: _refusal, OSError: _refusal, Exception: _refusal},
    )


class Review:
    """Requests run on several threads, and take turns at the analysis."""

    def __init__(self, analysis: Analysis, cast: Path) -> None:
        analysis.autosave = False
        _ = analysis.evidence
        self._analysis, self._cast, self._turn = analysis, cast, threading.RLock()
        self._found: tuple[object, Path] | None = None

    def state(self, request: Request) -> Response:
        with self._turn:
            self._analysis.refresh()
            return JSONResponse(self._whole())

    def revision(self, request: Request) -> Response:
        with self._turn:
            self._analysis.refresh()
            return JSONResponse(self._analysis.revision)

    def queue(self, request: Request) -> Response:
        return JSONResponse([asdict(doubt) for doubt in self._now().queue()])

    def faces(self, request: Request) -> Response:
        start = _number(request, "start")
        return JSONResponse(state.describe_faces(self._analysis.faces, start, start + FACE_SECONDS))

    def loudness(self, request: Request) -> Response:
        return Response(state.loudness(self._now()), media_type="application/octet-stream")

    def portrait(self, request: Request) -> Response:
        box = tuple(min(_number(request, name, -1), 2) for name in ("x1", "y1", "x2", "y2"))
        return Response(
            _portrait(self._video(), _number(request, "time"), box), media_type="image/jpeg"
        )

    def video(self, request: Request) -> Response:
        path = self._video()
        kind = playback.MEDIA_TYPES.get(path.suffix.lower(), "application/octet-stream")
        return FileResponse(path, media_type=kind)

    def stream(self, request: Request) -> Response:
        result, start = self._analysis.result, _number(request, "start")
        seconds = min(STREAM_SECONDS, state.duration(result) - start)
        if seconds <= 0:
            raise InputError(f"The video ends before {start:g} s. Give an earlier start.")
        source = replace(result.source, path=str(self._video()))
        parts = playback.stream(source, start, seconds, self._analysis.inputs.settings.sound_track)
        return StreamingResponse(
            parts, media_type="video/mp4", background=BackgroundTask(parts.close)
        )

    def export(self, request: Request) -> Response:
        ending, analysis = request.query_params.get("ending"), self._now()
        if ending not in ENDINGS:
            raise InputError(f"No export ends in {ending}. Use one of {', '.join(ENDINGS)}.")
        scratch = TemporaryDirectory(prefix="castline-")
        name = Path(analysis.result.source.path).stem + ending
        written = analysis.export(Path(scratch.name) / name, beside=analysis.video_path().parent)
        return FileResponse(written, filename=name, background=BackgroundTask(scratch.cleanup))

    def correct(self, asked: actions.Asked) -> Response:
        analysis = self._analysis
        with self._turn, analysis.locked():
            if asked.get("revision") != analysis.revision:
                stale = "This analysis was changed elsewhere. Here is how it stands: try again."
                return JSONResponse({"error": stale, "state": self._whole()}, 409)
            outcome = actions.apply(analysis, asked)
            only_names = asked["kind"] == "rename"
            answer = state.describe_names(analysis) if only_names else self._whole()
        return JSONResponse(
            {"outcome": asdict(outcome), "state": answer}, background=BackgroundTask(self._save)
        )

    def save_to_cast(self, asked: actions.Asked) -> Response:
        analysis, left_out = self._now(), asked.get("without")
        if asked.get("revision") != analysis.revision or not isinstance(left_out, list):
            raise InputError("This analysis was changed elsewhere. Look at the photos again.")
        files = analysis.save_to_cast(str(asked.get("name")), self._cast, without_photos=left_out)
        photos = sum(file.suffix == ".jpg" for file in files)
        return JSONResponse(
            {"photos": photos, "recordings": len(files) - photos, "folder": str(files[0].parent)}
        )

    def _now(self) -> Analysis:
        """The analysis as it stands, for slow work that must not hold up a correction."""
        with self._turn:
            self._analysis.refresh()
            _ = self._analysis.evidence
            return copy(self._analysis)

    def _save(self) -> None:
        with self._turn:
            self._analysis.save()

    def _video(self) -> Path:
        source = self._analysis.result.source
        if self._found is None or self._found[0] != source or not self._found[1].is_file():
            self._found = source, self._analysis.video()
        return self._found[1]

    def _whole(self) -> dict[str, Any]:
        source = self._analysis.result.source
        try:
            media = {
                "id": source.fingerprint,
                "native": playback.plays_as_it_is(self._video()),
                "type": playback.stream_type(source),
                "streamSeconds": STREAM_SECONDS,
            }
        except InputError as error:
            media = {"id": source.fingerprint, "problem": str(error)}
        return state.describe(self._analysis) | {
            "media": media,
            "faceSeconds": FACE_SECONDS,
            "cast": str(self._cast),
            "endings": ENDINGS,
        }


def _posted(handle: Callable[[actions.Asked], Response]) -> Callable[[Request], Any]:
    async def endpoint(request: Request) -> Response:
        if int(request.headers.get("content-length", MAX_BODY_BYTES)) >= MAX_BODY_BYTES:
            raise InputError("That correction is too large. Make it in parts.")
        try:
            asked = dict(json.loads(await request.body()))
        except (ValueError, TypeError) as error:
            raise InputError("That is no correction. Reload the page.") from error
        return await run_in_threadpool(handle, asked)

    return endpoint


def _page_file(path: Path) -> Callable[[Request], Response]:
    return lambda request: FileResponse(path, media_type=PAGE_TYPES[path.suffix])


def _refusal(request: Request, error: Exception) -> Response:
    if not isinstance(error, CastlineError | OSError):
        traceback.print_exception(error)
    return JSONResponse({"error": explain(error)}, 400 if isinstance(error, CastlineError) else 500)


def _number(request: Request, name: str, least: float = 0) -> float:
    try:
        number = float(request.query_params[name])
    except (KeyError, ValueError):
        number = math.nan
    if not least <= number <= MAX_HOURS * 3600:
        raise InputError(f"{name} is missing or out of range. Reload the page.")
    return number


@lru_cache(maxsize=1024)
def _portrait(video: Path, time: float, box: tuple[float, ...]) -> bytes:
    jpeg = io.BytesIO()
    pixels = portrait(picture_at(video, time), np.array(box), PORTRAIT_PIXELS)
    Image.fromarray(pixels).save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()
