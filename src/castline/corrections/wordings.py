"""Making the user's corrections to words: new text, and new speakers for some of them.

A correction finds its words by their time and their text. So it outlives new turns, captions that
are cut elsewhere, subtitles that have been moved, and a transcript that differs a little.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate, chain, pairwise

from castline.corrections.entries import Claim, Correction, Wording
from castline.result import Person, Word
from castline.words.retiming import MAX_SHIFT_SECONDS
from castline.words.tokens import bare, even_edges, spoken_length, spread_words, tokens
from castline.words.utterances import Label

# Another transcript's times differ by less than this.
SLACK_SECONDS = 1.0
# Words that differ are still those that were corrected if this share of them is alike.
MIN_ALIKE = 0.5
# This many words are enough to be recognised at another time.
MIN_MOVED_WORDS = 5

_INHERITED = ("person", "confidence", "caption", "overlapped")

Place = tuple[int, int]
"""The index of a word of the transcript, and an index among the words that now stand for it."""


class Corrector:
    """Makes a history's corrections to a list of words, in the order that the user made them."""

    def __init__(
        self,
        steps: Sequence[Correction],
        claims: Sequence[Claim],
        people: Mapping[str, Person],
        retiming: tuple[float, float],
    ) -> None:
        """`claims` are the steps' own, with everyone under their latest name.

        `retiming` is the transcript's. A correction may have been made before it or after.
        """
        self._retiming = retiming
        renamed = iter(claims)
        self._edits: list[Claim | Wording] = []
        for step in steps:
            own = [next(renamed) for _ in step.claims]
            # Moving a turn's edge gives the rest to nobody, which says nothing of the words there.
            self._edits += [*([claim for claim in own if claim.name] or own), *step.wordings]
        self._people = people
        self.unplaced: list[Wording] = []
        """The rewordings whose words `correct` did not find."""

    def reassign(self, words: list[Word]) -> list[Word]:
        """Make only the changes of speaker."""
        return self._apply(words, [edit for edit in self._edits if isinstance(edit, Claim)])

    def correct(self, words: list[Word]) -> list[Word]:
        return self._apply(words, self._edits)

    def _apply(self, words: list[Word], edits: Sequence[Claim | Wording]) -> list[Word]:
        self.unplaced = []
        draft, given = Draft(words, self._retiming), set[int]()
        for edit in edits:
            if isinstance(edit, Wording):
                if places := draft.find(edit.start, edit.end, edit.was):
                    draft.reword(places, edit.text)
                elif not draft.find(edit.start, edit.end, edit.text):  # Or it is right already.
                    self.unplaced.append(edit)
            elif edit.words:
                places = draft.find(edit.start, edit.end, edit.words)
                given.update(row for row, _ in places)
                draft.give(places, self._people.get(edit.name))
            else:
                # The turns move all other words, but not those given one by one, nor to nobody.
                places = [place for span in edit.alone for place in draft.during(*span)]
                places = [place for place in places if place[0] in given or not edit.name]
                given.update(row for row, _ in places)
                draft.give(places, self._people.get(edit.name))
        return [word for row in draft.rows for word in row]


