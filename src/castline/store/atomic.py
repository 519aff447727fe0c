"""Writing a file so that it is either whole or absent."""

import errno
import os
import secrets
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SCRATCH = ".partial-"
# A scratch file that has not been written to for this long was left by a killed run.
ABANDONED_SECONDS = 60
PRIVATE = 0o600
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Windows' codes for a file that another program has open, and the seconds to wait between tries.
IN_USE, PAUSES = (5, 32), (0.01, 0.05, 0.2, 0.5, 1.0, 2.0)


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """A scratch path with the same ending, which becomes `path` if the block finishes."""
    with scratch_for(path, private) as scratch:
        yield scratch
        flush(scratch)
        when_free(lambda: scratch.replace(path))


@contextmanager
def scratch_for(path: Path, private: bool = False) -> Iterator[Path]:
    """A hidden path beside `path`. It is deleted afterwards, with any that killed runs left."""
    path.parent.mkdir(parents=True, exist_ok=True)
    mark = f"{SCRATCH}{zlib.crc32(os.fsencode(path.name)):08x}-"
    scratch = path.with_name(f"{mark}{secrets.token_hex(4)}{path.suffix}")
    try:
        scratch.touch(PRIVATE if private else 0o666)
        yield scratch
    except OSError as error:
        if error.errno in NO_ROOM or scratch.name in str(error.filename):
            raise OSError(error.errno, os.strerror(error.errno or 0), str(path)) from error
        raise
    finally:
        with suppress(OSError):
            scratch.unlink(missing_ok=True)
            for left in path.parent.glob(f"{mark}*"):
                if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
                    left.unlink()


def when_free(change: Callable[[], object]) -> None:
    """Replace or delete a file. Windows refuses while a reader or a virus scanner has it open."""
    for pause in PAUSES:
        try:
            change()
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in IN_USE:
                raise
        time.sleep(pause)
    change()


def flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
