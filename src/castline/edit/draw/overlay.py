"""Drawing captions, names and boxes on a frame."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from castline.columns import Array
from castline.edit.draw.canvas import Canvas, Sprite
from castline.edit.draw.introductions import Introduction, introductions, place_name
from castline.edit.draw.lettering import NAME_FONT, Lettering, Text, label_sprite, name_sprite
from castline.edit.options import RenderOptions
from castline.edit.styles import SPEAKERS_COLOUR, Style
from castline.edit.timeline import Shot, Size, Timeline
from castline.export.captions.layout import Shown, lay_out
from castline.export.captions.rules import Rules, choose_rules
from castline.export.colours import palette, rgb
from castline.result import Faces, Result, Turn

# The sizes of a box's label and of a name caption, as shares of the picture's shorter side.
LABEL_SIZE, NAME_SIZE, TALL_NAME_SIZE = 0.031, 0.042, 0.052
MIN_PIXELS = 9
# On a phone, captions need to be larger, and to clear the buttons that cover the video's bottom.
TALL_ASPECT, TALL_GROWTH, TALL_MARGIN, LEAST_MARGIN = 0.6, 1.15, 0.2, 0.04
CAPITAL_EMS = 0.62
# A word stays lit through a pause of up to this long.
WORD_HOLD_SECONDS, FADE_SECONDS = 0.4, 0.2


def caption_rules(options: RenderOptions, size: Size) -> Rules:
    """The rules by which a style's captions are cut, timed and placed."""
    style, rules = options.chosen_style(), dict[str, object]()
    if not options.preset:
        is_for_phones = options.follow and size[0] / size[1] < TALL_ASPECT
        em = style.font_size / 100 * (TALL_GROWTH if is_for_phones and not options.font_size else 1)
        rules = {"font_size": min(em, 0.2), "placement": style.placement}
        fits = 0.9 * size[0] / min(size) / (em * CAPITAL_EMS)
        rules["line_length"] = max(min(style.line_length, int(fits) if style.capitals else 200), 8)
        if not style.boxes and style.placement == "bottom":
            rules |= {"names": "never", "overlap": False, "recut": True, "max_duration": 7}
        if style.highlight:
            # The eye follows the lit word, so a caption must change just as the words do.
            rules |= {"characters_per_second": 0, "min_duration": 0.3, "sync": 0.1}
        if is_for_phones:
            rules["margin_y"] = TALL_MARGIN
    elif options.font_size:
        rules["font_size"] = options.font_size / 100
    return choose_rules(options.preset, {**rules, **(options.rules or {})}, options.placement)


