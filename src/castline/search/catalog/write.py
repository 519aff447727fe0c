"""Writing the catalogue, as a table or as a page."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from castline.errors import InputError
from castline.export.figures import roles
from castline.export.tables import inert
from castline.progress import Progress, silent
from castline.search.catalog.listing import Listing, listings
from castline.store.layout import find_analyses
from castline.store.outputs import output

COLUMNS = ("video", "person", "named", "role", "kind", "start", "end", "text")


def write_catalog(folder: str | Path, file: str | Path, progress: Progress = silent) -> Path:
    """Write who appears and speaks in each analysed video under a folder, and when.

    Args:
        folder: A folder with analyses anywhere under it.
        file: A `.csv` table, or a searchable `.html` page that needs no other file.
        progress: Called with the number of analyses done.
    """
    folder, file = Path(folder), Path(file)
    if file.suffix.lower() not in (".csv", ".html"):
        raise InputError(f"{file} names no catalogue format. End it in .html or .csv.")
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Give one that holds analyses.")
    if not (analyses := sorted(find_analyses(folder))):
        raise InputError(f"{folder} holds no analyses. Run `castline batch` on its videos first.")
    videos = listings(folder, analyses, progress)
    return write_listings(videos, folder.resolve().name, file, file.resolve().parent)


def write_listings(videos: Iterable[Listing], title: str, file: Path, home: Path | None) -> Path:
    """A page links to the videos from the folder `home`, or with None from anywhere."""
    ending = file.suffix.lower()
    # Without the byte-order mark, Excel reads a table in the system's code page.
    encoding = "utf-8-sig" if ending == ".csv" else "utf-8"
    with (
        output(file) as scratch,
        scratch.open("w", encoding=encoding, errors="replace", newline="") as text,
    ):
        if ending == ".csv":
            _write_table(videos, text)
        else:
            from castline.search.catalog.page import write_page

            write_page(videos, title, home, text)
    return file


def _write_table(videos: Iterable[Listing], file: TextIO) -> None:
    table = csv.writer(file)
    table.writerow(COLUMNS)
    for video in videos:
        named = {person.name: "yes" if person.named else "no" for person in video.result.people}
        role = roles(video.result)
        rows = [
            (one.start, one.end, one.person.name if one.person else "", "speaks", one.text)
            for one in video.said
        ]
        for name, spans in zip(named, video.seen, strict=True):
            rows += [(start, end, name, "appears", "") for start, end in spans]
        for start, end, name, kind, text in sorted(rows):
            who = [inert(video.title), inert(name), named.get(name, ""), inert(role.get(name, ""))]
            table.writerow([*who, kind, f"{start:.3f}", f"{end:.3f}", inert(text)])
