"""The places in a picture where a caption could stand, and what each costs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from castline.evidence import Source
from castline.export.captions.carrier import Box, Carrier
from castline.export.captions.lines import Line
from castline.export.captions.rules import Rules
from castline.export.captions.view import WHOLE
from castline.export.wrap import ems

BLANK_SIZE = (640, 360)
"""The picture that stands in for a file that has none."""
# Chromium's size for captions, as a share of the picture's shorter side, and a line's height in
# units of it. ASS and rendered video follow, so that one layout serves all three.
FONT_SHARE, LINE_HEIGHT = Rules.font_size, 1.24
MARGIN = Rules.margin_y
# Room for a font that is wider than Arial, and for the box behind the text.
WIDTH_SLACK, PADDING_EMS = 1.08, 0.25
# The gap to a face, in units of the font's size. Above is the hair.
GAP_EMS, GAP_ABOVE_EMS = 0.4, 1.3

# Costs, against 0 for a caption under its speaker's chin, where DCMP's guidelines put it.
SIDE, ABOVE, AWAY = 1.0, 2.5, 6.0
RAISED, CORNER, TOP, ANYWHERE = 1.0, 1.5, 5.5, 16.0
OFF_CENTRE, NEARER_ANOTHER, MOVED = 2.0, 8.0, 3.0
COVERS, COVERS_A_SHARE = 30.0, 100.0
# A caption is raised over what is at the bottom only while it stays below this height.
HIGHEST_RAISED = 0.6


class Option(NamedTuple):
    cost: float
    box: Box
    lines: tuple[Line, ...] = ()
    """How the caption's lines are set in this box."""


def canvas_size(source: Source) -> tuple[int, int]:
    return (source.width, source.height) if source.has_picture else BLANK_SIZE


