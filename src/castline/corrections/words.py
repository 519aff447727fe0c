"""A result's words and captions, made from its turns, its transcript and the user's corrections."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from castline.corrections.anchors import Spans
from castline.corrections.constraints import Constraints
from castline.corrections.entries import Correction
from castline.corrections.wordings import Corrector
from castline.evidence import Cast, Evidence
from castline.result import BY_HAND, NUMBERED, Result, Turn, Words, person_called
from castline.timecode import clock
from castline.words.captions import with_captions
from castline.words.speakers import with_speakers
from castline.words.timing import Speech
from castline.words.utterances import Utterance, utterances

# A tag that names a member of the cast may correct a turn that is less sure than this.
SURE = 0.9
# A tagged line that is shorter than this may be hidden under another's speech, and keeps its tag.
MIN_DISPLACED_SECONDS = 1.0
UNPLACED_NOTE = "Some of your rewordings match no words of this transcript. They are kept:"

_timed: WeakKeyDictionary[Evidence, tuple[object, list[Utterance]]] = WeakKeyDictionary()


def timed_words(words: Words, evidence: Evidence, cast: Cast) -> list[Utterance]:
    """Corrections never change these, so they are kept for as long as the evidence is."""
    key = (words, cast.names)
    if evidence not in _timed or _timed[evidence][0] != key:
        _timed[evidence] = key, utterances(words, sorted(cast.names), Speech.of(evidence))
    return _timed[evidence][1]


def with_words(
    result: Result, evidence: Evidence, cast: Cast, words: Words, corrections: Sequence[Correction]
) -> Result:
    """The result with the words given to its speakers, as the user has corrected them."""
    constraints, said = Constraints(corrections), timed_words(words, evidence, cast)
    tags = {each.name: constraints.renamed.get(each.name, each.name) for each in said if each.name}
    people = {person.name: person for person in result.people}
    given, spans = given_names(cast, constraints, tags.values()), Spans(result.turns)
    said = [
        replace(each, name="")
        if each.name and _displaces(each, spans, given - {tags[each.name]}, tags[each.name])
        else each
        for each in said
    ]
    # Words that the user gave one by one say nothing of the words beside them.
    chosen = {
        id(turn)
        for claim in constraints.claims
        if claim.words
        for turn, _ in spans.during(claim.start, claim.end)
        if BY_HAND in turn.cues and claim.start <= turn.start and turn.end <= claim.end
    }
    turns = [turn for turn in result.turns if id(turn) not in chosen]
    people |= {name: person_called(name) for name in _unheard(said, tags, people, spans, given)}
    tagged = {tag: people.get(name) for tag, name in tags.items()}
    said = with_speakers(said, turns, tagged, words.segments)

    corrector = Corrector(corrections, constraints.claims, people, words.retiming)
    result = with_captions(result, words, said, corrector.reassign, corrector.correct)
    notes = [note for note in result.notes if not note.startswith(UNPLACED_NOTE)]
    if lost := [f"{clock(int(one.start))} {one.text!r}" for one in corrector.unplaced if one.text]:
        notes.append(f"{UNPLACED_NOTE} {', '.join(lost)}.")
    everyone = dict.fromkeys([*result.people, *filter(None, (c.person for c in result.captions))])
    return replace(result, people=tuple(everyone), notes=tuple(notes))


def given_names(cast: Cast, constraints: Constraints, tags: Iterable[str]) -> set[str]:
    """The names that samples or the user gave, which a tag may not displace."""
    members = {constraints.renamed.get(name, name) for name in cast.names}
    return members | {name for name in constraints.held if not NUMBERED.fullmatch(name)} - {*tags}


def _unheard(
    said: Sequence[Utterance],
    tags: Mapping[str, str],
    people: Collection[str],
    spans: Spans,
    given: Collection[str],
) -> list[str]:
    """Those whom a meeting's transcript names and who got no turn. Their words stay theirs.

    A name that is mostly on the speech of someone in `given` is only another label for them.
    """
    if not any(name in people for name in tags.values()):
        return []  # The decision was told to ignore the tags.
    lead: Counter[str] = Counter()
    for each in said:
        if each.name and each.passage.tag and tags[each.name] not in people:
            heard = spans.during(each.words[0].start, each.words[-1].end)
            lead[tags[each.name]] += 1 - 2 * any(turn.person.name in given for turn, _ in heard)
    return [name for name, lines in lead.items() if lines > 0]


def _displaces(said: Utterance, spans: Spans, others: Collection[str], name: str) -> bool:
    """Whether a line that is tagged `name` is mostly, and surely, said by one of the others."""
    start, end = said.words[0].start, said.words[-1].end
    if said.passage.continues or end - start < MIN_DISPLACED_SECONDS:
        return False
    heard = list(spans.during(start, end))

    def is_against(turn: Turn) -> bool:
        return turn.person.name in others and turn.confidence >= SURE

    against = sum(seconds for turn, seconds in heard if is_against(turn))
    own = sum(seconds for turn, seconds in heard if turn.person.name == name)
    return against > (end - start) / 2 and own < against / 4
