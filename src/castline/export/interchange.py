"""A result in the shapes that other Python libraries use: pandas, pyannote and whisperX."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TextIO, get_args

import numpy as np

from castline.errors import InputError, MissingExtraError
from castline.export.remarks import remarks
from castline.export.tables import turn_texts
from castline.result import Person, Result, Word, text_of

if TYPE_CHECKING:
    from pandas import DataFrame
    from pyannote.core import Annotation

Table = Literal["turns", "words", "captions", "faces"]
WORD_COLUMNS = (
    "start",
    "end",
    "text",
    "person",
    "confidence",
    "probability",
    "overlapped",
    "caption",
)
# Text with no full stops is still cut into segments of this many seconds at most.
MAX_SEGMENT_SECONDS = 30.0


def to_pandas(result: Result, table: Table) -> "DataFrame":
    try:
        from pandas import DataFrame
    except ModuleNotFoundError as error:
        raise MissingExtraError("A DataFrame", "notebook") from error

    def columns(rows: Any, *names: str) -> dict[str, list[Any]]:
        found = {name: [getattr(row, name) for row in rows] for name in names}
        return found | {"person": [_name(person) for person in found["person"]]}

    match table:
        case "turns":
            turns = columns(result.turns, "start", "end", "person", "confidence")
            return DataFrame(turns | {"text": turn_texts(result)})
        case "words":
            return DataFrame(columns([word for word in result.words if word.spoken], *WORD_COLUMNS))
        case "captions":
            return DataFrame(columns(result.captions, "start", "end", "text", "person"))
        case "faces":
            faces, names = result.faces, np.array([*map(_name, result.people), None], object)
            return DataFrame(
                {"time": faces.time}
                | dict(zip(("x1", "y1", "x2", "y2"), faces.box.T, strict=True))
                | {"track": faces.track, "person": names[faces.person], "speaking": faces.speaking}
                | dict(zip(("yaw", "pitch", "roll"), faces.pose.T, strict=True))
            )
    raise InputError(f"No table is called {table}. Give one of {', '.join(get_args(Table))}.")


def to_pyannote(result: Result) -> "Annotation":
    try:
        from pyannote.core import Annotation, Segment
    except ModuleNotFoundError as error:
        raise MissingExtraError("A pyannote Annotation", "notebook") from error
    annotation = Annotation(Path(result.source.path).stem, "speaker")
    for track, turn in enumerate(result.turns):
        annotation[Segment(turn.start, turn.end), track] = turn.person.name
    return annotation


def to_whisperx(result: Result) -> dict[str, Any]:
    """A segment for each sentence. As in whisperX, what is nobody's has no `speaker`."""
    sentences: list[list[Word]] = []
    for remark in remarks(result, 0, MAX_SEGMENT_SECONDS):
        sentences.append([])
        for word in remark.words:
            sentences[-1].append(word)
            if word.ends_sentence:
                sentences.append([])
    segments = [_segment(words) for words in sentences if words]
    return {"segments": segments, "word_segments": [w for s in segments for w in s["words"]]}


def write_whisperx(result: Result, file: TextIO) -> None:
    file.write(json.dumps(to_whisperx(result), ensure_ascii=False))


def _segment(words: list[Word]) -> dict[str, Any]:
    speaker = {"speaker": words[0].person.name} if words[0].person else {}
    timed = [
        {"word": word.text, "start": word.start, "end": word.end, "score": word.probability}
        | speaker
        for word in words
        if word.spoken
    ]
    end = max(word.end for word in words)
    return {"start": words[0].start, "end": end, "text": text_of(words), "words": timed} | speaker


def _name(person: Person | None) -> str | None:
    return person.name if person else None
