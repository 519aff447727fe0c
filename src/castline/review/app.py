"""The whole web application: the page's files, its addresses, and the guards before them."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from castline.errors import CastlineError
from castline.review.export_api import ExportApi
from castline.review.guard import HOSTS, OwnPageOnly, OwnUserOnly
from castline.review.jobs import Jobs
from castline.review.library import Library
from castline.review.library_api import LibraryApi
from castline.review.people_api import PeopleApi
from castline.review.session import Sessions
from castline.review.video_api import VideoApi
from castline.review.web import refusal

PAGE = Path(__file__).with_name("page")
# Stated here, as Windows's registry often calls a script plain text.
PAGE_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def make_app(library: Library, key: str) -> Starlette:
    """Every address is also served under `/KEY`. Jobs run while the application does."""
    sessions, jobs = Sessions(library), Jobs(library)
    files = [file for file in PAGE.rglob("*") if file.suffix in PAGE_TYPES]

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        jobs.resume()
        try:
            yield
        finally:
            jobs.close()
            sessions.settle()

    return Starlette(
        routes=[
            *LibraryApi(library, sessions, jobs).routes(),
            *VideoApi(library, sessions).routes(),
            *ExportApi(sessions).routes(),
            *PeopleApi(library, sessions, jobs).routes(),
            Route("/", _page_file(PAGE / "index.html")),
            *(Route(f"/{file.relative_to(PAGE).as_posix()}", _page_file(file)) for file in files),
        ],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=HOSTS),
            Middleware(OwnPageOnly),
            Middleware(OwnUserOnly, key),
        ],
        exception_handlers=dict.fromkeys(
            (CastlineError, OSError, msgspec.DecodeError, Exception), refusal
        ),
        lifespan=lifespan,
    )


def _page_file(path: Path) -> Callable[[Request], Response]:
    return lambda request: FileResponse(path, media_type=PAGE_TYPES[path.suffix])
