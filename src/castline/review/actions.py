"""The corrections that the page can ask for, read from its JSON."""

from collections.abc import Callable
from functools import partial
from typing import Any

from castline.analysis import Analysis
from castline.corrections.changes import Outcome
from castline.errors import InputError
from castline.result import Caption, Person, Turn

Asked = dict[str, Any]


def apply(analysis: Analysis, asked: Asked) -> Outcome:
    try:
        action = _read(analysis, asked)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError("That is no correction. Reload the page.") from error
    return action()


def _read(analysis: Analysis, asked: Asked) -> Callable[[], Outcome]:
    match asked:
        case {"kind": "rename", "old": str(old), "new": str() | None as new}:
            return partial(analysis.rename, old, new)
        case {"kind": "merge", "name": str(name), "into": str(into)}:
            return partial(analysis.merge, name, into)
        case {"kind": "reassign", "turns": list(turns), "name": str() | None as to}:
            return partial(analysis.reassign, [_speech(turn) for turn in turns], to)
        case {"kind": "split", "turns": list(turns)}:
            return partial(analysis.split, [_speech(turn) for turn in turns])
        case {"kind": "move", "turn": turn, "start": start, "end": end}:
            return partial(analysis.move, _speech(turn), float(start), float(end))
        case {"kind": "face", "time": time, "x": x, "y": y, "name": str() | None as to}:
            return partial(analysis.reassign_face, float(time), (float(x), float(y)), to)
        case {"kind": "reword", "start": start, "end": end, "was": str(was), "text": str(text)}:
            return partial(analysis.reword, Caption(float(start), float(end), was), text)
        case {"kind": "undo"}:
            return analysis.undo
        case {"kind": "redo"}:
            return analysis.redo
    raise KeyError("kind")


def _speech(turn: Asked) -> Turn | tuple[float, float]:
    start, end = float(turn["start"]), float(turn["end"])
    return (start, end) if turn["person"] is None else Turn(start, end, Person(str(turn["person"])))
