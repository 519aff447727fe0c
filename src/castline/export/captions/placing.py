"""Giving each caption one place for all its time: beside its speaker, off faces and text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from castline.export.captions.carrier import Box, Carrier
from castline.export.captions.cutting import Cut
from castline.export.captions.lines import Line, Typesetter
from castline.export.captions.rules import Rules
from castline.export.captions.stage import AWAY, Option, Stage, cheapest
from castline.export.captions.tokens import Token
from castline.export.captions.view import WHOLE, Viewer, speaker_face

# A tile that holds fewer characters than this in a line is too small for captions.
NARROWEST = "n" * 14
# A caption that does not fit beside a face is tried at these shares of its width, at a cost.
NARROWER, NARROWED = (0.85, 0.6), 0.3
# A caption at the bottom may cover this share of a face, the chin, rather than leave its place.
CHIN_SHARE = 0.15


@dataclass(frozen=True)
class Timed:
    """A caption that has its words and its time, but no place yet."""

    start: float
    end: float
    setter: Typesetter
    cut: Cut

    @property
    def tokens(self) -> list[Token]:
        return list(self.setter.tokens[self.cut.first : self.cut.last])


class Place(NamedTuple):
    lines: tuple[Line, ...]
    box: Box
    at_bottom: bool
    covers: bool
    """Whether it lies over a face or text, for want of any better place."""


class Placer:
    """Places captions one after another, in order of start."""

    def __init__(self, stage: Stage, viewer: Viewer, rules: Rules, carrier: Carrier) -> None:
        self._stage, self._viewer, self._carrier = stage, viewer, carrier
        self._follows = rules.placement == "speaker"
        self._up: list[tuple[float, Box]] = []
        self._last_place: dict[tuple[int, int], Box] = {}

    def room(self, row: list[Token]) -> float:
        """How wide the lines of some speech may be, so that they stay in the speaker's tile."""
        start, end = row[0].start, row[-1].end
        faces = self._viewer.faces(start, end) if self._follows else []
        if len(faces) > 1 and (face := speaker_face(faces, row[0].person)):
            room = self._stage.room(self._viewer.tile(face, faces, (start + end) / 2))
            if room >= self._stage.width(NARROWEST):
                return room
        return self._stage.room()

    def place(self, caption: Timed, label_if_away: str) -> Place:
        """`label_if_away` is added, if it fits, where the place does not say who speaks."""
        stage, viewer, setter, cut = self._stage, self._viewer, caption.setter, caption.cut
        if not self._carrier.movable:
            return Place(cut.lines, stage.box(self._size(setter, cut.lines), 0.5, 1), True, False)
        middle, person = (caption.start + caption.end) / 2, setter.tokens[cut.first].person
        faces = viewer.faces(caption.start, caption.end)
        boxes = [face.box if self._follows else _chinless(face.box) for face in faces]
        self._up = [(end, box) for end, box in self._up if end > caption.start]
        text, up = viewer.text(caption.start, caption.end), [box for _, box in self._up]
        others = [face.box for face in faces if face.person != person]
        taken, seat = boxes + text + up, (person, viewer.shot(middle))

        best, ways = None, [cut.lines]
        is_alone = setter.tokens[cut.last - 1].person == person
        if self._follows and is_alone and (face := speaker_face(faces, person)):
            tile = viewer.tile(face, faces, middle) if len(faces) > 1 else WHOLE
            was = self._last_place.get(seat)
            options = (
                Option(option.cost + NARROWED * n, option.box, n)
                for n, lines in enumerate(self._narrowing(caption, ways))
                for option in stage.beside(self._size(setter, lines), face, tile, others, was)
            )
            best = cheapest(options, taken)
        if best is None or best.cost > AWAY:
            named = label_if_away and setter.set(cut.first, cut.last, label_if_away, stage.room())
            ways.append(named.lines if named and is_alone else cut.lines)
            away = cheapest(stage.away(self._size(setter, ways[-1]), text + up, others), taken)
            assert away is not None
            if best is None or away.cost <= best.cost:
                best = away._replace(lines=-1)
        if best.lines >= 0:
            self._last_place[seat] = best.box
        self._up.append((caption.end, best.box))
        at_bottom = best.box == stage.box(self._size(setter, ways[best.lines]), 0.5, 1.0)
        return Place(ways[best.lines], best.box, at_bottom, any(map(best.box.covers, boxes + text)))

    def _narrowing(
        self, caption: Timed, ways: list[tuple[Line, ...]]
    ) -> Iterator[tuple[Line, ...]]:
        """The caption's lines, then ever narrower ones, each added to `ways` as it is tried."""
        setter, cut = caption.setter, caption.cut
        yield cut.lines
        widest = max(self._stage.width(setter.text(line)) for line in cut.lines)
        for share in NARROWER if widest > self._stage.width(NARROWEST) else ():
            label = setter.tokens[cut.first].label
            setting = setter.set(cut.first, cut.last, label, share * widest)
            if setting and setting.lines not in ways and setting.cost < AWAY:
                ways.append(setting.lines)
                yield setting.lines

    def _size(self, setter: Typesetter, lines: tuple[Line, ...]) -> tuple[float, float]:
        return self._stage.size([setter.text(line) for line in lines])


def _chinless(face: Box) -> Box:
    return face._replace(y2=face.y2 - CHIN_SHARE * (face.y2 - face.y1))
