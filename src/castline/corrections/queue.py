"""The speech most worth checking: where an answer is likely to put the most seconds right."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from castline.columns import runs
from castline.corrections.anchors import Spans, surest_speech
from castline.corrections.entries import Claim, without
from castline.corrections.hints import ANCHOR_CUE
from castline.corrections.voices import SAMPLE_CHOICES, typical_span
from castline.evidence import TICKS_PER_SECOND, Evidence
from castline.result import BY_HAND, Result
from castline.scoring.profiles import Profiles, membership, segments_in
from castline.scoring.scorer import Scorer

# The numbers here were set on drama-dev, with both model sets and with cues left out.
MOST, LEAST_SECONDS = 50, 0.1
# Log-odds that a stretch inside a turn is someone else's, and the weight of its voice embedding.
STRETCH_ODDS, VOICE_WEIGHT = -2.5, 0.5
# A stretch goes on while its segments have at least this chance of being someone else's.
STRETCH_CHANCE = 0.1
# Log-odds that a numbered person is one of the named, before their voices are compared; and
# the chance that remains however unlike they sound.
NAMED_ODDS, NAMED_CHANCE = 0.0, 0.05
# Sound with no turn is asked about where the segmentation gave it this chance, for this long.
FAINT_SPEECH, FAINT_TICKS = 0.1, 6
# Where such sound is as loud as speech, the segmentation's chance is this many times too low.
FAINT_WORTH = 3.0
# A cue is given as a reason when it is against the turn's person by these log-odds.
AGAINST = -1.0
CUE_WORDS = {"voice": "voice", "lips": "lips", "subtitles": "subtitles", "heads": "listeners"}


@dataclass(frozen=True)
class Doubt:
    """A turn, part of one, or sound that has none."""

    start: float
    end: float
    person: str | None
    reason: str
    suggestion: str | None
    """Who else it may be."""
    worth: float
    """The seconds that an answer is expected to put right."""
    whole_person: bool = False
    """Whether this is a sample, and the question is who its numbered person is."""


def doubts(result: Result, evidence: Evidence, claims: Sequence[Claim]) -> list[Doubt]:
    """Best first, none overlapping, and none of what the user has already answered."""
    by_voice = _VoiceDoubts(result, evidence)
    found = [
        *_unsure_turns(result),
        *by_voice.odd_stretches(),
        *by_voice.numbered_people(),
        *_faint_speech(result, evidence),
    ]
    taken = [(claim.start, claim.end) for claim in claims]
    queue: list[Doubt] = []
    for doubt in sorted(found, key=lambda doubt: -doubt.worth):
        if len(queue) == MOST or doubt.worth < LEAST_SECONDS:
            break
        span = (doubt.start, doubt.end)
        if sum(b - a for a, b in without(span, taken)) > (doubt.end - doubt.start) / 2:
            queue.append(doubt)
            taken.append(span)
    return queue


def _unsure_turns(result: Result) -> Iterator[Doubt]:
    for turn in result.turns:
        # Naming a person lends confidence to all their turns, and says nothing of this one.
        lent = max(turn.cues.get(ANCHOR_CUE, 0), 0) / 2
        wrong = (1 - turn.confidence) / (1 - turn.confidence + turn.confidence * math.exp(-lent))
        if (worth := wrong * turn.duration) < LEAST_SECONDS:
            continue
        rival = turn.runner_up or "someone else"
        against = [word for cue, word in CUE_WORDS.items() if turn.cues.get(cue, 0) <= AGAINST]
        why = f"Going by the {' and '.join(against)}, it is" if against else "It may be"
        reason = f"{turn.confidence:.0%} sure. {why} {rival}."
        yield Doubt(turn.start, turn.end, turn.person.name, reason, turn.runner_up, worth)


def _faint_speech(result: Result, evidence: Evidence) -> Iterator[Doubt]:
    chance = evidence.activity.speech.copy()
    for turn in result.turns:
        chance[round(turn.start * TICKS_PER_SECOND) : round(turn.end * TICKS_PER_SECOND)] = 0
    level, spans = evidence.activity.level, Spans(result.turns)
    usual = np.median(level[chance == 0]) if (chance == 0).any() else np.inf
    loud = (level / max(usual, 1e-6)).clip(0, 1)
    for first, last in runs(chance >= FAINT_SPEECH).tolist():
        if last - first >= FAINT_TICKS:
            start, end = first / TICKS_PER_SECOND, last / TICKS_PER_SECOND
            near = spans.speakers([(start - 1, end + 1)])
            guess = max(near, key=near.__getitem__, default=None)
            worth = FAINT_WORTH * float(chance[first:last] @ loud[first:last]) / TICKS_PER_SECOND
            yield Doubt(start, end, None, "There may be speech here.", guess, worth)


class _VoiceDoubts:
    """Each segment's voice against each person's, with the rest of its own turn left out."""

    def __init__(self, result: Result, evidence: Evidence) -> None:
        self._result, self._scorer = result, Scorer.for_weights(evidence.weights)
        self._single = evidence.segments[evidence.segments.voices == 1]
        place = {person: index for index, person in enumerate(result.people)}
        self._owners = np.array([place[turn.person] for turn in result.turns], int)
        rows, self._turns = segments_in(self._single, [(t.start, t.end) for t in result.turns])
        self._segments = self._single[rows]
        self._voices = Profiles.of("voice", self._segments)
        self._by_turn = self._voices.pooled(membership(self._turns, len(result.turns)))
        self._by_person = self._by_turn.pooled(membership(self._owners, len(result.people)))

    def odd_stretches(self) -> Iterator[Doubt]:
        """A change of speaker that was missed hides in a turn that is sure as a whole."""
        segments, turns, owners = self._segments, self._turns, self._owners[self._turns]
        if not len(segments):
            return
        odds = self._scorer.all_pairs(self._voices, self._by_person).voice
        rest = self._by_person[self._owners].less(self._by_turn)
        own = self._scorer.paired(self._voices, rest[turns]).voice
        odds[np.arange(len(segments)), owners] = 0  # Stands for a stranger.
        chance = expit(STRETCH_ODDS + VOICE_WEIGHT * (odds.max(axis=1) - own))
        seconds = (segments.end - segments.start) / TICKS_PER_SECOND
        worst = np.zeros(len(self._owners))
        np.maximum.at(worst, turns, chance)
        # Two places a segment, so that a run can be broken between turns.
        odd = np.repeat(chance >= np.maximum(worst[turns] / 2, STRETCH_CHANCE), 2)
        odd[1::2] &= np.diff(turns, append=-1) == 0
        for first, last in ((runs(odd) + 1) // 2).tolist():
            turn, part = self._result.turns[turns[first]], slice(first, last)
            likest = (seconds[part] @ odds[part]).argmax()
            rival = None if likest == owners[first] else self._result.people[likest].name
            start = max(turn.start, float(segments.start[first]) / TICKS_PER_SECOND)
            end = min(turn.end, float(segments.end[last - 1]) / TICKS_PER_SECOND)
            what = "This turn" if (start, end) == (turn.start, turn.end) else "This part of a turn"
            like = f"more like {rival}" if rival else f"unlike the rest of {turn.person.name}"
            worth = float(chance[part] @ seconds[part])
            if BY_HAND not in turn.cues:
                yield Doubt(start, end, turn.person.name, f"{what} sounds {like}.", rival, worth)

    def numbered_people(self) -> Iterator[Doubt]:
        """One answer can move all of a numbered person to a name."""
        result = self._result
        named = np.flatnonzero([person.named for person in result.people])
        if not len(named):
            return
        odds = self._scorer.all_pairs(self._by_person, self._by_person[named]).voice
        answered = {turn.person for turn in result.turns if BY_HAND in turn.cues}
        samples, talk = surest_speech(result.turns, SAMPLE_CHOICES), result.talk()
        for index, person in enumerate(result.people):
            if not person.named and person not in answered and person.name in samples:
                rival = result.people[named[odds[index].argmax()]].name
                chance = max(
                    float(expit(NAMED_ODDS + VOICE_WEIGHT * odds[index].max())), NAMED_CHANCE
                )
                reason = f"Who is this? The nearest named voice is {rival}'s."
                worth = chance * talk[person][0]
                sample = typical_span(self._single, samples[person.name])
                yield Doubt(*sample, person.name, reason, rival, worth, whole_person=True)
