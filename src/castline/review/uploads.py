"""Taking in the files that the user drops on the page."""

import shutil
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager
from itertools import chain, count
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from castline.batch.videos import ENDINGS, SUBTITLE_ENDINGS
from castline.errors import InputError
from castline.media.container import fingerprint, probe
from castline.review.library import ANALYSIS_ENDING, Entry, Library
from castline.store.atomic import flush, scratch_for

MAX_NAME_BYTES = 200
# The analysis needs room too.
SPARE_BYTES = 50 * 2**20


async def take_video(library: Library, request: Request) -> Entry:
    """Copy a video into the library. Nothing there is replaced, and nothing is kept twice."""
    if library.only:
        raise InputError("This page was opened on one video. Run `castline review` on a folder.")
    wanted = library.root / _name(request, ENDINGS, "video or sound")
    async with received(request, wanted) as scratch:
        file = await run_in_threadpool(_keep_video, scratch, wanted)
    return library.entry_at(file.with_name(file.name + ANALYSIS_ENDING))


async def take_subtitles(library: Library, request: Request) -> None:
    """Put subtitles beside the video that the query names, where its analysis will find them."""
    from castline.words.subtitles import read_words

    entry = library.entry(request.query_params.get("video", ""))
    name = _name(request, SUBTITLE_ENDINGS, "subtitle")
    async with received(request, entry.video.with_name(name)) as scratch:
        with called(scratch, name):
            await run_in_threadpool(read_words, scratch)
        place = entry.video.with_suffix(scratch.suffix.lower())
        if not (present := library.subtitles(entry) or place).exists():
            scratch.rename(place)
        elif present.read_bytes() != scratch.read_bytes():
            raise InputError(f"{entry.title} already has {present.name}. Move that away first.")


@asynccontextmanager
async def received(request: Request, place: Path) -> AsyncIterator[Path]:
    """The request's body, in a hidden file beside `place` that goes with the block."""
    size = int(request.headers.get("content-length", 0))
    if size + SPARE_BYTES > shutil.disk_usage(place.parent).free:
        raise InputError(f"There is no room for {place.name} in {place.parent}. Free some space.")
    with scratch_for(place) as scratch:
        with scratch.open("wb") as file:
            async for part in request.stream():
                await run_in_threadpool(file.write, part)
        yield scratch


@contextmanager
def called(scratch: Path, name: str) -> Iterator[None]:
    """Errors speak of the user's file, and not of its hidden copy."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace(str(scratch), name)) from error


def plain_name(request: Request) -> str:
    """The name that the query gives the file, with no folder, and not hidden."""
    name = request.query_params.get("name", "").replace("\\", "/").rpartition("/")[2]
    name = "".join(filter(str.isprintable, name)).replace(":", "-").lstrip(". ")
    if not 0 < len(name.encode()) <= MAX_NAME_BYTES:
        raise InputError("That file's name is empty or too long. Rename it.")
    return name


def _name(request: Request, endings: Collection[str], kind: str) -> str:
    if Path(name := plain_name(request)).suffix.lower() not in endings:
        raise InputError(f"{name} is not a {kind} file that castline knows. Choose another.")
    return name


def _keep_video(scratch: Path, wanted: Path) -> Path:
    with called(scratch, wanted.name):
        source = probe(scratch)
    flush(scratch)
    for file in chain([wanted], (wanted.with_stem(f"{wanted.stem} {n}") for n in count(2))):
        if file.is_file() and not file.is_symlink() and fingerprint(file) == source.fingerprint:
            return file
        if not file.exists() and not Path(f"{file}{ANALYSIS_ENDING}").exists():
            return scratch.rename(file)
    raise AssertionError("The names never run out.")
