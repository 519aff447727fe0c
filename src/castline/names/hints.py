"""Sure labels as hints, so that the decision parts and joins people as the screen does."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from castline.evidence import Hints, ScreenText
from castline.names.shown import Seconds, best_chance, by_name, chance_of, shown_names
from castline.names.spelling import can_be_same, spelt_as_in
from castline.names.ties import Tie
from castline.result import OVERLAYS, FoundName, Result

MIN_CHANCE, MIN_SECONDS, MIN_SHARE = 0.85, 1.0, 0.8
# A highlight that is missed in one sample goes on.
MAX_GAP_SECONDS = 0.6
HIGHLIGHT_WEIGHT = 5.0
"""Log-odds for each second of a highlight."""

Row = tuple[str, float, float, int, float]
"""The columns of Hints, less the cue."""


def screen_hints(
    result: Result,
    ties: Sequence[Tie],
    taken: Collection[str],
    members: Collection[str],
    renamed: Mapping[str, str],
) -> Hints:
    """The hints of the ties that are sure.

    Args:
        result: A result that was decided without these hints.
        ties: Its ties.
        taken: The people whom the user or the cast has settled. No label takes them away.
        members: The cast, whose spelling a label takes.
        renamed: What the user has made of earlier names.
    """
    found = shown_names(result, ties)
    rows: list[Row] = []
    tracks: dict[int, Seconds] = defaultdict(Seconds)
    for label, own in by_name(ties).items():
        name = spelt_as_in(label, members)
        if not (name := renamed.get(name) or _hinted_name(label, name, found, taken)):
            continue
        sure = [tie for tie in _steady(own) if chance_of(tie) >= MIN_CHANCE]
        if best_chance(own) >= MIN_CHANCE:
            sure += [tie for tie in own if tie.kind == "card"]
        rows += _speech_rows(name, sure)
        for tie in sure:
            now = result.people[tie.person].name if tie.person >= 0 else name
            if tie.track >= 0 and (now == name or now not in taken):
                tracks[tie.track][name] += tie.end - tie.start
    for track, seconds in tracks.items():
        name = seconds.ranked()[0]
        if seconds[name] >= max(MIN_SECONDS, MIN_SHARE * seconds.total()):
            rows.append((name, 0.0, 0.0, track, np.inf))
    if not rows:
        return Hints.none()
    return Hints(np.full(len(rows), OVERLAYS), *map(np.array, zip(*rows, strict=True)))


def _hinted_name(label: str, name: str, found: Sequence[FoundName], taken: Collection[str]) -> str:
    """The name under which to hint a label: its own, its settled person's, or "" for none."""
    holder = max((f for f in found if f.name == label), key=lambda f: f.confidence, default=None)
    if holder is None:
        return ""
    if holder.person in taken:
        is_theirs = holder.confidence >= MIN_CHANCE or can_be_same(name, holder.person)
        return holder.person if is_theirs else ""
    return "" if any(can_be_same(name, other) for other in taken) else name


def _speech_rows(name: str, ties: Sequence[Tie]) -> Iterator[Row]:
    """Lips can overrule a highlight, but nothing else tells of a camera that is off."""
    is_seen = any(tie.track >= 0 for tie in ties)
    spans: list[list[float]] = []
    for start, end in sorted((tie.start, tie.end) for tie in ties if tie.track < 0):
        if spans and start - spans[-1][1] < MAX_GAP_SECONDS:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    for start, end in spans:
        is_certain = not is_seen and end - start >= MIN_SECONDS
        yield name, start, end, -1, np.inf if is_certain else HIGHLIGHT_WEIGHT * (end - start)


def _steady(ties: Sequence[Tie]) -> list[Tie]:
    """Without captions that stay while the face above them changes, as a channel's name does."""
    seconds: dict[ScreenText, Seconds] = defaultdict(Seconds)
    for tie in ties:
        seconds[tie.name.line][str(tie.person)] += tie.end - tie.start

    def is_steady(tie: Tie) -> bool:
        own = seconds[tie.name.line]
        return own[str(tie.person)] > max(MIN_SECONDS, MIN_SHARE * own.total())

    return [tie for tie in ties if tie.kind != "caption" or is_steady(tie)]
