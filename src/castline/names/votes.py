"""A conversation as the model sees it: each mention is a vote for each speaker near it."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from castline.columns import Array
from castline.names.language import languages, spoken_language
from castline.names.lexicon import kind_of
from castline.names.mentions import Mention, Utterance, find_mentions
from castline.names.spelling import can_be_same, folded

# English has a pattern for every cue that the model knows.
CUES = [
    *(f"before.{cue}" for cue in languages()["en"].before),
    *(f"after.{cue}" for cue in languages()["en"].after),
]
_POINTING = {
    *("before.my_name", "before.i_am", "before.this_is", "before.your_host", "before.hand_over"),
    *("before.call_on", "before.ask_to", "before.introduce", "before.introduce_now"),
    *("before.thanks", "before.greeting", "before.farewell", "before.ask_you", "after.here"),
}
# These show that the person is present, though nobody speaks to them.
_PRESENT = ({"before.referred", "after.spoke"}, {"after.and_i"}, {"after.remark"})
# These outrank any other cue: "I'm Ada's brother", or a greeting inside a quotation.
_ELSEWHERE = {"before.reported", "after.possessive", "after.absent"}
_SET_OFF = (
    {"before.start", "before.comma", "before.reply"},
    {"after.end", "after.comma", "after.question", "after.you"},
)
# Commas also set off "my wife, Ada", "Paris, France" and the items of a list.
_OTHER_COMMAS = {"before.apposition", "before.other_name", "after.other_name"}
# How many speakers on each side of a mention it can point at, and within how many utterances.
NEIGHBOURS, REACH = 3, 40
NAMES_A_SPEAKER, SPARE_NAMES = 6, 60


@dataclass(frozen=True, eq=False)
class Votes:
    """A pair is a speaker and a name. A vote ties one mention of the name to one pair."""

    speakers: list[str]
    names: list[str]
    mentions: list[Mention]
    pairs: Array
    """Rows of speaker and name, as indices."""
    pair_features: Array
    pair: Array
    """Each vote's pair."""
    mention: Array
    features: Array


def points_at_someone(mention: Mention) -> bool:
    """Whether the name introduces or addresses someone, and is not only talked about."""
    cues = mention.cues
    is_addressed = all(cues & side for side in _SET_OFF) and (
        "before.reply" in cues or not cues & _OTHER_COMMAS
    )
    return (is_addressed or bool(cues & _POINTING)) and not cues & _ELSEWHERE


def introduces(mention: Mention) -> bool:
    """Whether a phrase presents or calls on the person, beyond the commas around the name."""
    return bool(mention.cues & _POINTING) and points_at_someone(mention)


def is_telling(mention: Mention) -> bool:
    """Whether the name points at someone, or is that of someone who takes part."""
    return points_at_someone(mention) or any(cues <= mention.cues for cues in _PRESENT)


def gather_votes(said: Sequence[Utterance]) -> Votes | None:
    """The votes of a conversation; None if no name in it points at anyone."""
    language = spoken_language(" ".join(each.text for each in said))
    mentions = find_mentions(said, language) if language else []
    order = _Order(said)
    forms = Counter(mention.name for mention in mentions)
    pointing = Counter(mention.name for mention in mentions if is_telling(mention))
    names = _candidates(forms, pointing, SPARE_NAMES + NAMES_A_SPEAKER * len(order.speakers))
    matches = {
        form: [(n, _match(form, name)) for n, name in enumerate(names) if can_be_same(form, name)]
        for form in forms
    }
    in_utterance = defaultdict(list)
    for mention in mentions:
        in_utterance[mention.utterance].append(mention)
    pairs: dict[tuple[int, int], int] = {}
    votes, features = [], []
    for number, mention in enumerate(mentions):
        if matches[mention.name]:
            own = _mention_features(mention, said, in_utterance[mention.utterance])
            for speaker, relation in order.around(mention.utterance):
                for name, match in matches[mention.name]:
                    votes.append((pairs.setdefault((speaker, name), len(pairs)), number))
                    features.append(own + relation + match)
    if not votes:
        return None
    of_name = [_name_features(name, forms, pointing, names) for name in names]
    pair_features = [order.features(speaker) + of_name[name] for speaker, name in pairs]
    return Votes(
        order.speakers,
        names,
        mentions,
        np.array(list(pairs)),
        np.array(pair_features, np.float32),
        np.array(votes)[:, 0],
        np.array(votes)[:, 1],
        np.array(features, np.float32),
    )


