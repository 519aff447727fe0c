"""Giving each caption its speaker."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from castline.result import BY_HAND, Caption, Passage, Person, Result, Words
from castline.words.cutting import MIN_SECONDS, readable
from castline.words.pace import Pace
from castline.words.speakers import Heard, shared, unmarked_changes
from castline.words.tags import Part, find_parts

# A caption longer than three full lines, as meeting tools write them, is cut like a transcript.
MAX_KEPT_CHARACTERS = 128
# Subtitles that belong to a video nearly all meet its speech; by chance, about half would.
MIN_HEARD_SHARE, MIN_CAPTIONS_TO_JUDGE = 0.6, 10
UNHEARD_NOTE = "Many captions meet no speech. Check that the subtitles are in time with this video."

_SOUNDS_ONLY = re.compile(r"(?:[\s\u266a\u266b#*-]|\[[^\[\]]*\]|\([^()]*\))*")


def with_captions(result: Result, words: Words, renamed: Mapping[str, str] | None = None) -> Result:
    """The result, with captions made from the words and its turns.

    `renamed` says what names in the subtitles have become since the user corrected them.
    """
    heard = Heard(result.turns)
    people: dict[str, Person | None] = {person.name: person for person in result.people}
    people |= {old: people.get(new) for old, new in (renamed or {}).items()}
    captions = [
        caption
        for passage, parts in zip(words.passages, find_parts(words, people), strict=True)
        for caption in _captions(
            passage, parts, heard, people, words.segments or _too_long(passage)
        )
        if caption.text
    ]
    captions.sort(key=lambda caption: caption.start)
    if words.segments:
        captions = _held(captions, result.source.duration)
    notes = tuple(note for note in result.notes if note != UNHEARD_NOTE)
    spoken = [c.person is not None for c in captions if not _SOUNDS_ONLY.fullmatch(c.text)]
    if len(spoken) >= MIN_CAPTIONS_TO_JUDGE and sum(spoken) < MIN_HEARD_SHARE * len(spoken):
        notes += (UNHEARD_NOTE,)
    return replace(result, captions=tuple(captions), notes=notes)


def _too_long(passage: Passage) -> bool:
    return len(passage.text) > MAX_KEPT_CHARACTERS


def _captions(
    passage: Passage, parts: list[Part], heard: Heard, people: dict[str, Person | None], cut: bool
) -> Iterator[Caption]:
    pace, text, marked = Pace(passage), passage.text, len(parts) > 1
    parts, changes = _split(passage, parts, pace, heard)
    spans = list(pairwise([passage.start, *changes, passage.end]))
    speakers = [
        _speaker(text[part.words_from : part.last], people.get(part.name), heard, *span)
        for part, span in zip(parts, spans, strict=True)
    ]
    if len(parts) > 1 and len(set(speakers)) == 1 and not any(part.name for part in parts):
        # Where dashes promise two speakers and one is heard, either line could be misnamed.
        only = None if marked else speakers[0]
        parts, spans, speakers = [Part(0, len(text))], [(passage.start, passage.end)], [only]
    for part, (start, end), person in zip(parts, spans, speakers, strict=True):
        first = part.words_from if person else part.first
        if cut:
            for a, b, begins, ends in _pieces(passage, pace, part, first, start, end):
                own = person and _speaker(text[a:b], people.get(part.name), heard, begins, ends)
                yield _caption(passage, a, b, begins, ends, own or person)
        else:  # A short reply stays up long enough to be read, inside the caption's own time.
            begins = max(min(start, passage.end - MIN_SECONDS), passage.start)
            ends = min(max(end, start + MIN_SECONDS), passage.end)
            yield _caption(passage, first, part.last, begins, ends, person)


def _pieces(
    passage: Passage, pace: Pace, part: Part, first: int, start: float, end: float
) -> Iterator[tuple[int, int, float, float]]:
    """A part's captions, as characters and seconds. Word times outrank the turns' own."""
    if passage.word_times:
        start, end = pace.after(part.first), pace.before(part.last)
    for a, b in readable(passage.text, first, part.last, pace):
        begins = start if a == first else min(max(pace.after(a), start), end)
        yield a, b, begins, max(begins, end if b == part.last else min(pace.before(b), end))


def _caption(
    passage: Passage, first: int, last: int, start: float, end: float, person: Person | None
) -> Caption:
    text = passage.text[first:last].strip()
    return Caption(round(start, 3), round(end, 3), text, person, passage.italic)


def _split(
    passage: Passage, parts: list[Part], pace: Pace, heard: Heard
) -> tuple[list[Part], list[float]]:
    """A part for each speaker, and the times between them."""
    if len(parts) > 1:
        times = [pace.after(part.first) for part in parts[1:]]
        near = [heard.change_near(time, passage.start, passage.end) for time in times]
        return parts, near if len(set(near)) == len(near) else times
    if parts[0].name:
        return parts, []
    changes = unmarked_changes(passage, pace, heard)
    places = sorted(place for place in changes if place > parts[0].words_from)
    edges = pairwise([0, *places, len(passage.text)])
    split = [Part(first, last, "", first or parts[0].words_from) for first, last in edges]
    return split, sorted(changes[place] for place in places)


def _speaker(
    text: str, tagged: Person | None, heard: Heard, start: float, end: float
) -> Person | None:
    if tagged is None:
        return None if _SOUNDS_ONLY.fullmatch(text) else heard.speaker(start, end)
    main = max(heard.during(start, end), key=lambda turn: shared(turn, start, end), default=None)
    return main.person if main and BY_HAND in main.cues else tagged


def _held(captions: list[Caption], duration: float) -> list[Caption]:
    """A transcript times speech, not reading: a short caption stays up until the next."""
    limits = [caption.start for caption in captions[1:]] + [duration or float("inf")]
    return [
        replace(caption, end=max(caption.end, round(min(caption.start + MIN_SECONDS, limit), 3)))
        for caption, limit in zip(captions, limits, strict=False)
    ]
