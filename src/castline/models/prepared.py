"""Graphs built from models' files, kept in the cache: building one takes half a second."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from castline.models.download import cache_folder, sha256
from castline.store.atomic import replacing

VERSION = 5
"""Raise this when a builder's output changes."""

Build = Callable[[Path], bytes]


def prepared(path: Path, build: Build) -> bytes:
    """A kept file is the graph's digest and then the graph, so a damaged one is built again."""
    kept = cache_folder() / sha256(path)[:12] / f"graph-{VERSION}"
    with suppress(OSError), kept.open("rb") as file:
        digest, graph = file.read(32), file.read()
        if hashlib.sha256(graph).digest() == digest:
            return graph
    graph = build(path)
    with suppress(OSError), replacing(kept) as scratch:
        scratch.write_bytes(hashlib.sha256(graph).digest() + graph)
    return graph
