"""Names that the words suggest for their speakers."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from castline.columns import Array
from castline.names.language import any_language
from castline.names.lexicon import kind_of
from castline.names.mentions import Mention, Utterance, utterances
from castline.names.network import Weights, pair_chances, shipped_weights, vote_odds
from castline.names.spelling import can_be_same, folded
from castline.names.votes import Votes, gather_votes, introduces, is_telling, points_at_someone
from castline.result import MENTIONS, Caption, FoundName, NameEvidence

MIN_CHANCE = 0.1
# A fuller form of a name is given if it is at least this likely, once the short form is right.
FULLER_SHARE = 0.7
# "As Ada said" is enough to offer a name, but not to apply it.
MAX_INDIRECT_CHANCE = 0.7
MAX_QUOTE_CHARACTERS = 240

_ROLE = re.compile(
    r"\s*,\s*(?:(?:who is|who's|i'm|i am|our|the|an?)\s+)*([^,.;!?]{2,70})[,.]", re.I
)


def spoken_names(captions: Sequence[Caption], weights: Weights | None = None) -> list[FoundName]:
    """Each speaker's possible names. None is applied yet."""
    said = utterances(captions)
    votes = gather_votes(said)
    if votes is None:
        return []
    weights = weights or shipped_weights()
    chances = pair_chances(votes, weights)
    found = []
    for pair, chance in _fullest(votes, chances, said):
        speaker, name = votes.pairs[pair]
        own = np.flatnonzero(votes.pair == pair)
        odds = vote_odds(votes, own, weights)
        mentions = [votes.mentions[n] for n in votes.mention[own[np.argsort(-odds, kind="stable")]]]
        mentions.sort(key=lambda m: not (m.name == votes.names[name] and points_at_someone(m)))
        if telling := [mention for mention in mentions if is_telling(mention)]:
            if not any(map(points_at_someone, telling)) or _is_odd(votes.names[name], telling):
                chance = min(chance, MAX_INDIRECT_CHANCE)
            role = next(filter(None, (_role(m, said[m.utterance]) for m in mentions)), "")
            role = role or (telling[0].title if " " not in votes.names[name] else "")
            evidence = tuple(_quote(m, said[m.utterance]) for m in telling)
            found.append(
                FoundName(votes.speakers[speaker], votes.names[name], chance, False, role, evidence)
            )
    return found


def _is_odd(name: str, mentions: list[Mention]) -> bool:
    """Whether a word that is like no name, such as a product's, is heard only once."""
    is_said_so = any("before.my_name" in mention.cues or mention.title for mention in mentions)
    return len(mentions) == 1 and not is_said_so and " " not in name and kind_of(name).name < 0.3


def _fullest(
    votes: Votes, chances: Array, said: Sequence[Utterance]
) -> Iterator[tuple[int, float]]:
    """One pair for all the forms of a speaker's name, with the chance of the likeliest form."""
    left = [pair for pair in np.argsort(-chances).tolist() if chances[pair] >= MIN_CHANCE]
    speaker = {pair: votes.pairs[pair, 0] for pair in left}
    name = {pair: votes.names[votes.pairs[pair, 1]] for pair in left}
    introduced = _introduced(votes.mentions)
    # A witness or a caller often gives their own name bare.
    stated = {(said[m.utterance].speaker, m.name) for m in votes.mentions if points_at_someone(m)}
    while left:
        best = left[0]
        forms = [
            p for p in left if speaker[p] == speaker[best] and can_be_same(name[p], name[best])
        ]
        likely = [pair for pair in forms if chances[pair] >= FULLER_SHARE * chances[best]]
        vouched = introduced | {n for who, n in stated if who == votes.speakers[speaker[best]]}
        likely = [p for p in likely if " " not in name[p] or name[p] in vouched] or likely
        yield max(likely, key=lambda pair: len(name[pair].split())), float(chances[best])
        left = [pair for pair in left if pair not in forms]


def _introduced(mentions: Sequence[Mention]) -> set[str]:
    """The names that are not only said in passing, where they may be a namesake's.

    In "Ada Lovelace wrote the program. Ada, welcome", the second mention vouches for the first.
    """
    addressed = {(m.utterance, m.name) for m in mentions if points_at_someone(m)}
    return {
        m.name for m in mentions if introduces(m) or (m.utterance, m.name.split()[0]) in addressed
    }


def _quote(mention: Mention, utterance: Utterance) -> NameEvidence:
    first = max(mention.sentence[0], mention.span[0] - MAX_QUOTE_CHARACTERS // 2)
    last = min(mention.sentence[1], first + MAX_QUOTE_CHARACTERS)
    start, end = utterance.caption_at(first).start, utterance.caption_at(last - 1).end
    return NameEvidence(MENTIONS, start, end, utterance.text[first:last].strip())


def _role(mention: Mention, utterance: Utterance) -> str:
    """The job that follows a name, as in "Ada Lovelace, our chief engineer"."""
    phrase = _ROLE.match(utterance.text, mention.span[1], mention.sentence[1])
    words = folded(phrase[1]).split() if phrase else []
    is_role = " " in mention.name and any_language("roles") & set(words[:3])
    return phrase[1] if phrase and is_role else ""
