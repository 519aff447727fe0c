"""Playing a source into a session, and handing out its events with or without asyncio."""

import asyncio
import logging
from collections import deque
from collections.abc import Generator
from contextlib import closing
from threading import Lock
from typing import Any, Self

import av

from castline.errors import InputError
from castline.evidence import Directions
from castline.media.container import display_size, timestamp
from castline.media.pictures import Picture
from castline.result import Person
from castline.stream.event import Batches, Event, FaceInView
from castline.stream.feed import Arrival
from castline.stream.session import Session

log = logging.getLogger("castline")

# Further behind than this, not even decoding keeps up, and pictures are dropped undecoded.
MAX_BEHIND_SECONDS = 1.0
JOINING_SECONDS = 2.0


class LiveRun:
    """The events of a source, for `for` or `async for`. The source is read as they are asked for.

    Use it in `with` or `async with`, or call `close`, to let go of the source before it ends.
    """

    def __init__(self, session: Session, batches: Batches) -> None:
        self._session, self._batches = session, batches
        self._ready: deque[Event] = deque()
        self._reading = Lock()

    @property
    def faces(self) -> list[FaceInView]:
        """The faces in view as of the latest step, from left to right. Any thread may ask."""
        return self._session.faces

    def name(self, who: Person | FaceInView | str, name: str) -> None:
        """Call someone by a name from now on. Any thread may do so.

        Args:
            who: An event's person, their label such as "Speaker 2", or one of `faces`.
            name: Their name. If someone has it already, the two become one person.
        """
        self._session.name(who, name)

    def close(self) -> None:
        """End the run. Any thread may do so."""
        with self._reading:
            self._batches.close()

    async def aclose(self) -> None:
        """End the run without holding up the event loop."""
        await asyncio.to_thread(self.close)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Event:
        while not self._ready:
            if not self._read():
                raise StopIteration
        return self._ready.popleft()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        while not self._ready:
            if not await asyncio.to_thread(self._read):
                raise StopAsyncIteration
        return self._ready.popleft()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _read(self) -> bool:
        """Play one packet. Its events are queued here, so a cancelled wait loses none."""
        with self._reading:
            events = next(self._batches, None)
            self._ready += events or ()
            return events is not None or bool(self._ready)


def played(
    session: Session, name: str, packets: Generator[Arrival | None, None, None], logged: Directions
) -> Batches:
    player = _Player(session, name, logged)
    try:
        with closing(packets):
            for arrival in packets:
                events = player.play(arrival) if arrival else session.finish()
                # A caller who is slow with an event is load like any other.
                with session.pace.timing(step=bool(events)):
                    yield events
    except (InputError, av.FFmpegError) as error:
        yield session.finish()
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"{name} is damaged at {player.time:.1f} s. Check that it plays."
        ) from error
    yield session.finish()
    dropped = session.dropped_seconds
    note = f" {dropped:.1f} s of its picture was dropped." if dropped >= 1 else ""
    log.warning("%s ended at %.1f s.%s", name, player.time, note)


class _Player:
    """Decodes packets into a session."""

    def __init__(self, session: Session, name: str, logged: Directions) -> None:
        self._session, self._name, self._logged = session, name, logged
        self._is_dropping = self._is_damaged = False
        self.time = 0.0

    def play(self, arrival: Arrival) -> list[Event]:
        session, packet, events = self._session, arrival.packet, []
        self.time = max(self.time, arrival.time)
        while len(self._logged) and (reading := self._logged[:1]).time[0] <= self.time:
            session.push_direction(reading.degrees[0], reading.time[0], reading.confidence[0])
            self._logged = self._logged[1:]
        if packet.stream.type == "video":
            is_late = session.pace.behind > MAX_BEHIND_SECONDS
            # Once a packet is dropped, nothing can be decoded until the next key frame.
            self._is_dropping = is_late or (self._is_dropping and not packet.is_keyframe)
            if self._is_dropping:
                session.advance(arrival.time)
                return []
        for frame in self._decoded(packet):
            stamp = timestamp(frame, packet.stream)
            time = arrival.time if stamp is None else stamp - arrival.zero
            if isinstance(frame, av.AudioFrame):
                events += session.push_sound(time, frame)
            else:
                size = display_size(frame, packet.stream)
                events += session.push_picture(Picture(time, frame, size))
        return events

    def _decoded(self, packet: Any) -> list[Any]:
        with self._session.pace.timing(step=False):
            try:
                return list(packet.decode())
            except av.FFmpegError:
                # A stream that is joined midway begins with packets that cannot be decoded.
                if not self._is_damaged and self.time > JOINING_SECONDS:
                    log.warning(
                        "%s is damaged at %.1f s. Such parts are passed over.",
                        self._name,
                        self.time,
                    )
                    self._is_damaged = True
                return []
