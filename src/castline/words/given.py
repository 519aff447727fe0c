"""A transcript that a program holds in memory."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from castline.errors import InputError
from castline.result import Words
from castline.words.subtitles import checked_words, read_words
from castline.words.transcripts import segment_passages

NAME = "The transcript"

Transcript = str | Path | Mapping[str, Any] | Iterable[Any]
"""A file; Whisper's or whisperX's result; a list of segments or words; or a DataFrame of them."""


def given_words(transcript: Transcript) -> Words:
    if isinstance(transcript, str | Path):
        return read_words(transcript)
    if hasattr(transcript, "columns") and hasattr(transcript, "to_dict"):
        transcript = transcript.to_dict("records")
    elif not isinstance(transcript, Iterable):
        raise InputError(f"{NAME} is neither a path nor segments. Give one of those.")
    elif not isinstance(transcript, Mapping):
        transcript = [_fields(segment) for segment in transcript]
    return checked_words(segment_passages(transcript, NAME), True, NAME, "")


def _fields(item: Any) -> Any:
    """faster-whisper's segments and words are objects, and a plain tuple is start, end and text."""
    if isinstance(item, tuple | list):
        return dict(zip(("start", "end", "text", "speaker"), item, strict=False))
    fields = getattr(item, "__dict__", item)
    if isinstance(fields, Mapping) and isinstance(fields.get("words"), list):
        return {**fields, "words": [getattr(word, "__dict__", word) for word in fields["words"]]}
    return fields