class Stage:
    def __init__(self, source: Source, rules: Rules, carrier: Carrier) -> None:
        width, height = canvas_size(source)
        size = rules.font_size * min(width, height)
        self._em, self._carrier = (size / width, size / height), carrier
        self._padding = 0.0 if carrier.cell else 2 * PADDING_EMS * self._em[0]
        self._line_height = carrier.cell[1] if carrier.cell else LINE_HEIGHT * self._em[1]
        self.safe = Box(rules.margin_x, rules.margin_y, 1 - rules.margin_x, 1 - rules.margin_y)

    def width(self, text: str) -> float:
        """As a fraction of the picture."""
        cell = self._carrier.cell
        return len(text) * cell[0] if cell else ems(text) * WIDTH_SLACK * self._em[0]

    def room(self, tile: Box = WHOLE) -> float:
        """How wide a line may be in a part of the picture."""
        area = self._area(tile)
        return area.x2 - area.x1 - self._padding

    def lines_under(self, face: Box, tile: Box, text: list[Box]) -> int:
        """How many lines fit between a chin and the foot of its tile, or any text there."""
        below = (box.y1 for box in text if tile.covers(box) > 0.5 and box.y1 > face.y2)
        height = min([self._area(tile).y2, *below]) - face.y2
        return int(height / self._line_height)

    def size(self, lines: Sequence[str]) -> tuple[float, float]:
        return max(map(self.width, lines)) + self._padding, len(lines) * self._line_height

    def box(self, size: tuple[float, float], x: float, y: float, tile: Box = WHOLE) -> Box:
        """A caption with its middle as near a point as the tile and the safe area allow."""
        (width, height), area = size, self._area(tile)
        x1 = max(min(x - width / 2, area.x2 - width), area.x1)
        y1 = max(min(y - height / 2, area.y2 - height), area.y1)
        box = Box(x1, y1, x1 + width, y1 + height)
        return self._carrier.snap(box) if self._carrier.snap else box

    def beside(
        self, size: tuple[float, float], face: Box, tile: Box, others: list[Box], was: Box | None
    ) -> Iterator[Option]:
        """Places around a face, in its tile. `was` is its last caption's place in this shot."""
        (x, y), (gap_x, gap_y) = face.middle, (GAP_EMS * em for em in self._em)
        (width, height), area = size, self._area(tile)
        if width > area.x2 - area.x1 + 1e-6 or height > area.y2 - area.y1:
            return
        mouth = (y + face.y2) / 2
        aside = (1 if x < 0.5 else -1) * ((face.x2 - face.x1 + width) / 2 + gap_x)
        places = [
            (0.0, x, face.y2 + gap_y + height / 2),
            (SIDE, x + aside, mouth),
            (SIDE + 0.2, x - aside, mouth),
            (SIDE + 0.4, x, face.y2 + gap_y + height * 1.5),
            (SIDE + 0.6, x, face.y2 + height / 2 + 1e-6),
            (ABOVE, x, face.y1 - GAP_ABOVE_EMS * self._em[1] - height / 2),
        ]
        if was:
            places = [(cost + MOVED, across, down) for cost, across, down in places]
            places.insert(0, (0.0, *_held(was, face, width, height)))
        for cost, across, down in places:
            box = self.box(size, across, down, tile)
            reach = self._apart(box, face)
            cost += max(reach - 2, 0) + OFF_CENTRE * abs(box.middle[0] - across)
            if tile == WHOLE and any(self._rivals(box, other, face, reach) for other in others):
                cost += NEARER_ANOTHER
            yield Option(cost, box)

    def away(
        self, size: tuple[float, float], below: list[Box], faces: list[Box], centred: bool
    ) -> list[Option]:
        """The bottom; then just above any text or caption `below`, a corner, the top, or anywhere.

        `faces` are those whose own the caption must not seem to be.
        """
        box = self.box(size, 0.5, 1.0)
        options = [Option(AWAY, box)]
        for other in sorted(below, key=lambda other: -other.y2):
            if box.covers(other):
                lift = self._line_height / 2 if self._carrier.snap else 0.005
                box = self.box(size, 0.5, other.y1 - size[1] / 2 - lift)
        if box != options[0].box and box.y1 >= HIGHEST_RAISED:
            options.append(Option(AWAY + RAISED, box))
        places = [(TOP, 0.5, 0.0)]
        if not centred:
            places += [(CORNER + TOP * (1 - y), x, y) for y in (1.0, 0.0) for x in (0.0, 1.0)]
            places += [(ANYWHERE, 0.5, y / 10) for y in range(8, 1, -1)]
        for cost, x, y in places:
            box = self.box(size, x, y)
            is_near = x != 0.5 and any(box.x1 < face.middle[0] < box.x2 for face in faces)
            options.append(Option(AWAY + cost + NEARER_ANOTHER * is_near, box))
        return options

    def _area(self, tile: Box) -> Box:
        safe = self.safe
        if tile == WHOLE:
            return safe
        across, down = (PADDING_EMS * em for em in self._em)
        x1, y1 = max(safe.x1, tile.x1 + across), max(safe.y1, tile.y1 + down)
        return Box(x1, y1, min(safe.x2, tile.x2 - across), min(safe.y2, tile.y2 - down))

    def _apart(self, a: Box, b: Box) -> float:
        """The gap between two boxes, in units of the font's size."""
        across = max(a.x1 - b.x2, b.x1 - a.x2, 0) / self._em[0]
        down = max(a.y1 - b.y2, b.y1 - a.y2, 0) / self._em[1]
        return float((across**2 + down**2) ** 0.5)

    def _rivals(self, box: Box, other: Box, face: Box, reach: float) -> bool:
        """Whether a viewer could take a caption for another face's."""
        x = box.middle[0]
        as_central = abs(other.middle[0] - x) < 1.3 * abs(face.middle[0] - x)
        return as_central and self._apart(box, other) < reach + 2


def _held(was: Box, face: Box, width: float, height: float) -> tuple[float, float]:
    """The middle of a text that keeps the earlier one's edge towards the face."""
    x, y = was.middle
    if was.y1 >= face.y2:
        return x, was.y1 + height / 2
    if was.y2 <= face.y1:
        return x, was.y2 - height / 2
    return (was.x1 + width / 2 if x > face.middle[0] else was.x2 - width / 2), y


def cheapest(options: Iterable[Option], taken: list[Box]) -> Option | None:
    """The best option, with the cost of whatever it covers added."""
    best = None
    for option in options:
        if best is None or option.cost < best.cost:
            shares = [share for other in taken if (share := option.box.covers(other))]
            cost = option.cost + COVERS * len(shares) + COVERS_A_SHARE * sum(shares)
            if best is None or cost < best.cost:
                best = option._replace(cost=cost)
            if best.cost <= 0.2:
                break
    return best
