"""Whom to announce: a name when it is sure enough, a number when not, or nobody new just yet."""

from dataclasses import dataclass

import numpy as np

from castline.columns import Array
from castline.evidence import TICKS_PER_SECOND
from castline.result import Person
from castline.stream.audio import HALF_STEP_TICKS, MAX_TICKS, Stretch
from castline.stream.numbering import Known
from castline.stream.roster import Roster

# These come from drama-dev and composed panels.
# The chance that begins a turn, and that lets it go on: for a number, for a name, and for a name
# from a light embedding model, which takes one person for another more often.
NUMBER_CHANCES, NAME_CHANCES, LIGHT_NAME_CHANCES = (0.62, 0.35), (0.68, 0.6), (0.92, 0.8)
# Doubt is waited out for this long, as an event may still reach back to the turn's start.
PATIENCE_TICKS = 7
# A change of speaker that the segmentation missed is about this old when it shows.
CHANGE_TICKS = 12
# A number that has been given is used again at this share of a new one's chance.
REUSE_SHARE = 0.3
# The chance at which a face gets the speaker's box, and at which it keeps it.
BOX_CHANCE, KEEP_BOX_CHANCE = 0.5, 0.15
# By now a stretch has become a segment, if it ever will.
SETTLED_TICKS = 6 * TICKS_PER_SECOND
# After a pause, the log-odds that the newcomer who was speaking is the one who speaks now.
SAME_NEWCOMER = 2.0


@dataclass(frozen=True)
class Choice:
    known: Known
    person: Person
    confidence: float
    track: int | None
    start: int
    """The tick at which the turn most likely began, if it is a new one."""


class Chooser:
    def __init__(self, roster: Roster, is_light: bool) -> None:
        self._roster, self._is_light = roster, is_light
        self._newcomers: list[Known] = []
        self._sure_to = self._end = 0
        self.last: Choice | None = None

    def choose(
        self, stretch: Stretch, people: list[Known], chances: Array, faces: dict[int, Array]
    ) -> Choice | None:
        """None while there is doubt that may soon clear.

        The last of the `chances` is someone new. `faces` has, for each track, the chance that it
        is each person's face if they speak.
        """
        if stretch.start > self._end:
            self._sure_to = stretch.start
        is_fresh = not stretch.is_half_step and stretch.end - stretch.start < MAX_TICKS
        start = min(self._sure_to, stretch.start if is_fresh else stretch.end - CHANGE_TICKS)
        self._end, speaker = stretch.end, self.last.known if self.last else None
        last = people.index(speaker) if speaker in people else None
        if (column := self._sure(people, chances, last)) is not None:
            self._sure_to, known = stretch.end, people[column]
        elif stretch.end - self._sure_to < PATIENCE_TICKS:
            return None
        elif (column := self._likeliest(people, chances, speaker, faces)) == len(people):
            known = self._newcomer(stretch, people, speaker)
        elif (known := people[column]).named:
            known.last_tick = stretch.end
            known.alias = known.alias or Known()
            known = known.alias
        own = {track: float(each[column]) for track, each in faces.items()}
        track = _boxed(own, self.last.track if self.last and known is speaker else None)
        person = self._roster.announce(known, stretch.end - HALF_STEP_TICKS, track)
        self.last = Choice(known, person, float(chances[column]), track, max(start, 0))
        return self.last

    def bars(self, known: Known) -> tuple[float, float]:
        """The chance at which someone is announced, and at which they stay so."""
        if not known.named:
            return NUMBER_CHANCES
        begin, go_on = LIGHT_NAME_CHANCES if self._is_light else NAME_CHANCES
        # A member whom the decision has not found yet is allowed half the doubt.
        return begin if known.is_found else (1 + begin) / 2, go_on

    def _sure(self, people: list[Known], chances: Array, last: int | None) -> int | None:
        best = int(chances.argmax())
        if best < len(people) and chances[best] >= self.bars(people[best])[0]:
            return best
        return last if last is not None and chances[last] >= self.bars(people[last])[1] else None

    def _likeliest(
        self, people: list[Known], chances: Array, speaker: Known | None, faces: dict[int, Array]
    ) -> int:
        """Whose number to give, with a leaning to the last and to those that are in use.

        A face in view is no likelier to be someone else for having no number yet.
        """
        named = np.array([*(known.named for known in people), False])
        best, strangers = int(chances.argmax()), chances * ~named
        for n, known in enumerate(people):
            has_last_number = speaker and speaker is (known.alias if known.named else known)
            if has_last_number and chances[n] >= REUSE_SHARE * chances[best]:
                return n
        if named[best] and chances[best] > strangers.sum():
            return best
        is_given = [*(bool(known.person) for known in people), bool(self._newcomers)]
        is_seen = sum(faces.values(), np.zeros(len(chances))) >= BOX_CHANCE
        return int((strangers * np.where(is_seen | is_given, 1, REUSE_SHARE)).argmax())

    def _newcomer(self, stretch: Stretch, people: list[Known], speaker: Known | None) -> Known:
        """A voice out of view, which the decision has yet to hear."""
        self._newcomers = [
            known
            for known in self._newcomers
            if known not in people
            and stretch.end - known.last_tick < SETTLED_TICKS
            and known.person
            and self._roster.find(known.person.name)
        ]
        odds = self._roster.scores(stretch.profile, [k.profiles for k in self._newcomers])[0]
        # Only after a pause or a change of speaker can one newcomer be told from another.
        goes_on = np.inf if stretch.same > 0.5 else SAME_NEWCOMER
        odds += [goes_on if known is speaker else 0 for known in self._newcomers]
        if odds.max(initial=-1) < 0:
            self._newcomers.append(Known())
        newcomer = self._newcomers[int(odds.argmax()) if odds.max(initial=-1) >= 0 else -1]
        if stretch.weight > newcomer.profiles.voice_weight[0]:
            newcomer.profiles = stretch.profile
        return newcomer


def _boxed(chances: dict[int, float], last: int | None) -> int | None:
    if last is not None and chances.get(last, 0) >= KEEP_BOX_CHANCE:
        return last
    best = max(chances, key=chances.__getitem__, default=None)
    return best if best is not None and chances[best] >= BOX_CHANCE else None
