"""The addresses that show and correct one video. `video` is always the id of a library's entry."""

import io
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from starlette.background import BackgroundTask
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Route

from castline.corrections.propose import person_named
from castline.errors import InputError
from castline.export.views import portrait
from castline.media.pictures import picture_at
from castline.review import playback, state
from castline.review.backlog import Sent
from castline.review.library import Library
from castline.review.session import Sessions
from castline.review.web import Seconds, Share, get, post

PORTRAIT_PIXELS, FRAME_PIXELS = 160, 640


class VideoApi:
    def __init__(self, library: Library, sessions: Sessions) -> None:
        self._library, self._sessions = library, sessions

    def routes(self) -> list[Route]:
        return [
            *get(self.state, self.revision, self.outcome, self.queue, self.find, self.faces),
            *get(self.loudness, self.portrait, self.frame, self.file, self.stream),
            *post(self.correct, self.save_to_cast),
        ]

    def state(self, video: str) -> dict[str, Any]:
        return self._sessions[video].state() | {"cast": str(self._library.cast)}

    def revision(self, video: str) -> str:
        return self._sessions[video].now().revision

    def correct(self, video: str, correction: Sent) -> dict[str, bool]:
        return {"logged": self._sessions[video].correct(correction)}

    def outcome(self, video: str, id: str) -> dict[str, Any]:
        return {"outcome": self._sessions[video].outcome(id), "state": self.state(video)}

    def queue(self, video: str) -> object:
        return self._sessions[video].now().queue()

    def find(self, video: str, text: str, match_case: bool) -> dict[str, Any]:
        """The indexes of the first and last word of each match."""
        analysis = self._sessions[video].now()
        place = {id(word): index for index, word in enumerate(analysis.words)}
        found = analysis.find(text, match_case=match_case) if any(map(str.isalnum, text)) else []
        matches = [(place[id(words[0])], place[id(words[-1])]) for words in found]
        return {"revision": analysis.revision, "matches": matches}

    def faces(self, video: str, start: Seconds) -> dict[str, Any]:
        result = self._sessions[video].now().result
        return {"seats": result.seating(), "rows": state.describe_faces(result.faces, start)}

    def loudness(self, video: str) -> Response:
        levels = state.loudness(self._sessions[video].now())
        return Response(levels, media_type="application/octet-stream")

    def portrait(
        self, video: str, time: Seconds, x1: Share, y1: Share, x2: Share, y2: Share
    ) -> Response:
        return _picture(self._sessions.video(video), time, (x1, y1, x2, y2))

    def frame(self, video: str, time: Seconds) -> Response:
        return _picture(self._sessions.video(video), time, None)

    def file(self, video: str) -> Response:
        path = self._sessions[video].video()
        kind = playback.MEDIA_TYPES.get(path.suffix.lower(), "application/octet-stream")
        return FileResponse(path, media_type=kind)

    def stream(self, video: str, start: Seconds) -> Response:
        session = self._sessions[video]
        analysis = session.now()
        seconds = min(playback.STREAM_SECONDS, state.duration(analysis.result) - start)
        if seconds <= 0:
            raise InputError(f"The video ends before {start:g} s. Give an earlier start.")
        source = replace(analysis.result.source, path=str(session.video()))
        parts = playback.stream(source, start, seconds, analysis.inputs.settings.sound_track)
        return StreamingResponse(
            parts, media_type="video/mp4", background=BackgroundTask(parts.close)
        )

    def save_to_cast(
        self, video: str, name: str, views: list[list[float]], without: list[int]
    ) -> dict[str, Any]:
        """`views` are the photos that the user saw, and `without` those that they unticked."""
        session = self._sessions[video]
        analysis, people = session.now(), session.state()["people"]
        name = person_named(analysis.result, name).name
        if [person["views"] for person in people if person["name"] == name] != [views]:
            raise InputError(f"The photos of {name} changed in the meantime. Look at them again.")
        files = analysis.save_to_cast(name, self._library.cast, without_photos=without)
        photos = sum(file.suffix == ".jpg" for file in files)
        return {"photos": photos, "recordings": len(files) - photos, "folder": str(files[0].parent)}


def as_jpeg(image: Image.Image) -> Response:
    return Response(_encoded(image), media_type="image/jpeg")


def _picture(video: Path, time: float, box: tuple[float, ...] | None) -> Response:
    jpeg = _cached_picture(video, video.stat().st_mtime_ns, time, box)
    return Response(jpeg, media_type="image/jpeg")


@lru_cache(maxsize=1024)
def _cached_picture(video: Path, stamp: int, time: float, box: tuple[float, ...] | None) -> bytes:
    picture = picture_at(video, time)
    image = Image.fromarray(
        portrait(picture, np.array(box), PORTRAIT_PIXELS) if box else picture.rgb
    )
    image.thumbnail((FRAME_PIXELS, FRAME_PIXELS))
    return _encoded(image)


def _encoded(image: Image.Image) -> bytes:
    jpeg = io.BytesIO()
    image.convert("RGB").save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()
