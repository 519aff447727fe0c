"""From a transcript and the turns to a result's words and captions."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from castline.result import Caption, Passage, Result, Word, Words, text_of
from castline.words.cutting import MIN_SECONDS, readable
from castline.words.speakers import with_speakers
from castline.words.timing import Speech
from castline.words.utterances import Label, Utterance, utterances

# A caption longer than three full lines, as meeting tools write them, is cut like a transcript.
MAX_KEPT_CHARACTERS = 128
# Subtitles that belong to a video nearly all meet its speech; by chance, about half would.
MIN_HEARD_SHARE, MIN_CAPTIONS_TO_JUDGE = 0.6, 10
UNHEARD_NOTE = "Many captions meet no speech. Check that the subtitles belong to this video."

Edit = Callable[[list[Word]], list[Word]]


def with_captions(
    result: Result,
    transcript: Words,
    said: Sequence[Utterance] | None = None,
    reassign: Edit = list,
    correct: Edit = list,
) -> Result:
    """The result with the transcript's words, and the captions that are made of them.

    `said` are the words with their speakers; by default they are found from the turns alone.
    `correct` makes all of the user's corrections to the words, and `reassign` only those of
    speakers. Captions are cut between the two, so that typing in one never moves its edges.
    """
    if said is None:
        people = {person.name: person for person in result.people}
        timed = utterances(transcript, people, Speech.unknown())
        said = with_speakers(timed, result.turns, people, transcript.segments)
    words = [word for utterance in said for word in utterance.words]
    groups = list(_groups(said, iter(reassign(words)), transcript.segments))
    places = (n for n, (_, run, _) in enumerate(groups) for _ in run)
    words = correct([replace(word, caption=n) for word, n in zip(words, places, strict=True)])

    made = [
        pair
        for n, run in groupby(words, lambda word: word.caption)
        for pair in _captions(list(run), groups[n][0], groups[n][2])
    ]
    made.sort(key=lambda pair: pair[0].start)
    captions = [caption for caption, _ in made]
    if transcript.segments:
        captions = _held(captions, result.source.duration)
    words = [replace(word, caption=n) for n, (_, run) in enumerate(made) for word in run]

    notes = [note for note in result.notes if note != UNHEARD_NOTE and note not in transcript.notes]
    heard = [c.person is not None for c, run in made if any(word.spoken for word in run)]
    if len(heard) >= MIN_CAPTIONS_TO_JUDGE and sum(heard) < MIN_HEARD_SHARE * len(heard):
        notes.append(UNHEARD_NOTE)
    return replace(
        result,
        captions=tuple(captions),
        words=tuple(words),
        transcribed=transcript.segments,
        notes=(*notes, *transcript.notes),
    )


def _groups(
    said: Sequence[Utterance], words: Iterator[Word], transcribed: bool
) -> Iterator[tuple[Passage, Sequence[Word], bool]]:
    """The words that may share a caption, with their passage, and whether it keeps its times."""
    for _, lines in groupby(said, lambda utterance: id(utterance.passage)):
        parts = list(lines)
        passage, own = parts[0].passage, [next(words) for part in parts for _ in part.words]
        if transcribed or len(passage.text) > MAX_KEPT_CHARACTERS:
            for run in _by_speaker(own):
                yield from ((passage, piece, False) for piece in readable(run))
        else:
            yield passage, own, True


def _by_speaker(words: Sequence[Word]) -> list[list[Word]]:
    """Runs of one person's words. A label or a note stays with the words that it stands beside."""
    runs: list[list[Word]] = [[]]
    person, waiting = None, list[Word]()
    for word in words:
        if word.spoken:
            if runs[-1] and word.person != person:
                runs.append([])
            runs[-1] += [*waiting, word]
            person, waiting = word.person, []
        elif waiting or isinstance(word, Label) or not runs[-1]:
            waiting.append(word)
        else:
            runs[-1].append(word)
    runs[-1] += waiting
    return runs


def _captions(
    words: list[Word], passage: Passage, kept: bool
) -> Iterator[tuple[Caption, list[Word]]]:
    runs = [run for run in _by_speaker(words) if not all(isinstance(w, Label) for w in run)]
    for run in runs:
        person = next((word.person for word in run if word.spoken), run[0].person)
        shown = [
            word if word.spoken else replace(Word(**vars(word)), person=person)
            for word in run
            if not (person and isinstance(word, Label))
        ]
        start, end = shown[0].start, shown[-1].end
        if kept:
            start = passage.start if run is runs[0] else start
            end = passage.end if run is runs[-1] else end
            # A short reply stays up long enough to be read, inside the caption's own time.
            start, end = (
                max(min(start, passage.end - MIN_SECONDS), passage.start),
                min(max(end, start + MIN_SECONDS), passage.end),
            )
        text = text_of(shown, lines=True)
        yield (
            Caption(round(start, 3), round(max(start, end), 3), text, person, passage.italic),
            shown,
        )


def _held(captions: list[Caption], duration: float) -> list[Caption]:
    """A transcript times speech, not reading: a short caption stays up until the next."""
    limits = [caption.start for caption in captions[1:]] + [duration or math.inf]
    return [
        replace(caption, end=max(caption.end, round(min(caption.start + MIN_SECONDS, limit), 3)))
        for caption, limit in zip(captions, limits, strict=False)
    ]
