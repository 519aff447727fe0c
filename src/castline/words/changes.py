"""How readily the speaker changes between two words, judged from the text and its pauses."""

import re
from collections.abc import Iterator, Sequence

from castline.result import Word
from castline.words.tokens import bare, ends_clause
from castline.words.utterances import Utterance

# The chance of a new speaker: after a dash, after a sentence, and beside a "yeah" in commas.
AT_DASH, AT_SENTENCE, AT_BACKCHANNEL = 0.9, 0.48, 0.2
# Where Whisper left out the full stop but wrote a capital, after a clause, and anywhere else.
AT_CAPITAL, AT_CLAUSE, IN_PHRASE = 0.1, 0.04, 0.004
# A pause multiplies the odds by up to this, which it reaches at this many seconds.
PAUSE_ODDS, PAUSE_SECONDS = 30.0, 1.4
# A subtitler marks a second speaker, so a change inside an unmarked caption is this much rarer,
# and one inside a phrase is as good as unknown.
UNMARKED_ODDS, IN_SUBTITLED_PHRASE = 0.02, 1e-15
# Some recognisers write no punctuation. Text counts as such after this many words without any.
UNPUNCTUATED_WORDS, UNPUNCTUATED = 30, 0.02

_I = re.compile(r"I\b")
_BACKCHANNEL = re.compile(
    r"yeah|yes|yep|yup|no|okay|ok|right|sure|exactly|wow|oh|[hm]*m|mm-hmm|uh-huh"
    r"|ja|genau|oui|ouais|s[\u00ed\u00ec]|sim|vale|\u0434\u0430|[\u55ef\u5bf9\u5c0d]"
)


def is_backchannel(word: Word) -> bool:
    """Whether a listener might throw this word in."""
    return bool(_BACKCHANNEL.fullmatch(bare(word.text).lower()))


def change_chances(said: Sequence[Utterance], transcribed: bool) -> Iterator[float]:
    """For each spoken word, the chance that its speaker is not that of the word before."""
    last, since_punctuation, opened = None, 0, True
    for utterance in said:
        for n, word in enumerate(word for word in utterance.words if word.spoken):
            if n == 0 and not utterance.opens:
                yield AT_DASH
            elif last is None or (n == 0 and not transcribed):
                yield AT_SENTENCE
            else:
                chance = _by_text(last, word, opened, transcribed)
                chance = max(chance, UNPUNCTUATED * (since_punctuation > UNPUNCTUATED_WORDS))
                yield _inside(chance, word.start - last.end, transcribed)
            opened = last is None or last.ends_sentence
            last, since_punctuation = word, 0 if _is_punctuated(word) else since_punctuation + 1


def _inside(chance: float, pause: float, transcribed: bool) -> float:
    """The chance between two words of one passage, given the text's own."""
    if not transcribed and chance == IN_PHRASE:
        return IN_SUBTITLED_PHRASE
    chance *= PAUSE_ODDS ** min(max(pause, 0) / PAUSE_SECONDS, 1)
    return min(chance, AT_SENTENCE) * (1 if transcribed else UNMARKED_ODDS)


def _by_text(last: Word, word: Word, opened: bool, transcribed: bool) -> float:
    """`opened` says that the last word was the first of its sentence."""
    if last.ends_sentence:
        return AT_SENTENCE
    capital = word.text[0].isupper() and not _I.match(word.text)
    if opened and not capital:
        return IN_PHRASE
    if _is_punctuated(last) and (is_backchannel(last) or is_backchannel(word)):
        return AT_BACKCHANNEL
    if capital and transcribed and not last.text[0].isupper():
        return AT_CAPITAL
    if ends_clause(last.text) or is_backchannel(word) or is_backchannel(last):
        return AT_CLAUSE
    return IN_PHRASE


def _is_punctuated(word: Word) -> bool:
    return word.ends_sentence or ends_clause(word.text)
