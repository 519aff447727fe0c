"""Names that the screen gives to faces, read as a live run goes."""

from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

import numpy as np

from castline.evidence import TICKS_PER_SECOND, Overlays
from castline.media.pictures import Picture
from castline.models.choose import Choices
from castline.names.assign import assign
from castline.names.shown import by_name, shown_names
from castline.names.spelling import spelt_as_in
from castline.names.ties import find_ties
from castline.perceive.overlays import SAMPLE_TICKS, OverlayReader
from castline.result import Person, Result, free_numbers

# Text is weighed for this long after it has gone.
KEPT_SECONDS = 30.0
# A name cannot be taken back, so it must stay with one face for this long first.
MIN_SECONDS = 2.0


class LiveOverlays:
    """Reading can take a third of a second, so in real time it runs beside the steps."""

    def __init__(self, choices: Choices, realtime: bool) -> None:
        self._reader, self._realtime = OverlayReader(choices), realtime
        self._thread = ThreadPoolExecutor(1)
        self._reading: Future[None] | None = None
        self.latest = Overlays()

    def push(self, tick: int, picture: Picture) -> None:
        if tick % SAMPLE_TICKS:
            return
        if not self._realtime:
            self._read(tick, picture)
        elif self._reading is None or self._reading.done():
            if self._reading:
                self._reading.result()  # Raises what the last reading raised.
            self._reading = self._thread.submit(self._read, tick, picture)

    def _read(self, tick: int, picture: Picture) -> None:
        self._reader.push(tick, picture)
        self.latest = self._reader.recent(KEPT_SECONDS)


def labelled_tracks(
    overlays: Overlays, result: Result, first_tick: int, cast: Collection[str]
) -> Iterator[tuple[int, str]]:
    """The unnamed tracks of a result that starts at `first_tick`, each with its sure name."""
    shift, result = first_tick / TICKS_PER_SECOND, _with_silent_people(result)
    text = [replace(t, start=t.start - shift, end=t.end - shift) for t in overlays.text]
    ties = [tie for tie in find_ties(Overlays(tuple(text)), result.faces) if tie.track >= 0]
    people = [person.name for person in result.people]
    named = [person.name for person in result.people if person.named]
    backing = by_name(ties)
    for found in assign(shown_names(result, ties), people, named):
        if found.applied and found.person not in named:
            own = [tie for tie in backing[found.name] if people[tie.person] == found.person]
            if sum(tie.end - tie.start for tie in own) >= MIN_SECONDS:
                yield own[-1].track, spelt_as_in(found.name, cast)


def _with_silent_people(result: Result) -> Result:
    """Each face that has not spoken is a person too, so that its first word gets its name."""
    faces, taken = result.faces, [person.name for person in result.people]
    silent = np.unique(faces.track[faces.person < 0])
    person = np.where(faces.person < 0, len(taken) + silent.searchsorted(faces.track), faces.person)
    numbered = (Person(number, named=False) for number in islice(free_numbers(taken), len(silent)))
    return replace(result, people=(*result.people, *numbered), faces=replace(faces, person=person))
