"""The addresses of the people across a library: who they are, their names, photos and erasure."""

import secrets
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import Struct
from PIL import Image
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from castline.batch.links import Appearance, appearances, find_links, read_profiles
from castline.cast.folder import add_samples, folder_for, rename_person
from castline.errors import InputError, explain
from castline.media.photos import PHOTO_ENDINGS, read_photo
from castline.review import uploads
from castline.review.jobs import Jobs
from castline.review.library import Library
from castline.review.session import Sessions
from castline.review.video_api import PORTRAIT_PIXELS, as_jpeg
from castline.review.web import as_json, get, post
from castline.tables.labels import tidy_name


class Seen(Struct):
    """A person in one video."""

    video: str
    name: str


class PeopleApi:
    def __init__(self, library: Library, sessions: Sessions, jobs: Jobs) -> None:
        self._library, self._sessions, self._jobs = library, sessions, jobs

    def routes(self) -> list[Route]:
        return [
            *get(self.people, self.photo),
            *post(self.name_person, self.forget_person),
            Route("/api/add_photo", self.add_photo, methods=["POST"]),
        ]

    def people(self) -> list[dict[str, Any]]:
        """Appearances are one person if they have one name, or if a face or voice links them."""
        self._sessions.settle()
        analyses = read_profiles(self._library.analysed())
        lead = {
            one: next((other for other in link if other.named), link[0])
            for link in find_links(analyses)
            for one in link
        }
        cast = {name.casefold(): (name, files) for name, files in self._cast().items()}
        groups: dict[object, list[Appearance]] = defaultdict(list, {key: [] for key in cast})
        for folder, profiles in analyses.items():
            for one in appearances(folder, profiles):
                first = one if one.named else lead.get(one, one)
                groups[first.name.casefold() if first.named else first].append(one)
        people = []
        for key, group in groups.items():
            member, files = cast.get(str(key), (None, []))
            group.sort(key=lambda one: (not one.named, -one.seconds))
            people.append(
                {
                    "name": next((one.name for one in group if one.named), member),
                    "photos": len(_photos(files)),
                    "recordings": len(files) - len(_photos(files)),
                    "appearances": [*map(self._described, group)],
                }
            )
        return people

    def photo(self, name: str) -> Response:
        """The first photo of a member of the cast."""
        for file in _photos(self._cast().get(name, [])):
            image = Image.fromarray(read_photo(file))
            image.thumbnail((2 * PORTRAIT_PIXELS, 2 * PORTRAIT_PIXELS))
            return as_jpeg(image)
        raise InputError(f"The cast has no photo of {name}. Add one.")

    def name_person(self, seen: list[Seen], name: str, was: str | None = None) -> list[str]:
        """Rename a person in several videos, and the cast's member `was`. Gives the refusals."""
        problems = []
        for one in (one for one in seen if one.name != tidy_name(name)):
            entry = self._library.entry(one.video)
            try:
                analysis = self._library.open(entry)
                present = {person.name for person in analysis.people}
                # An earlier try may have named them here, and failed in another video.
                if one.name in present or tidy_name(name) not in present:
                    analysis.rename(one.name, name)
            except (InputError, OSError) as error:
                problems.append(f"{entry.title}: {explain(error)}")
        if was and was in self._cast() and not problems:
            rename_person(self._library.cast, was, name)
        return problems

    def forget_person(self, name: str | None, seen: list[Seen]) -> None:
        """Erase a name from the cast and every video, and the numbered people who are them."""
        from castline.cast.forget import forget_person

        cast = self._library.cast
        cast.mkdir(parents=True, exist_ok=True)
        self._sessions.settle()
        # What was rendered for download may show them.
        self._jobs.dismiss([job.id for job in self._jobs.all()])
        for one in seen:
            # A number is given out again, so they are forgotten under a name that is theirs alone.
            entry, alias = self._library.entry(one.video), secrets.token_hex(8)
            self._library.open(entry).rename(one.name, alias)
            forget_person(alias, cast, [entry.analysis])
        if name:
            forget_person(name, cast, self._library.analysed())

    async def add_photo(self, request: Request) -> Response:
        person, name = request.query_params.get("person", ""), uploads.plain_name(request)
        with TemporaryDirectory(prefix="castline-") as folder:
            async with uploads.received(request, Path(folder, name)) as scratch:
                photo = scratch.rename(Path(folder, name))
            with uploads.called(photo, name):
                await run_in_threadpool(self._add_sample, person, photo)
        return as_json(None)

    def _add_sample(self, person: str, file: Path) -> None:
        from castline.cast.enrolment import SampleReader
        from castline.models.choose import choose_models

        person = folder_for(self._library.cast, person).name
        SampleReader(choose_models(self._library.settings)).profile(person, file)
        add_samples(self._library.cast, person, [file])

    def _cast(self) -> dict[str, list[Path]]:
        cast = self._library.cast
        return {
            name: [file for file in files if file.resolve().is_relative_to(cast)]
            for name, files in self._library.cast_members().items()
        }

    def _described(self, one: Appearance) -> dict[str, Any]:
        entry = self._library.entry_at(one.analysis)
        facts = {key: getattr(one, key) for key in ("name", "named", "seconds", "moment")}
        return {"video": entry.id, "title": entry.title} | facts


def _photos(files: list[Path]) -> list[Path]:
    return [file for file in files if file.suffix.lower() in PHOTO_ENDINGS]
