"""Who says each word: a hidden Markov model over the words, whose states are the people.

The turns near a word are the evidence for its speaker. The text says how readily the speaker
changes: easily where a sentence ends or at a pause, and hardly ever inside a phrase.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from castline.result import BY_HAND, Person, Turn, Word
from castline.words.changes import change_chances, is_backchannel
from castline.words.utterances import Utterance

# The scale of the error in a word's time, in seconds. Turns are sought within `REACH` times that.
TIME_ERROR, REACH = 0.08, 8.0
# A recogniser's times run this many seconds ahead of the turns'.
LEAD_SECONDS = 0.06
# The likelihood of a word where its speaker has no turn, against 1 in the middle of their turn.
MISSED = 0.02
# The same for a word that is nobody's. Lyrics need a real turn to be given to anyone.
UNHEARD, UNHEARD_LYRICS = 0.025, 0.5
# A word of this many seconds counts as one observation.
OBSERVATION_SECONDS = 0.2
# Words that were timed inside their caption err together, so each counts for this much.
ESTIMATED_WEIGHT = 0.5
# However doubtful a turn is, its person is still the likeliest.
LEAST_SURE = 0.7
# A "yeah" is this much likelier to come from a turn this short, inside another's turn.
BACKCHANNEL_ODDS, BACKCHANNEL_SECONDS = 40.0, 1.2
# A turn that the user set holds the words whose middle is this many seconds inside it, and the
# speaker has at least this chance of changing at its edge.
SETTLED_MARGIN, SETTLED_CHANGE = 0.25, 0.1
# The most confidence for a word whose speaker has no turn near it, and that of a named line.
OUT_OF_TURN, TAGGED = 0.5, 0.98
# Likelihood that all but rules a person out.
RULED_OUT = 1e-9

Chances = dict[Person | None, float]


class Heard:
    """The turns, to be looked up by time."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self._turns = turns
        self._starts = [turn.start for turn in turns]
        self._reached = list(accumulate((turn.end for turn in turns), max))

    def during(self, start: float, end: float) -> list[Turn]:
        near = self._turns[bisect_right(self._reached, start) : bisect_left(self._starts, end)]
        return [turn for turn in near if turn.end > start]


@dataclass
class Observation:
    """What the turns say of one word."""

    word: Word
    likelihoods: Chances
    otherwise: float
    """The likelihood for anyone who is not listed."""
    near: list[tuple[float, Turn]]
    """The turns nearby, each with the chance that the word lies in it."""
    given: float = 0.0
    """The word's confidence, where the user or the transcript has settled its speaker."""

    @property
    def by_hand(self) -> Turn | None:
        """The turn that the word most likely lies in, if the user set it."""
        share, turn = max(self.near, key=lambda pair: pair[0], default=(0, None))
        return turn if turn and share > 0.3 and BY_HAND in turn.cues else None

    def settle(self, person: Person | None, confidence: float) -> None:
        self.likelihoods, self.otherwise, self.given = {person: 1.0}, RULED_OUT, confidence


def with_speakers(
    said: Sequence[Utterance],
    turns: Sequence[Turn],
    people: Mapping[str, Person | None],
    transcribed: bool,
) -> list[Utterance]:
    """The utterances, with a person for each word. `people` are those whom a label can name."""
    heard = Heard(turns)
    seen = [seen for each in said for seen in _observe(each, heard, people.get(each.name))]
    changes = list(change_chances(said, transcribed))
    hands = [observation.by_hand for observation in seen]
    for n in range(1, len(seen)):
        if hands[n] is not hands[n - 1]:
            changes[n] = max(changes[n], SETTLED_CHANGE)
    decided = map(_decided, seen, _posteriors(seen, changes))
    return _without_doubled_dashes([_filled(utterance, decided) for utterance in said])


def _observe(utterance: Utterance, heard: Heard, tagged: Person | None) -> list[Observation]:
    sung = any("\u266a" in word.text or "\u266b" in word.text for word in utterance.words)
    timed = bool(utterance.passage.word_times)
    spoken = [word for word in utterance.words if word.spoken]
    seen = []
    for n, word in enumerate(spoken):
        # The "yeah" that opens a longer sentence is no interjection.
        opens = (n == 0 or spoken[n - 1].ends_sentence) and not word.ends_sentence
        seen.append(_observation(word, heard, timed, sung, is_backchannel(word) and not opens))
    # A label outranks the turns, and the user outranks the label.
    if tagged and 2 * sum(each.by_hand is not None for each in seen) <= len(seen):
        for each in seen:
            if not each.given:
                each.settle(tagged, TAGGED)
    return seen


