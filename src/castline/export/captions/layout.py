"""From a result's words to captions with their lines, times, names and places."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from castline.export import Placement
from castline.export.captions import phrases, speakers
from castline.export.captions.carrier import Box, Carrier
from castline.export.captions.cutting import Cutter
from castline.export.captions.lines import Line, Typesetter
from castline.export.captions.placing import Place, Placer, Timed
from castline.export.captions.rules import Rules, choose_rules
from castline.export.captions.stage import Stage
from castline.export.captions.timing import Due, Timer, reading_seconds, shot_starts, time_base
from castline.export.captions.tokens import Token, join_rows, lanes, tokenize
from castline.export.captions.view import Viewer
from castline.export.colours import NOBODYS
from castline.export.wrap import characters, right_to_left
from castline.result import Caption, Result

UNLIMITED = Carrier()
RIGHT_TO_LEFT_MARK, LEFT_TO_RIGHT_MARK = "\u200f", "\u200e"


class ShownWord(NamedTuple):
    """`lines[line][first:last]` is said from `start` to `end`."""

    start: float
    end: float
    line: int
    first: int
    last: int


@dataclass(frozen=True)
class Shown:
    """A caption as the viewer sees it. It does not move or change while it is up."""

    caption: Caption
    """Its words without any name, and the time at which they are spoken."""
    start: float
    end: float
    lines: tuple[str, ...]
    """With the speaker's name or a dash, where the rules ask for one."""
    line_people: tuple[int, ...]
    """Who speaks each line, as an index into the result's people; -1 for nobody."""
    line_colours: tuple[str, ...]
    words: tuple[ShownWord, ...]
    box: Box
    at_bottom: bool
    """Whether it stands at the bottom, in the middle."""
    right_to_left: bool = False
    covers: bool = False
    """Whether it lies over a face or on-screen text, for want of any better place."""
    lacks_name: bool = False
    """Whether the viewer needs a name that its speaker does not have, or that does not fit."""

    @property
    def person(self) -> int:
        """Its first speaker."""
        return self.line_people[0]

    @property
    def colour(self) -> str:
        """Its first speaker's, which a name above their words need not have."""
        return self.line_colours[self.line_people.count(self.person) - 1]


def lay_out(
    result: Result,
    placement: Placement | None = None,
    rules: Rules | None = None,
    carrier: Carrier = UNLIMITED,
) -> list[Shown]:
    """A result's captions, in order of start.

    Args:
        result: The words, and the faces, cuts and text of the picture.
        placement: Where captions stand, if not where the rules put them.
        rules: Those of the default captions, if none are given.
        carrier: The limits of the format that they are for.
    """
    rules = rules or Rules()
    if result.transcribed:  # No author chose where these captions end.
        rules = replace(rules, recut=True)
    if placement:
        rules = replace(rules, placement=choose_rules(placement=placement).placement)
    stage, viewer = Stage(result.source, rules, carrier), Viewer(result)
    placer, colours = Placer(stage, viewer, rules, carrier), speakers.speaker_colours(result, rules)

    def fits(text: str) -> bool:
        is_short = characters(text, rules.wide_character) <= rules.line_length
        return is_short and stage.width(text) <= stage.room()

    language = rules.language or phrases.guess_language(c.text for c in result.captions)
    sequences = lanes(tokenize(result, carrier, language, fits), rules.overlap)
    rows = [row for lane in sequences for row in lane]
    if len(sequences) > 1:
        rows.sort(key=lambda row: row[0].start)

    # A tile's size and a name both take room from the words, so they are settled before cutting.
    for row in rows:
        room = placer.room(row)
        for token in row:
            token.room, token.lines = room
    labels = speakers.labels(result, rules, carrier.spell, fits)
    for token in speakers.needing_names(rows, rules, viewer, colours):
        token.label, token.needs_name = labels[token.person], token.person >= 0
    takes_over = {id(row[0]) for row in speakers.changes(rows) if rules.names == "changes"}

    timed = [
        caption
        for lane in sequences
        for caption in _cut_and_time(result, join_rows(lane, language), rules, stage, carrier)
    ]
    shown = []
    for caption in sorted(timed, key=lambda caption: caption.start):
        first = caption.tokens[0]
        place = placer.place(caption, labels[first.person] * (id(first) in takes_over))
        shown.append(_shown(result, caption, place, rules, colours, not carrier.has))
    return shown


def _cut_and_time(
    result: Result, tokens: list[Token], rules: Rules, stage: Stage, carrier: Carrier
) -> list[Timed]:
    shots, setter = shot_starts(result), Typesetter(tokens, rules, stage.width)
    cuts = Cutter(setter, rules, shots).cut()
    due = []
    for cut in cuts:
        lines = [setter.text(line) for line in cut.lines]
        start, end = _spoken(tokens[cut.first : cut.last])
        load = carrier.load_frames(lines) if carrier.load_frames else 0
        due.append(Due(start, end, reading_seconds(lines, rules), load))
    timer = Timer(rules, time_base(rules, result.source.frame_rate), shots)
    times = timer.times(due, result.source.duration)
    return [Timed(*span, setter, cut) for span, cut in zip(times, cuts, strict=True)]


def _spoken(tokens: Sequence[Token]) -> tuple[float, float]:
    return min(token.start for token in tokens), max(token.end for token in tokens)


def _shown(
    result: Result,
    timed: Timed,
    place: Place,
    rules: Rules,
    colours: Sequence[str],
    has_marks: bool,
) -> Shown:
    setter, tokens = timed.setter, timed.tokens
    people = [setter.tokens[line.first].person for line in place.lines]
    own = [colours[person] for person in people]
    texts, words = [], []
    for n, line in enumerate(place.lines):
        if rules.colours == "broadcast":
            if line.first == line.last:  # The BBC's labels are white.
                own[n] = NOBODYS
            elif len({colours[person] for person in people}) > 1:  # Colour does the dash's work.
                line = line._replace(prefix=line.prefix.removeprefix(rules.dash))
        # A player takes each line's direction from its first letter, unless a mark gives it.
        if has_marks and right_to_left(setter.text(line)) != tokens[0].right_to_left:
            mark = RIGHT_TO_LEFT_MARK if tokens[0].right_to_left else LEFT_TO_RIGHT_MARK
            line = line._replace(prefix=mark + line.prefix)
        texts.append(setter.text(line))
        words += _words(setter.tokens[line.first : line.last], n, len(line.prefix))
    first, text = tokens[0], setter.text(Line("", timed.cut.first, timed.cut.last))
    person = result.people[first.person] if first.person >= 0 else None
    return Shown(
        Caption(*_spoken(tokens), text, person, first.italic),
        timed.start,
        timed.end,
        tuple(texts),
        tuple(people),
        tuple(own),
        tuple(words),
        place.box,
        place.at_bottom,
        first.right_to_left,
        place.covers,
        any(token.needs_name and not token.label for token in tokens)
        or (first.needs_name and not place.lines[0].prefix),
    )


def _words(tokens: Sequence[Token], line: int, place: int) -> list[ShownWord]:
    words = []
    for n, token in enumerate(tokens):
        place += len(token.space) * bool(n)
        words.append(ShownWord(token.start, token.end, line, place, place + len(token.text)))
        place += len(token.text)
    return words
