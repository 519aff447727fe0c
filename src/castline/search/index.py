"""The index of a folder of analyses: a SQLite file that is brought up to date whenever it is used.

It holds only what the analyses hold, so it can be deleted at any time.
"""

import json
import logging
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import Stemmer

from castline.analysis import load
from castline.errors import InputError, explain
from castline.progress import Progress, silent
from castline.search.entries import Entry, entries
from castline.search.terms import language_of, name_term, stem_terms, word_terms
from castline.store.layout import INDEX, MANIFEST, find_analyses

log = logging.getLogger("castline")

# Terms are deleted by giving them again, so another version of the stemmer needs another index.
FORMAT = zlib.crc32(f"2 {Stemmer.version()}".encode()) // 2
NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
WAIT_SECONDS = 600
# An analysis's moments are numbered from its own number times this.
BLOCK = 2**24
# The index's columns hold one term for a whole name; `kind` is "said", "shown" or "seen".
SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS analyses (
        id INTEGER PRIMARY KEY, path TEXT UNIQUE, signature TEXT, video TEXT, problem TEXT,
        language TEXT);
    CREATE TABLE IF NOT EXISTS names (
        name TEXT, analysis INTEGER, PRIMARY KEY (name, analysis)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS moments (
        id INTEGER PRIMARY KEY, start REAL, end REAL, speaker TEXT, text TEXT, seen TEXT,
        partners TEXT, spoken INTEGER);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(
        words, stems, speaker, seen, partners, kind, content='', columnsize=0,
        tokenize="unicode61 remove_diacritics 0 categories 'L* N* M* Co'");
    PRAGMA user_version = {FORMAT};
"""
_TERMS = "rowid, words, stems, speaker, seen, partners, kind"


@contextmanager
def open_index(
    folder: Path, progress: Progress = silent, among: Sequence[Path] | None = None
) -> Iterator[sqlite3.Connection]:
    """The index, as the analyses under a folder, or just those `among` them, are now."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Give one that holds analyses.")
    present, file = dict(_analyses(folder, among)), folder / INDEX
    writable = all(os.access(path, os.W_OK) for path in (folder, file) if path.exists())
    if not present:
        if writable:
            file.unlink(missing_ok=True)
        raise InputError(f"{folder} holds no analyses. Run `castline analyze` on its videos first.")
    try:
        index = _updated(file, folder, present, progress) if writable else None
        if index is None:
            log.warning("%s cannot be written, so the index is made anew for each search.", file)
            _update(index := _connect(":memory:"), folder, present, progress)
        with closing(index):
            yield index
    except sqlite3.OperationalError as error:
        raise InputError(f"{file} cannot be used ({error}). Check its rights and space.") from error
    except sqlite3.DatabaseError as error:
        file.unlink(missing_ok=True)
        raise InputError(f"{file} was damaged and is now deleted. Search again.") from error


def _updated(
    file: Path, folder: Path, present: dict[str, str], progress: Progress
) -> sqlite3.Connection | None:
    """None if the disk has no room for it."""
    with ExitStack() as opened:
        try:
            _update(
                index := opened.enter_context(closing(_connect(file))), folder, present, progress
            )
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF in NO_ROOM:
                return None
            raise
        opened.pop_all()
    return index


def _connect(file: Path | str) -> sqlite3.Connection:
    index = sqlite3.connect(file, timeout=WAIT_SECONDS)
    version = None
    try:
        version = index.execute("PRAGMA user_version").fetchone()[0]
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.OperationalError):
            raise
    if version not in (0, FORMAT):
        index.close()
        Path(file).unlink()
        return _connect(file)
    index.execute("PRAGMA secure_delete = ON")
    if version == 0:
        index.executescript(f"BEGIN IMMEDIATE; {SCHEMA} COMMIT;")
    return index


def _analyses(folder: Path, among: Sequence[Path] | None) -> Iterator[tuple[str, str]]:
    """Each analysis's path from the folder, and a signature that changes whenever it is saved."""
    for analysis in find_analyses(folder) if among is None else among:
        with suppress(OSError):
            status = (analysis / MANIFEST).stat()
            signature = f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"
            yield os.path.relpath(analysis, folder), signature