def _observation(word: Word, heard: Heard, timed: bool, sung: bool, thrown_in: bool) -> Observation:
    seconds, middle = word.end - word.start, word.middle + LEAD_SECONDS * timed
    error = math.hypot(TIME_ERROR, min(seconds, 1.0) / 6)
    near = [
        (
            (math.tanh((t.end - middle) / error / 2) - math.tanh((t.start - middle) / error / 2))
            / 2,
            t,
        )
        for t in heard.during(middle - REACH * error, middle + REACH * error)
    ]
    own: Chances = {}
    otherwise = MISSED
    for share, turn in near:
        nested = any(other.start < turn.start and turn.end < other.end for _, other in near)
        odds = 1.0
        if thrown_in and nested and turn.duration <= BACKCHANNEL_SECONDS:
            odds = BACKCHANNEL_ODDS
        sure = max(turn.confidence, LEAST_SURE)
        doubt = share * (1 - sure) / sure
        own[turn.person] = own.get(turn.person, 0.0) + odds * share - doubt
        otherwise += doubt
    power = min(max(seconds / OBSERVATION_SECONDS, 0.5), 1.5) * (1 if timed else ESTIMATED_WEIGHT)
    likelihoods: Chances = {person: (otherwise + more) ** power for person, more in own.items()}
    likelihoods[None] = (UNHEARD_LYRICS if sung else UNHEARD) ** power
    seen = Observation(word, likelihoods, otherwise**power, near)
    inside = [turn for _, turn in near if turn.start <= middle <= turn.end]
    if len(inside) == 1 and BY_HAND in (turn := inside[0]).cues:
        margin = min(word.middle - turn.start, turn.end - word.middle)
        if margin >= min(SETTLED_MARGIN, turn.duration / 4):
            seen.settle(turn.person, 1.0)
    return seen


def _posteriors(seen: Sequence[Observation], changes: Sequence[float]) -> list[Chances]:
    """The forward-backward algorithm. A word's candidates are those heard near its sentence."""
    emissions: list[Chances] = []
    first = 0
    for last, observation in enumerate(seen, 1):
        if observation.word.ends_sentence or last == len(seen) or last - first >= 50:
            sentence, first = seen[first:last], last
            states = {person: None for each in sentence for person in each.likelihoods}
            emissions += [{p: e.likelihoods.get(p, e.otherwise) for p in states} for e in sentence]

    def step(belief: Chances, change: float, emission: Chances) -> Chances:
        return {p: change + (1 - 2 * change) * belief.get(p, 0.0) for p in emission}

    def times(a: Chances, b: Chances) -> Chances:
        product = {person: value * b[person] for person, value in a.items()}
        total = sum(product.values())
        return {person: value / total for person, value in product.items()}

    forward: list[Chances] = [{}]
    for emission, change in zip(emissions, changes, strict=True):
        forward.append(times(step(forward[-1], change, emission), emission))
    posteriors: list[Chances] = []
    later: Chances = {}
    for n in reversed(range(len(seen))):
        backward = step(later, changes[n + 1] if later else 0.5, emissions[n])
        posteriors.append(times(forward[n + 1], backward))
        later = times(backward, emissions[n])
    return posteriors[::-1]


def _decided(seen: Observation, posterior: Chances) -> Word:
    person = max(posterior, key=posterior.__getitem__)
    own = max((pair for pair in seen.near if pair[1].person == person), key=_share, default=None)
    confidence = seen.given or posterior[person]
    if person and not seen.given:
        confidence *= own[1].confidence if own else OUT_OF_TURN
    middle = seen.word.middle
    voices = {turn.person for _, turn in seen.near if turn.start <= middle < turn.end}
    overlapped = len(voices) > 1
    return replace(seen.word, person=person, confidence=round(confidence, 3), overlapped=overlapped)


def _share(pair: tuple[float, Turn]) -> float:
    return pair[0]


def _filled(utterance: Utterance, decided: Iterator[Word]) -> Utterance:
    """What is not spoken goes with the word before it, or else with the first."""
    words = [next(decided) if word.spoken else word for word in utterance.words]
    beside = next((word for word in words if word.spoken), None)
    for n, word in enumerate(words):
        if word.spoken:
            beside = word
        elif beside:
            words[n] = replace(word, person=beside.person, confidence=beside.confidence)
    return replace(utterance, words=tuple(words))


def _without_doubled_dashes(said: list[Utterance]) -> list[Utterance]:
    """Where dashes promise two speakers and one is heard, either line could be misquoted."""
    firsts = [n for n, utterance in enumerate(said) if utterance.opens]
    for first, last in zip(firsts, [*firsts[1:], len(said)], strict=False):
        lines = [line for line in said[first:last] if any(word.spoken for word in line.words)]
        people = {word.person for line in lines for word in line.words}
        if len(lines) > 1 and len(people) == 1 and not any(line.name for line in lines):
            said[first:last] = [
                replace(line, words=tuple(replace(word, person=None) for word in line.words))
                for line in said[first:last]
            ]
    return said
