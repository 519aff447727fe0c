"""Whom to announce: a name when it is sure enough, a number when not, or nobody new just yet."""

from dataclasses import dataclass

import numpy as np

from castline.decide.links import segment_at
from castline.evidence import TICKS_PER_SECOND
from castline.result import Person
from castline.stream.guess import Guess
from castline.stream.memory import Memory
from castline.stream.roster import FACE, VOICE, Known, Roster

# The chance that begins a turn, and that lets it go on; from drama-dev and composed panels.
BEGIN_CHANCE, GO_ON_CHANCE = 0.67, 0.42
# Doubt is waited out for this long, as an event may still reach back to the turn's start.
PATIENCE_TICKS = 9
# By now a stretch has become a segment, if it ever will.
SETTLED_TICKS = 6 * TICKS_PER_SECOND
# The log-odds that a stranger who has just been speaking is the stranger who speaks now.
SAME_NEWCOMER = 2.0


@dataclass(frozen=True)
class Choice:
    person: Person
    confidence: float
    track: int | None


@dataclass(eq=False)
class _Newcomer(Known):
    """A stranger with a number, whose speech has yet to reach the roster."""

    track: int | None = None


class Chooser:
    def __init__(self, memory: Memory, roster: Roster) -> None:
        self._memory, self._roster = memory, roster
        self._newcomers: list[_Newcomer] = []
        self._speaker: Known | None = None
        self._sure_to = self._end = 0

    def choose(self, guess: Guess) -> Choice | None:
        """None while there is doubt that may soon clear."""
        chances, stretch = guess.chances, guess.stretch
        if stretch.start > self._end:
            self._sure_to = stretch.start
        self._end = stretch.end
        best, last = max(chances, key=chances.__getitem__), self._speaker
        if best is not None and chances[best] >= BEGIN_CHANCE:
            self._sure_to = stretch.end
        elif last is not None and chances.get(last, 0) >= GO_ON_CHANCE:
            best, self._sure_to = last, stretch.end
        elif stretch.end - self._sure_to < PATIENCE_TICKS:
            return None
        else:
            unnamed = [known for known in chances if known is None or not known.named]
            best = max(unnamed, key=chances.__getitem__)
        self._speaker = best or self._newcomer(guess)
        if self._speaker.person is None:
            goes_on = isinstance(last, _Newcomer) and not stretch.same < 0.5
            self._speaker.person = self._release(last) if goes_on else self._roster.next_number()
        return Choice(self._speaker.person, chances[best], guess.faces.get(best))

    def settle(self, now: int) -> None:
        """Hand each newcomer's number to the stranger who turns out to have their speech."""
        for newcomer in list(self._newcomers):
            owner = self._owner(newcomer)
            if owner and owner.person is None:
                owner.person = self._release(newcomer)
                self._speaker = owner if self._speaker is newcomer else self._speaker
            elif now - newcomer.last_tick > SETTLED_TICKS and newcomer is not self._speaker:
                # It was someone known after all. The number is never given again.
                self._release(newcomer)

    def _release(self, newcomer: Known | None) -> Person:
        assert isinstance(newcomer, _Newcomer) and newcomer.person
        self._newcomers.remove(newcomer)
        return newcomer.person

    def _owner(self, newcomer: _Newcomer) -> Known | None:
        if not newcomer.profiles.voice_weight[0]:
            return None if newcomer.track is None else self._roster.owner(FACE, newcomer.track)
        segments = self._memory.segments
        segment = int(segment_at(segments, np.array([newcomer.last_tick]))[0])
        return self._roster.owner(VOICE, int(segments.start[segment])) if segment >= 0 else None

    def _newcomer(self, guess: Guess) -> _Newcomer:
        stretch, track = guess.stretch, guess.faces.get(None)
        odds = self._roster.scores(stretch.profile, self._newcomers)[0]
        for n, known in enumerate(self._newcomers):
            if stretch.weight:
                odds[n] += SAME_NEWCOMER * (known is self._speaker)
            elif known.track != track:
                odds[n] = -1
        if odds.max(initial=-1) >= 0:
            newcomer = self._newcomers[int(odds.argmax())]
        else:
            newcomer = _Newcomer(self._roster.next_number(), track=track)
            self._newcomers.append(newcomer)
        is_stale = stretch.end - newcomer.last_tick > SETTLED_TICKS
        if stretch.weight > newcomer.profiles.voice_weight[0] or is_stale:
            newcomer.profiles = stretch.profile
            newcomer.last_tick = (stretch.start + stretch.end) // 2
        return newcomer