def _update(
    index: sqlite3.Connection, folder: Path, present: dict[str, str], progress: Progress
) -> None:
    # Paths are held as bytes: a file's name need not be valid text.
    held = {
        os.fsdecode(path): signature
        for path, signature in index.execute("SELECT path, signature FROM analyses")
    }
    stale = sorted(path for path in {*held, *present} if held.get(path) != present.get(path))
    names_gone = False
    for done, path in enumerate(stale):
        progress("Indexing", done, len(stale))
        with index:
            index.execute("BEGIN IMMEDIATE")
            number, names = _remove(index, path)
            if path in present:
                names -= _add(index, number, folder, path, present[path])
            names_gone |= bool(names)
    if names_gone:  # FTS5 only marks terms as deleted, and a forgotten name must leave the file.
        with index:
            index.execute("INSERT INTO terms (terms) VALUES ('optimize')")
    progress("Indexing", len(stale), len(stale))
    for (problem,) in index.execute("SELECT problem FROM analyses WHERE problem IS NOT NULL"):
        log.warning("Not searched: %s", os.fsdecode(problem))


def _remove(index: sqlite3.Connection, path: str) -> tuple[int | None, set[str]]:
    """Gives the analysis's number, and the names that it had."""
    key = (os.fsencode(path),)
    row = index.execute("SELECT id, language FROM analyses WHERE path = ?", key).fetchone()
    if row is None:
        return None, set()
    row, language = row[:1], row[1]
    block = row[0] * BLOCK, (row[0] + 1) * BLOCK - 1
    rows = index.execute("SELECT * FROM moments WHERE id BETWEEN ? AND ?", block).fetchall()
    index.executemany(
        f"INSERT INTO terms (terms, {_TERMS}) VALUES ('delete', ?, ?, ?, ?, ?, ?, ?)",
        ((row[0], *_terms(entry_of(row[1:]), language)) for row in rows),
    )
    names = {name for (name,) in index.execute("SELECT name FROM names WHERE analysis = ?", row)}
    index.execute("DELETE FROM moments WHERE id BETWEEN ? AND ?", block)
    index.execute("DELETE FROM names WHERE analysis = ?", row)
    index.execute("DELETE FROM analyses WHERE id = ?", row)
    return row[0], names


def _add(
    index: sqlite3.Connection, number: int | None, folder: Path, path: str, signature: str
) -> set[str]:
    found, names, video, problem = [], set(), None, None
    try:
        result = load(folder / path).result
        found, names = entries(result), {person.name for person in result.people}
        video = os.fsencode(result.source.path)
    except InputError as error:
        problem = os.fsencode(str(error))
    except OSError as error:  # It may be readable next time, though its signature is the same.
        problem, signature = os.fsencode(explain(error)), ""
    language = language_of([entry.text for entry in found if entry.text])
    row = (number, os.fsencode(path), signature, video, problem, language)
    number = index.execute("INSERT INTO analyses VALUES (?, ?, ?, ?, ?, ?)", row).lastrowid
    assert number is not None
    numbered = list(enumerate(found, number * BLOCK))
    index.executemany("INSERT INTO names VALUES (?, ?)", ((name, number) for name in names))
    index.executemany(
        "INSERT INTO moments VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        ((n, *e[:4], json.dumps(e.seen), json.dumps(e.partners), e.spoken) for n, e in numbered),
    )
    index.executemany(
        f"INSERT INTO terms ({_TERMS}) VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((n, *_terms(entry, language)) for n, entry in numbered),
    )
    return names


def entry_of(row: tuple[float, float, str | None, str, str, str, int]) -> Entry:
    """From a row of `moments`, less its number."""
    return Entry(*row[:4], tuple(json.loads(row[4])), tuple(json.loads(row[5])), bool(row[6]))


def _terms(entry: Entry, language: str) -> tuple[str, ...]:
    people = ([entry.speaker or ""], entry.seen, entry.partners)
    names = (" ".join(map(name_term, column)) for column in people)
    words = word_terms(entry.text), stem_terms(entry.text, language)
    return *words, *names, entry.kind