class Overlay:
    """`result` is in the terms of the timeline's frame. Names are shown from `start` to `end`."""

    def __init__(
        self, result: Result, timeline: Timeline, options: RenderOptions, start: float, end: float
    ) -> None:
        self._result, self._timeline = result, timeline
        self._style: Style = options.chosen_style()
        self._rules = caption_rules(options, timeline.size)
        self._is_anchored = bool(options.follow) and self._rules.placement == "bottom"
        self._has_preset = bool(options.preset)
        self._name_font = options.font or NAME_FONT
        self._index = {person: n for n, person in enumerate(result.people)}
        self._colours = palette(result)
        self._shown = lay_out(result, rules=self._rules) if self._style.captions else []
        self._names = introductions(result, start, end) if self._style.names else []
        self._turn_spans, self._shown_spans = _spans(result.turns), _spans(self._shown)
        self._lettering = lru_cache(8)(Lettering)
        self._name_corner, self._chin = cache(self._place_name), cache(self._lowest_chin)

    def draw(self, canvas: Canvas, time: float) -> None:
        # A frame's time may be rounded to just under that of the cut on which it falls.
        time += 1e-3
        shown = [self._shown[n] for n in _during(self._shown_spans, time)]
        if self._style.boxes:
            self._draw_boxes(canvas, time, shown)
        for name in self._names:
            if (inside := min(time - name.start, name.end - time)) > 0:
                x, y = self._name_corner(name) * canvas.size
                canvas.paste(self._name_sprite(name), round(x), round(y), inside / FADE_SECONDS)
        for item in shown:
            self._draw_caption(canvas, time, item)

    def _draw_caption(self, canvas: Canvas, time: float, item: Shown) -> None:
        colours = tuple(self._colours[person] for person in item.line_people)
        text = Text(
            item.lines, item.line_colours if self._has_preset else colours, item.caption.italic
        )
        x1, y1, x2, y2 = self._box(item, self._timeline.shot_at(time))
        room = x2 - x1 if self._rules.placement == "speaker" else 1 - 2 * self._rules.margin_x
        size = self._pixels(self._rules.font_size)
        lettering = self._lettering(text, self._style, size, round(room * canvas.width))
        sprite = lettering.sprite
        x, y = (x1 + x2) * canvas.width - sprite.width, (y1 + y2) * canvas.height - sprite.height
        x, y = canvas.paste(sprite, round(x / 2), round(y / 2))
        begun = [word for word in item.words if word.start <= time] if self._style.highlight else []
        if begun and time < begun[-1].end + WORD_HOLD_SECONDS:
            lit, right, down = lettering.lit(begun[-1].line, begun[-1].first, begun[-1].last)
            canvas.blend(lit, x + right, y + down)

    def _box(self, item: Shown, shot: Shot) -> Array:
        """In a reframed video, captions keep one height for a whole shot."""
        if not self._is_anchored:
            return np.array(item.box)
        width, height = item.box.x2 - item.box.x1, item.box.y2 - item.box.y1
        if len(shot.panes) > 1 and shot.panes[1].place[1] > shot.panes[0].place[1]:
            bottom = 0.5 + height / 2
        else:
            under_chin = self._chin(shot) + height * self._rules.lines / len(item.lines)
            bottom = min(max(1 - self._rules.margin_y, under_chin), 1 - LEAST_MARGIN)
        return np.array([0.5 - width / 2, bottom - height, 0.5 + width / 2, bottom])

    def _lowest_chin(self, shot: Shot) -> float:
        chins = self._faces(shot.start, shot.end).box[:, 3]
        return float(np.percentile(chins, 90)) if len(chins) else 0.0

    def _name_sprite(self, name: Introduction) -> Sprite:
        width, height = self._timeline.size
        size = self._pixels(TALL_NAME_SIZE if width < height else NAME_SIZE)
        accent = self._style.highlight
        accent = self._colours[name.person] if accent in ("", SPEAKERS_COLOUR) else accent
        return name_sprite(name.name, name.role, accent, self._name_font, size, round(0.9 * width))

    def _place_name(self, name: Introduction) -> Array:
        sprite, shot = self._name_sprite(name), self._timeline.shot_at(name.start)
        taken = [
            np.array(line.box)
            for line in self._result.screen_text
            if line.start < name.end and line.end > name.start
        ]
        taken += [
            self._box(s, shot) for s in self._shown if s.start < name.end and s.end > name.start
        ]
        size = np.divide((sprite.width, sprite.height), self._timeline.size)
        return place_name(size, self._faces(name.start, name.end), name.person, taken)

    def _draw_boxes(self, canvas: Canvas, time: float, shown: list[Shown]) -> None:
        """Box each speaker who is in view. One who is not is named by a caption, or else alone."""
        faces, size = self._result.faces.at(time), self._pixels(LABEL_SIZE)
        lowest = min([1 - self._rules.margin_y, *(s.box.y1 for s in shown if s.at_bottom)])
        bottom = round(lowest * canvas.height)
        turns = [self._result.turns[n] for n in _during(self._turn_spans, time)]
        # A box stays through the pauses inside a caption, so that it does not blink.
        speakers = [*(self._index[turn.person] for turn in turns), *(item.person for item in shown)]
        for person in dict.fromkeys(person for person in speakers if person >= 0):
            colour = self._colours[person]
            label = label_sprite(self._result.people[person].name, colour, size)
            if len(own := faces[faces.person == person]):
                box = own.box[own.speaking.argmax()] * (canvas.size * 2)
                x1, y1, x2, y2 = box.round().astype(int).tolist()
                canvas.outline(x1, y1, x2, y2, rgb(colour), max(size // 20, 1) * 2)
                above = any(s.person == person and s.box.y2 * canvas.height <= y1 for s in shown)
                canvas.paste(label, x1, y2 if above else y1 - label.height)
            elif all(item.person != person for item in shown):
                bottom -= label.height + size // 3
                canvas.paste(label, (canvas.width - label.width) // 2, bottom)

    def _faces(self, start: float, end: float) -> Faces:
        faces = self._result.faces
        return faces[slice(*faces.rows_at(np.array([start, end]))[0])]

    def _pixels(self, share: float) -> int:
        return max(round(share * min(self._timeline.size)), MIN_PIXELS)


def _spans(items: Sequence[Turn | Shown]) -> Array:
    return np.array([[item.start for item in items], [item.end for item in items]])


def _during(spans: Array, time: float) -> list[int]:
    found: list[int] = np.flatnonzero((spans[0] <= time) & (time < spans[1])).tolist()
    return found
