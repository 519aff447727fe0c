"""The addresses of the library: its videos, its jobs and its search."""

from functools import lru_cache
from importlib.util import find_spec
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from castline.batch.videos import SUBTITLE_ENDINGS
from castline.review import uploads
from castline.review.jobs import Job, Jobs
from castline.review.library import Entry, Library
from castline.review.session import Sessions
from castline.review.state import summarise
from castline.review.tasks import AnyTask
from castline.review.web import as_json, get, post
from castline.search.query import LIMIT
from castline.search.terms import language_of, stems, words_in


class LibraryApi:
    def __init__(self, library: Library, sessions: Sessions, jobs: Jobs) -> None:
        self._library, self._sessions, self._jobs = library, sessions, jobs

    def routes(self) -> list[Route]:
        return [
            *get(self.about, self.videos, self.summary, self.search, self.jobs, self.made),
            *post(self.add_jobs, self.cancel_jobs, self.retry_jobs, self.dismiss_jobs),
            Route("/api/add_video", self.add_video, methods=["POST"]),
            Route("/api/add_subtitles", self.add_subtitles, methods=["POST"]),
        ]

    def about(self) -> dict[str, Any]:
        return {
            "folder": str(self._library.root),
            "single": self._library.only is not None,
            "cast": str(self._library.cast),
            "canTranscribe": find_spec("faster_whisper") is not None,
            "whisper": self._library.whisper,
            "subtitleEndings": SUBTITLE_ENDINGS,
        }

    def videos(self) -> list[dict[str, Any]]:
        """It opens no analysis, so that a large library comes at once."""
        entries = self._library.entries()
        return [{"id": e.id, "title": e.title, "savedAt": e.saved_at} for e in entries]

    def summary(self, video: str) -> dict[str, Any]:
        entry = self._library.entry(video)
        return _summary(self._library, entry, entry.saved_at)

    def search(self, words: str = "", speaker: str = "", on_screen: str = "") -> dict[str, Any]:
        self._sessions.settle()
        moments, rows = self._library.search(words, speaker, on_screen), []
        language = language_of([moment.text for moment in moments])
        for moment in moments:
            entry = self._library.entry_at(moment.analysis)
            said = {name: getattr(moment, name) for name in ("start", "end", "speaker", "text")}
            said |= {"seen": moment.on_screen, "forms": _forms(words, moment.text, language)}
            rows.append({"video": entry.id, "title": entry.title} | said)
        return {"moments": rows, "more": len(moments) == LIMIT}

    def jobs(self) -> list[Job]:
        return self._jobs.all()

    def made(self, job: str) -> Response:
        file = self._jobs.file(job)
        return FileResponse(file, filename=file.name.encode(errors="replace").decode())

    def add_jobs(self, tasks: list[AnyTask]) -> list[Job]:
        self._sessions.settle()
        return self._jobs.add(tasks)

    def cancel_jobs(self, ids: list[str]) -> None:
        self._jobs.cancel(ids)

    def retry_jobs(self, ids: list[str]) -> None:
        self._jobs.retry(ids)

    def dismiss_jobs(self, ids: list[str]) -> None:
        self._jobs.dismiss(ids)

    async def add_video(self, request: Request) -> Response:
        return as_json((await uploads.take_video(self._library, request)).id)

    async def add_subtitles(self, request: Request) -> Response:
        await uploads.take_subtitles(self._library, request)
        return as_json(None)


def _forms(query: str, text: str, language: str) -> list[str]:
    """The words of a text that are forms of the query's, as "movies" is of "movie"."""
    wanted, said = {*stems(words_in(query), language)}, words_in(text)
    return [word for word, stem in zip(said, stems(said, language), strict=True) if stem in wanted]


@lru_cache(maxsize=4096)
def _summary(library: Library, entry: Entry, saved_at: float | None) -> dict[str, Any]:
    """Kept in memory alone, so that no file outlives a person who is forgotten."""
    return summarise(library.open(entry).result)
