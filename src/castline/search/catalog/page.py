"""The catalogue as one page, which holds its own data, pictures and search."""

import base64
import hashlib
import json
import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, TextIO
from urllib.parse import quote

from castline.errors import InputError
from castline.export.figures import roles
from castline.export.stills import Stills, data_url
from castline.export.wrap import flowed
from castline.media.container import open_media
from castline.search.catalog.listing import Listing
from castline.search.terms import language_of, stems, words_in

log = logging.getLogger("castline")

PORTRAIT_PIXELS = 112


def write_page(videos: Iterable[Listing], title: str, folder: Path | None, file: TextIO) -> None:
    """`folder` is where the page will be kept, from which it links; None if not known."""
    script, style, page = (
        files(__package__).joinpath(f"page.{ending}").read_text("utf-8")
        for ending in ("js", "css", "html")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    before, after = page.split("$data")
    file.write(Template(before).substitute(title=escape(flowed(title)), style=style, digest=digest))
    people = _People()
    vocabulary: dict[str, str] = {}
    file.write('{"videos":[')
    for n, video in enumerate(videos):
        file.write("," * bool(n) + _json(_video(video, people.numbers(video), folder)))
        texts = [one.text for one in video.said]
        words = sorted({word for text in texts for word in words_in(text)})
        vocabulary |= zip(words, stems(words, language_of(texts)), strict=True)
    changed = {word: stem for word, stem in vocabulary.items() if stem != word}
    file.write(f'],"people":{_json(people.rows)},"stems":{_json(changed)}}}')
    file.write(Template(after).substitute(script=script))


class _People:
    """Everyone in the archive. A name is one person throughout; a number only in its video."""

    def __init__(self) -> None:
        self.rows: list[dict[str, Any]] = []
        self._named: dict[str, int] = {}

    def numbers(self, video: Listing) -> list[int]:
        """The row of each of a video's people, who get a portrait if they have none yet."""
        numbers, role = [], roles(video.result)
        for person in video.result.people:
            number = len(self.rows)
            if person.named:
                number = self._named.setdefault(person.name, number)
            if number == len(self.rows):
                self.rows.append({"name": person.name, "named": person.named})
            row = self.rows[number]
            row["role"] = row.get("role") or role.get(person.name, "")
            numbers.append(number)
        rows = {n: self.rows[number] for n, number in enumerate(numbers) if video.seen[n]}
        if wanted := {n: row for n, row in rows.items() if "portrait" not in row}:
            _add_portraits(video, wanted)
        return numbers


def _add_portraits(video: Listing, rows: dict[int, dict[str, Any]]) -> None:
    try:
        with open_media(video.analysis.video()) as container:
            stills = Stills(container, video.result)
            for person, row in rows.items():
                if portrait := stills.portrait(person):
                    row["portrait"] = data_url(portrait.resize((PORTRAIT_PIXELS,) * 2))
    except InputError:
        log.warning("%s has moved or changed, so it gives no portraits.", video.video)


def _video(video: Listing, numbers: list[int], folder: Path | None) -> dict[str, Any]:
    result = video.result
    number = dict(zip((*result.people, None), (*numbers, -1), strict=True))
    link = video.video.absolute().as_uri()
    if folder:
        with suppress(ValueError):  # Windows has no path from one drive to another.
            link = quote(os.fsencode(Path(os.path.relpath(video.video, folder)).as_posix()))
    talk = [round(seconds, 1) for seconds, _ in result.talk().values()]
    return {
        "title": video.title,
        "link": link,
        "duration": round(max([result.source.duration, *(t.end for t in result.turns)]), 1),
        "people": [
            {"person": n, "talk": seconds, "seen": [[round(t, 2) for t in span] for span in seen]}
            for n, seconds, seen in zip(numbers, talk, video.seen, strict=True)
        ],
        "said": [
            [round(one.start, 2), round(one.end, 2), number[one.person], one.text]
            for one in video.said
        ],
    }


def _json(value: object) -> str:
    """With no "<", so that nobody's words can end the element that holds them."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
