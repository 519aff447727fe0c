"""Giving each caption one place for all its time: beside its speaker, off faces and text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
    def tokens(self) -> Sequence[Token]:
        return self.setter.tokens[self.cut.first : self.cut.last]


class Place(NamedTuple):
    lines: tuple[Line, ...]
    box: Box
    at_bottom: bool
    covers: bool
    """Whether it lies over a face or text, for want of any better place."""


class _View(NamedTuple):
    """What is in the picture while one caption is up."""

    face: Box | None
    """The speaker's, if the caption can stand by it."""
    tile: Box
    seat: tuple[int, int]
    """The speaker and the shot."""
    others: list[Box]
    """The faces of everyone else."""
    faces: list[Box]
    essential: list[Box]
    """The text, and the faces without their chins."""
    text: list[Box]
    captions: list[Box]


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
        if not self._carrier.movable:
            return Place(caption.cut.lines, self._bottom(caption, caption.cut.lines), True, False)
        view = self._view(caption)
        best = self._beside(caption, view)
        if best and best.cost <= AWAY:
            self._seats[view.seat] = best.box
        else:
            away = self._away(caption, view, label_if_away)
            best = best if best and best.cost < away.cost else away
        self._up.append((caption.end, best.box))
        at_bottom = best.box == self._bottom(caption, best.lines)
        return Place(best.lines, best.box, at_bottom, any(map(best.box.covers, view.essential)))

    def _view(self, caption: Timed) -> _View:
        viewer, start, end = self._viewer, caption.start, caption.end
        faces, text = viewer.faces(start, end), viewer.text(start, end)
        person, last = caption.tokens[0].person, caption.tokens[-1].person
        face = speaker_face(faces, person) if self._follows and last == person else None
        self._up = [(until, box) for until, box in self._up if until > start]
        return _View(
            face,
            viewer.tile(face, faces, (start + end) / 2) if face and len(faces) > 1 else WHOLE,
            (person, viewer.shot((start + end) / 2)),
            others=[other.box for other in faces if other.person != person],
            faces=[one.box for one in faces],
            essential=[_chinless(one.box) for one in faces] + text,
            text=text,
            captions=[box for _, box in self._up],
        )

    def _beside(self, caption: Timed, view: _View) -> Option | None:
        best = cheapest(self._around(caption, view), view.faces + view.text + view.captions)
        # A caption is better on a chin than in someone else's tile.
        if best and best.cost > AWAY and view.tile != WHOLE:
            return cheapest(self._around(caption, view), view.essential + view.captions)
        return best

    def _around(self, caption: Timed, view: _View) -> Iterator[Option]:
        """Places by the speaker's face for the caption's lines, and then for narrower ones."""
        if view.face is None:
            return
        stage, setter, cut = self._stage, caption.setter, caption.cut
        widest = max(stage.width(setter.text(line)) for line in cut.lines)
        was, label = self._seats.get(view.seat), setter.tokens[cut.first].label
        for share in (1, *NARROWER) if widest > stage.width(NARROWEST) else (1,):
            lines = cut.lines
            if share < 1:
                setting = setter.set(cut.first, cut.last, label, share * widest)
                if setting is None or setting.cost > AWAY:
                    continue
                lines = setting.lines
            size = self._size(setter, lines)
            for cost, box, _ in stage.beside(size, view.face, view.tile, view.others, was):
                yield Option(cost + NARROWED * (1 - share), box, lines)

    def _away(self, caption: Timed, view: _View, label: str) -> Option:
        setter, cut, lines = caption.setter, caption.cut, caption.cut.lines
        if label and caption.tokens[0].person == caption.tokens[-1].person:
            named = setter.set(cut.first, cut.last, label, self._stage.room())
            lines = named.lines if named else lines
        is_centred = not self._follows or view.tile != WHOLE
        size, below = self._size(setter, lines), view.text + view.captions
        taken = view.faces + below if self._follows else view.essential + view.captions
        best = cheapest(self._stage.away(size, below, view.others, is_centred), taken)
        assert best is not None
        return best._replace(lines=lines)

    def _bottom(self, caption: Timed, lines: tuple[Line, ...]) -> Box:
        return self._stage.box(self._size(caption.setter, lines), 0.5, 1)

    def _size(self, setter: Typesetter, lines: tuple[Line, ...]) -> tuple[float, float]:
        return self._stage.size([setter.text(line) for line in lines])


def _chinless(face: Box) -> Box:
    return face._replace(y2=face.y2 - CHIN_SHARE * (face.y2 - face.y1))
