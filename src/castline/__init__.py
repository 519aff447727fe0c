"""Who is speaking in a video, where their face is, and what their name is."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from castline.analysis import Analysis, load
    from castline.api import analyze
    from castline.batch.naming import carry_names
    from castline.batch.run import analyze_archive
    from castline.cast.forget import forget_person
    from castline.errors import CastlineError, InputError, ModelError
    from castline.metrics.boxes import evaluate_boxes
    from castline.metrics.evaluation import evaluate
    from castline.names.transcript import find_names
    from castline.result import Caption, Faces, FoundName, Person, Turn, Word
    from castline.search.catalog.write import write_catalog
    from castline.search.query import Moment, find
    from castline.search.reel import cut_reel
    from castline.settings import Settings
    from castline.stream.event import Event
    from castline.stream.run import live

__all__ = [
    "Analysis",
    "Caption",
    "CastlineError",
    "Event",
    "Faces",
    "FoundName",
    "InputError",
    "ModelError",
    "Moment",
    "Person",
    "Settings",
    "Turn",
    "Word",
    "analyze",
    "analyze_archive",
    "carry_names",
    "cut_reel",
    "evaluate",
    "evaluate_boxes",
    "find",
    "find_names",
    "forget_person",
    "live",
    "load",
    "write_catalog",
]

# Lightest first: a name is taken from the first module that has it, and only when it is used.
_HOMES = (
    "errors",
    "settings",
    "result",
    "stream.event",
    "analysis",
    "metrics.evaluation",
    "metrics.boxes",
    "names.transcript",
    "search.query",
    "search.catalog.write",
    "search.reel",
    "cast.forget",
    "api",
    "stream.run",
    "batch.naming",
    "batch.run",
)


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := import_module(f"castline.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'castline' has no attribute {name!r}")