class Draft:
    """Words under correction. Each row holds those that now stand for one of the transcript's."""

    def __init__(self, words: Sequence[Word], retiming: tuple[float, float]) -> None:
        self._retiming = retiming
        self.rows = [[word] for word in words]
        self._reached = list(accumulate((word.end for word in words), max))
        self._to_come = list(accumulate((word.start for word in reversed(words)), min))[::-1]

    def __getitem__(self, place: Place) -> Word:
        return self.rows[place[0]][place[1]]

    def during(self, start: float, end: float) -> list[Place]:
        return [
            (row, n)
            for row in range(bisect_left(self._reached, start), bisect_left(self._to_come, end))
            for n, word in enumerate(self.rows[row])
            if start <= word.middle <= end
        ]

    def find(self, start: float, end: float, text: str) -> list[Place]:
        """The words that a correction of this text at this time means; none if they are gone."""
        keys = [_key(token.text) for token in tokens(text)]
        rate, shift = self._retiming
        spans = dict.fromkeys([(start, end), (start * rate + shift, end * rate + shift)])
        near = {(a, b): self.during(a - SLACK_SECONDS, b + SLACK_SECONDS) for a, b in spans}
        tries = [self._exact(near[span], keys, sum(span) / 2) for span in spans]
        found = next(
            filter(None, chain(tries, (self._alike(near[span], keys, *span) for span in spans))), []
        )
        if not found and len(keys) >= MIN_MOVED_WORDS:
            far = self.during(start - MAX_SHIFT_SECONDS, end + MAX_SHIFT_SECONDS)
            return self._exact(far, keys, (start + end) / 2)
        return found

    def give(self, places: Sequence[Place], person: Person | None) -> None:
        for row, n in places:
            self.rows[row][n] = replace(self.rows[row][n], person=person, confidence=1.0)

    def reword(self, places: Sequence[Place], text: str) -> None:
        """New words take the time, the speaker and the caption of those that they replace."""
        old, new = [self[place] for place in places], spread_words(text, 0, 0)
        if new:
            new[0] = replace(new[0], space=old[0].space)
        become: dict[Place, list[Word]] = {place: [] for place in places}
        for source, word in _rewritten(old, new):
            become[places[source]].append(word)
        for row in {row for row, _ in places}:
            kept = (become.get((row, n), [word]) for n, word in enumerate(self.rows[row]))
            self.rows[row] = [word for words in kept for word in words]

    def _exact(self, places: list[Place], keys: list[str], time: float) -> list[Place]:
        """The nearest run of these words, with or without the labels between them."""
        runs = []
        for among in (places, [place for place in places if not isinstance(self[place], Label)]):
            said = [_key(self[place].text) for place in among]
            firsts = (n for n, key in enumerate(said) if [key] == keys[:1])
            runs += [among[n : n + len(keys)] for n in firsts if said[n : n + len(keys)] == keys]

        def distance(run: list[Place]) -> float:
            return abs((self[run[0]].start + self[run[-1]].end) / 2 - time)

        return min(runs, key=distance, default=[])

    def _alike(self, places: list[Place], keys: list[str], start: float, end: float) -> list[Place]:
        places = [place for place in places if not isinstance(self[place], Label)]
        said = [_key(self[place].text) for place in places]
        blocks = SequenceMatcher(None, keys, said, autojunk=False).get_matching_blocks()[:-1]
        if not blocks or sum(block.size for block in blocks) < MIN_ALIKE * len(keys):
            return []
        first, last = blocks[0].b, blocks[-1].b + blocks[-1].size
        # The words that differ at either end count too, where they lie in the same span.
        lowest, highest = first - blocks[0].a, last + len(keys) - blocks[-1].a - blocks[-1].size
        return [
            place
            for n, place in enumerate(places)
            if first <= n < last or (lowest <= n < highest and start <= self[place].middle <= end)
        ]


def _key(text: str) -> str:
    return bare(text).casefold() or text


def _rewritten(old: list[Word], new: list[Word]) -> Iterator[tuple[int, Word]]:
    """The new words, each with the index of the old word whose place it takes."""
    before, after = ([_key(word.text) for word in row] for row in (old, new))
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    sources: list[int] = []
    for _, first, last, new_first, new_last in matcher.get_opcodes():
        count = new_last - new_first
        if first < last:
            sources += [first + n * (last - first) // count for n in range(count)]
        else:  # Added words go with the sentence that they are part of.
            opens = first == 0 or (first < len(old) and new[new_first - 1].ends_sentence)
            sources += [first if opens else first - 1] * count
    for source in dict.fromkeys(sources):
        was, first = old[source], bisect_left(sources, source)
        own = new[first : bisect_left(sources, source + 1)]
        edges = even_edges([spoken_length(word.text) for word in own], was.start, was.end)
        for word, (start, end) in zip(own, pairwise(edges), strict=True):
            if word.text == was.text:
                yield source, replace(was, start=start, end=end, space=word.space)
            else:
                taken = {name: getattr(was, name) for name in _INHERITED}
                yield source, replace(word, start=start, end=end, **taken)
