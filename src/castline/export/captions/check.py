"""Finding the captions that still break their rules."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from castline.export.captions.carrier import UNKNOWN
from castline.export.captions.layout import Shown
from castline.export.captions.timing import Timer, count_words, shot_starts
from castline.export.captions.track import Track
from castline.export.wrap import characters

# Less than this is rounding: of seconds and of shares of the picture; and of a reading speed.
ROUNDING, SPEED_ROUNDING = 0.002, 0.05


@dataclass(frozen=True)
class RuleBreak:
    """One caption's failure to keep one rule."""

    start: float
    end: float
    rule: str
    """The name of a rule, or "alphabet" for a character that the format lacks."""
    message: str
    text: str
    """The caption's lines."""


@dataclass(frozen=True)
class CaptionCheck:
    """What is wrong with some captions, and how fast they have to be read."""

    captions: int
    breaks: tuple[RuleBreak, ...]
    """In order of time."""
    characters_per_second: float
    """Over all the time that captions are up."""
    words_per_minute: float

    def summary(self) -> str:
        """One line that counts the breaks by rule."""
        speed = (
            f"They read at {self.characters_per_second:.1f} characters a second, "
            f"or {self.words_per_minute:.0f} words a minute."
        )
        if not self.breaks:
            return f"None of the {self.captions:,} captions breaks a rule. {speed}"
        counts = Counter(found.rule for found in self.breaks).most_common()
        broken = len({(found.start, found.text) for found in self.breaks})
        rules = ", ".join(f"{rule} {count:,}" for rule, count in counts)
        return f"{broken:,} of the {self.captions:,} captions break a rule ({rules}). {speed}"


def check(track: Track) -> CaptionCheck:
    captions, rules = track.captions, track.rules
    timer = Timer(rules, track.rate, shot_starts(track.result))
    breaks = [
        RuleBreak(round(item.start, 3), round(item.end, 3), rule, message, "\n".join(item.lines))
        for item, following in zip(captions, [*captions[1:], None], strict=False)
        for rule, message in (*_of_text(item, track), *_of_time(item, following, track, timer))
    ]
    seconds = sum(item.end - item.start for item in captions) or 1.0
    count = sum(characters(line, rules.wide_character) for item in captions for line in item.lines)
    words = sum(count_words(item.lines) for item in captions)
    speeds = round(count / seconds, 1), round(60 * words / seconds, 1)
    return CaptionCheck(len(captions), tuple(breaks), *speeds)


def _of_text(item: Shown, track: Track) -> Iterator[tuple[str, str]]:
    rules, seconds, box = track.rules, item.end - item.start, item.box
    lengths = [characters(line, rules.wide_character) for line in item.lines]
    if max(lengths) > rules.line_length + ROUNDING:
        yield "line_length", f"A line has {max(lengths):g} characters, over {rules.line_length}."
    if len(lengths) > rules.lines:
        yield "lines", f"It has {len(lengths)} lines, over {rules.lines}."
    if (
        0
        < (most := rules.characters_per_second)
        < (speed := sum(lengths) / seconds) - SPEED_ROUNDING
    ):
        yield "characters_per_second", f"It has {speed:.1f} characters a second, over {most:g}."
    if most := rules.words_per_minute:
        speed = 60 * count_words(item.lines) / seconds
        if round(speed) > most:
            yield "words_per_minute", f"It has {speed:.0f} words a minute, over {most:g}."
    if min(box.x1, 1 - box.x2) < rules.margin_x - ROUNDING:
        yield "margin_x", "It reaches past the side of the safe area."
    if min(box.y1, 1 - box.y2) < rules.margin_y - ROUNDING:
        yield "margin_y", "It reaches past the top or bottom of the safe area."
    if item.covers:
        yield "placement", "It covers a face or on-screen text, and no place is clear."
    if item.lacks_name:
        yield "names", "The viewer cannot tell who speaks. Give them a name that fits."
    if any(UNKNOWN in line for line in item.lines):
        yield "alphabet", f"The character shown as {UNKNOWN} cannot be written in this format."


def _of_time(
    item: Shown, following: Shown | None, track: Track, timer: Timer
) -> Iterator[tuple[str, str]]:
    rules, seconds = track.rules, item.end - item.start
    start, end = (round(time * track.rate) for time in (item.start, item.end))
    if seconds < rules.min_duration - ROUNDING:
        yield "min_duration", f"It is up for {seconds:.2f} s, under {rules.min_duration:.2f}."
    if 0 < rules.max_duration < seconds - ROUNDING:
        yield "max_duration", f"It is up for {seconds:.2f} s, over {rules.max_duration:g}."
    if following:
        gap = round(following.start * track.rate) - end
        if gap < 0 and not rules.overlap:
            yield "overlap", "It is still up when the next caption comes."
        elif 0 <= gap < timer.gap:
            yield "gap_frames", f"The gap after it is {gap} frames, under {timer.gap}."
        elif timer.gap < gap < timer.pause:
            pause = gap / track.rate
            yield "min_pause", f"The gap after it is {pause:.2f} s, under {rules.min_pause:g}."
    edges = {"starts": timer.is_near_cut(start, False), "ends": timer.is_near_cut(end, True)}
    if near := " and ".join(edge for edge, is_near in edges.items() if is_near):
        yield "shot_margin", f"It {near} within {rules.shot_margin:g} s of a cut, but not on it."
    limit = rules.sync + 1 / track.rate
    if abs(late := item.start - item.caption.start) > limit:
        side = "after" if late > 0 else "before"
        yield "sync", f"It starts {abs(late):.1f} s {side} its speech, over {rules.sync:g}."