def _candidates(forms: Counter[str], pointing: Counter[str], limit: int) -> list[str]:
    """The names that point at someone, and their fuller forms."""
    ranked = sorted(pointing, key=lambda n: -pointing[n] * (0.1 + kind_of(n.split()[0]).name))
    names = ranked[:limit]
    fuller = [
        form
        for form in forms
        if " " in form and form not in pointing and any(can_be_same(form, n) for n in names)
    ]
    return names + fuller[:limit]


def _log(count: float) -> float:
    return float(np.log1p(count)) / 3


def _match(form: str, name: str) -> list[float]:
    said, meant = folded(form).split(), folded(name).split()
    return [said == meant, len(said) < len(meant), len(said) > len(meant), said[0] == meant[0]]


def _mention_features(
    mention: Mention, said: Sequence[Utterance], beside: list[Mention]
) -> list[float]:
    length, (first, last) = len(said[mention.utterance].text), mention.sentence
    return [
        *(cue in mention.cues for cue in CUES),
        points_at_someone(mention),
        bool(mention.title),
        first == 0,
        last == length,
        mention is beside[0],
        mention is beside[-1],
        *(_log(size / 20) for size in (mention.span[0], length - mention.span[1], last - first)),
        _log(len(beside) - 1),
        _log(mention.utterance) / 2,
    ]


def _name_features(
    name: str, forms: Counter[str], pointing: Counter[str], names: list[str]
) -> list[float]:
    words = name.split()
    first, last = kind_of(words[0]), kind_of(words[-1])
    namesakes = sum(" " in n and n != name and can_be_same(words[0], n) for n in names)
    return [
        *first[:3],
        *last[:3],
        kind_of(name).place,
        len(words) == 1,
        len(words) > 2,
        _log(forms[name]),
        _log(pointing[name]),
        pointing[name] / forms[name],
        _log(namesakes),
    ]


class _Order:
    """Who speaks before and after each utterance."""

    def __init__(self, said: Sequence[Utterance]) -> None:
        self._said = said
        self.speakers = list(dict.fromkeys(each.speaker for each in said if each.speaker))
        number = {speaker: n for n, speaker in enumerate(self.speakers)}
        self._who = [number.get(each.speaker or "", -1) for each in said]
        self._firsts = [self._who.index(n) for n in range(len(self.speakers))]
        self._turns = Counter(self._who)
        self._length: Counter[int] = Counter()
        self._questions: Counter[int] = Counter()
        for who, each in zip(self._who, said, strict=True):
            self._questions[who] += "?" in each.text
            self._length[who] += len(each.text)

    def features(self, speaker: int) -> list[float]:
        share = self._length[speaker] / self._length.total()
        turns = self._turns[speaker]
        sizes = map(_log, (turns, len(self.speakers), self._length[speaker] / turns / 20))
        return [speaker == 0, share, self._questions[speaker] / turns, *sizes]

    def around(self, at: int) -> Iterator[tuple[int, list[float]]]:
        """The speakers whom a name in this utterance could mean, and how each stands to it."""
        after = self._distinct(at, range(at + 1, min(at + REACH, len(self._who))))
        before = self._distinct(at, range(at - 1, max(at - REACH, -1), -1))
        arrived = bisect_right(self._firsts, at)
        newcomers = list(range(arrived, min(arrived + NEIGHBOURS, len(self.speakers))))
        for speaker in dict.fromkeys([self._who[at], *after, *before, *newcomers]):
            if speaker >= 0:
                yield (
                    speaker,
                    [
                        speaker == self._who[at],
                        self._firsts[speaker] == at,
                        *(speaker == arrived + rank for rank in range(NEIGHBOURS)),
                        *self._side(at, speaker, after),
                        *self._side(at, speaker, before),
                    ],
                )

    def _distinct(self, at: int, places: range) -> dict[int, int]:
        """The nearest few other speakers, each with their nearest utterance."""
        found: dict[int, int] = {}
        for place in places:
            if self._who[place] != self._who[at] and len(found) < NEIGHBOURS:
                found.setdefault(self._who[place], place)
        return found

    def _side(self, at: int, speaker: int, near: dict[int, int]) -> list[float]:
        if speaker not in near:
            return [0.0] * (NEIGHBOURS + 4)
        place, rank = near[speaker], list(near).index(speaker)
        between = self._said[min(at, place) + 1 : max(at, place)]
        return [
            *(rank == n for n in range(NEIGHBOURS)),
            abs(place - at) == 1,
            _log(sum(len(each.text) for each in between) / 20),
            _log(len(self._said[place].text) / 20),
            place == self._firsts[speaker],
        ]
