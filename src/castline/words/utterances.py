"""A transcript as timed words, in the groups that its own marks give to one speaker."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from castline.evidence import Cast, Hints
from castline.result import Passage, Word, Words
from castline.words.tags import Part, find_parts
from castline.words.timing import Speech, aligned_times, given_times
from castline.words.tokens import Token, ends_clause, ends_sentence, spoken_length, tokens

# How likely a pause and a new speaker are after a word, from 0 to 1.
PART_BREAK, SENTENCE_BREAK, CLAUSE_BREAK = 1.0, 0.7, 0.4
# A dash, a label or a sound's description takes next to no time.
UNSPOKEN_LENGTH = 0.1

CUE = "subtitles"
# A tag is nearly always right, but a caption's times spill into its neighbours' speech. A line
# that has no time of its own may be well away from where it is thought to be.
TAG_WEIGHT, UNTIMED_TAG_WEIGHT = 12.0, 3.0


@dataclass(frozen=True)
class Label(Word):
    """A dash or a speaker's name before the words. It is shown only if they are nobody's."""


@dataclass(frozen=True)
class Utterance:
    """The words of one passage, or of its part after a dash or a name."""

    words: tuple[Word, ...]
    passage: Passage
    name: str = ""
    """The speaker whom the transcript names."""
    opens: bool = True
    """False for the second speaker of a passage."""


def utterances(transcript: Words, known: Iterable[str], speech: Speech) -> list[Utterance]:
    """`known` are the names whose spelling a label takes."""
    groups: list[list[tuple[Passage, list[Part]]]] = []
    for passage, parts in zip(transcript.passages, find_parts(transcript, known), strict=True):
        if not (passage.continues and groups):
            groups.append([])
        groups[-1].append((passage, parts))
    return [utterance for group in groups for utterance in _timed(group, speech)]


def with_tags(cast: Cast, said: Sequence[Utterance]) -> Cast:
    """The cast, with a hint for each line whose speaker the transcript names."""
    rows = [
        (each.name, each.words[0].start, each.words[-1].end, each.passage.continues)
        for each in said
        if each.name
    ]
    if not rows:
        return cast
    name, start, end, untimed = map(np.array, zip(*rows, strict=True))
    cue, track = np.full(len(rows), CUE), np.full(len(rows), -1)
    tags = Hints(cue, name, start, end, track, np.where(untimed, UNTIMED_TAG_WEIGHT, TAG_WEIGHT))
    return replace(cast, hints=Hints.join([tags, cast.hints]))


def _timed(group: Sequence[tuple[Passage, list[Part]]], speech: Speech) -> Iterator[Utterance]:
    """The passages of a group share one span of time."""
    rows = [(passage, part, _tokens(passage, part)) for passage, parts in group for part in parts]
    found = [token for _, _, row in rows for token in row]
    if not found:
        return
    first, last = group[0][0], group[-1][0]
    if len(group) == 1 and first.word_times:
        spans, probabilities = given_times(first, found)
    else:
        lengths = [spoken_length(t.text) if t.spoken else UNSPOKEN_LENGTH for t in found]
        breaks = [
            PART_BREAK if token is row[-1] else _break_after(token)
            for _, _, row in rows
            for token in row
        ]
        spans = aligned_times(lengths, breaks, first.start, last.end, speech)
        probabilities = [1.0] * len(found)
    timed = zip(spans, probabilities, strict=True)
    for passage, part, row in rows:
        words = tuple(
            (Label if token.first < part.words_from else Word)(
                *span,
                token.text,
                space=token.space,
                ends_sentence=ends_sentence(token.text),
                probability=probability,
                spoken=token.spoken,
            )
            for token, (span, probability) in zip(row, timed, strict=False)
        )
        if words:
            yield Utterance(words, passage, part.name, part.first == 0)


def _tokens(passage: Passage, part: Part) -> list[Token]:
    text, words_from = passage.text, max(part.words_from, part.first)
    label = [
        Token(part.first + t.first, t.text, t.space, False)
        for t in tokens(text[part.first : words_from])
    ]
    said = [t._replace(first=words_from + t.first) for t in tokens(text[words_from : part.last])]
    if label and said and "\n" not in text[label[-1].first : said[0].first]:
        said[0] = said[0]._replace(space=" " * text[said[0].first - 1].isspace())
    return label + said


def _break_after(token: Token) -> float:
    if not token.spoken:
        return 0.0
    return SENTENCE_BREAK if ends_sentence(token.text) else CLAUSE_BREAK * ends_clause(token.text)
