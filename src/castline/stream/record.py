"""Events as RTTM turns, exactly as they were given."""

from contextlib import closing
from pathlib import Path

from castline.export.rttm import rttm_lines
from castline.result import Turn
from castline.store.outputs import note_output, set_aside
from castline.stream.event import Batches, Event


def recorded(batches: Batches, path: Path, recording: str) -> Batches:
    """Passes events on. Each turn is written as it ends, so a run that is killed keeps the rest."""
    path.parent.mkdir(parents=True, exist_ok=True)
    set_aside(path)
    with path.open("w", encoding="utf-8", buffering=1) as file, closing(batches):
        first = last = Event(0, 0, None, 1)

        def end_turn(end: float) -> None:
            if first.person and end > first.start:
                file.write(rttm_lines(recording, [Turn(first.start, end, first.person)]))

        try:
            for events in batches:
                for last in events:
                    if last.person != first.person:
                        end_turn(last.start)
                        first = last
                yield events
        finally:
            end_turn(last.time)
            note_output(path)
