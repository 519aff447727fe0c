"""Text files in whatever encoding people save them, gzipped or not."""

import gzip
import io
import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TextIO

import chardet

from castline.errors import InputError

# The limit for a file that is read whole. Four hours of timed words take about 6 MB.
MAX_TEXT_BYTES = 512 * 2**20
# Left to choose among all that it knows, chardet takes a lone "é" for DOS's or Korean's.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig"),
    *(f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5hkscs", "euc-jp", "iso-8859-2", "koi8-r"),
)
SAMPLE_BYTES = 32 * 2**20


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """Lines keep the endings that they have in the file."""
    if not Path(path).is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    try:
        with (gzip.open if Path(path).suffix.lower() == ".gz" else open)(path, "rb") as data:
            encoding = _encoding(data.read(SAMPLE_BYTES), path)
            data.seek(0)
            with io.TextIOWrapper(data, encoding, "replace", newline="") as file:
                yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file. Copy or compress it again.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check its rights.") from error


def read_text(path: str | Path) -> str:
    """The whole file, with each line ended by a line feed."""
    with open_text(path) as file:
        too_large = Path(path).stat().st_size > MAX_TEXT_BYTES
        if too_large or len(text := file.read(MAX_TEXT_BYTES + 1)) > MAX_TEXT_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_TEXT_BYTES >> 20} MB. Split it.")
    # Files that were joined end to end have a byte order mark at each join.
    text = text.replace("\ufeff", "")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _encoding(sample: bytes, path: str | Path) -> str:
    if _is_damaged_utf_8(sample):
        return "utf-8-sig"
    name = chardet.detect(sample, max_bytes=SAMPLE_BYTES, include_encodings=ENCODINGS)["encoding"]
    if name is None:
        raise InputError(
            f"{path} is not a text file. Save a sheet as CSV; for a video, give its analysis."
        )
    if not name.lower().startswith(("utf", "ascii")):
        _tell_encoding(str(path), name)
    return "utf-8" if name == "ascii" else name


def _is_damaged_utf_8(sample: bytes) -> bool:
    """whisper.cpp cuts characters in two, and chardet then takes the whole file for a code page."""
    text = sample.decode(errors="replace")
    broken = text.count("\ufffd")
    whole = len(text) - len(text.encode("ascii", "ignore")) - broken
    return 0 < broken < whole * (4 if text.startswith("{") else 0.6)


@lru_cache(maxsize=1)  # A file may be opened twice, first to see what it holds.
def _tell_encoding(path: str, name: str) -> None:
    logging.getLogger("castline").warning(
        f"{path} is read as {name}. If its letters come out wrong, save it as UTF-8."
    )
