"""Giving each caption one place for all its time: beside its speaker, off faces and text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from castline.export.captions.carrier import Box, Carrier
from castline.export.captions.cutting import Cut
from castline.export.captions.lines import Line, Typesetter
from castline.export.captions.rules import Rules
from castline.export.captions.stage import AWAY, Option, Stage, cheapest
from castline.export.captions.tokens import Token
from castline.export.captions.view import WHOLE, Viewer, speaker_face

# A tile that holds fewer characters than this in a line is too small for captions, and one that
# holds fewer than the second is too small for captions of a single line.
NARROWEST, NARROWEST_ALONE = "n" * 14, "n" * 22
# A caption that does not fit beside a face is tried at these shares of its width, at a cost.
NARROWER, NARROWED = (0.85, 0.6), 1.5
# A caption may cover this share of a face, the chin, rather than leave the bottom or its tile.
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
        self._follows, self._lines = rules.placement == "speaker", rules.lines
        self._up: list[tuple[float, Box]] = []
        self._seats: dict[tuple[int, int], Box] = {}
        """Each speaker's last place in each shot."""

    def room(self, row: list[Token]) -> tuple[float, int]:
        """How wide and how many the lines of some speech may be, to stay in the speaker's tile."""
        stage, start, end = self._stage, row[0].start, row[-1].end
        faces = self._viewer.faces(start, end) if self._follows else []
        if len(faces) > 1 and (face := speaker_face(faces, row[0].person)):
            tile = self._viewer.tile(face, faces, (start + end) / 2)
            if tile != WHOLE and (room := stage.room(tile)) >= stage.width(NARROWEST):
                has_one = stage.lines_under(face, tile, self._viewer.text(start, end)) < 2
                return room, 1 if has_one and room >= stage.width(NARROWEST_ALONE) else self._lines
        return stage.room(), self._lines

    def place(self, caption: Timed, label_if_away: str) -> Place:
        """`label_if_away` is added, if it fits, where the place does not say who speaks."""
        stage, viewer, setter, cut = self._stage, self._viewer, caption.setter, caption.cut
        if not self._carrier.movable:
            return Place(cut.lines, stage.box(self._size(setter, cut.lines), 0.5, 1), True, False)
        middle, person = (caption.start + caption.end) / 2, setter.tokens[cut.first].person
        faces, text = (
            viewer.faces(caption.start, caption.end),
            viewer.text(caption.start, caption.end),
        )
        self._up = [(end, box) for end, box in self._up if end > caption.start]
        fixed = text + [box for _, box in self._up]
        chinless = [_chinless(face.box) for face in faces]
        boxes = [face.box for face in faces] if self._follows else chinless
        others = [face.box for face in faces if face.person != person]
        is_alone = setter.tokens[cut.last - 1].person == person
        face = speaker_face(faces, person) if self._follows and is_alone else None

        best, ways, tile, seat = None, [cut.lines], WHOLE, (person, viewer.shot(middle))
        if face:
            tile = viewer.tile(face, faces, middle) if len(faces) > 1 else WHOLE
            options = partial(
                self._beside, caption, ways, face, tile, others, self._seats.get(seat)
            )
            best = cheapest(options(), boxes + fixed)
            if (
                tile != WHOLE and best and best.cost > AWAY
            ):  # Better on a chin than in another tile.
                best = cheapest(options(), chinless + fixed)
        if best is None or best.cost > AWAY:
            named = label_if_away and setter.set(cut.first, cut.last, label_if_away, stage.room())
            ways.append(named.lines if named and is_alone else cut.lines)
            is_centred = not self._follows or tile != WHOLE
            places = stage.away(self._size(setter, ways[-1]), fixed, others, is_centred)
            away = cheapest(places, boxes + fixed)
            assert away is not None
            if best is None or away.cost <= best.cost:
                best = away._replace(lines=-1)
        if best.lines >= 0:
            self._seats[seat] = best.box
        self._up.append((caption.end, best.box))
        lines, covers = ways[best.lines], any(map(best.box.covers, chinless + text))
        return Place(
            lines, best.box, best.box == stage.box(self._size(setter, lines), 0.5, 1), covers
        )

    def _beside(
        self,
        caption: Timed,
        ways: list[tuple[Line, ...]],
        face: Box,
        tile: Box,
        others: list[Box],
        was: Box | None,
    ) -> Iterator[Option]:
        """Places for the caption's lines, then for narrower ones, which are added to `ways`."""
        stage, setter, cut = self._stage, caption.setter, caption.cut
        widest = max(stage.width(setter.text(line)) for line in cut.lines)
        for share in (1, *NARROWER) if widest > stage.width(NARROWEST) else (1,):
            if share < 1:
                label = setter.tokens[cut.first].label
                setting = setter.set(cut.first, cut.last, label, share * widest)
                if not setting or setting.cost > AWAY:
                    continue
                ways.append(setting.lines)
            n = len(ways) - 1 if share < 1 else 0
            for cost, box, _ in stage.beside(self._size(setter, ways[n]), face, tile, others, was):
                yield Option(cost + NARROWED * (1 - share), box, n)

    def _size(self, setter: Typesetter, lines: tuple[Line, ...]) -> tuple[float, float]:
        return self._stage.size([setter.text(line) for line in lines])


def _chinless(face: Box) -> Box:
    return face._replace(y2=face.y2 - CHIN_SHARE * (face.y2 - face.y1))
