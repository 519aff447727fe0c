"""A source's packets, in order and on one clock, read on threads of their own where it is live."""

import heapq
import logging
import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from http.client import HTTPException
from queue import Empty, Full, Queue
from threading import Event, Thread
from time import monotonic, sleep
from typing import Any

import av
from av.container import InputContainer

from castline.errors import InputError
from castline.media.container import demux, origin, picture_stream, sound_stream
from castline.stream.sources import GIVE_UP_SECONDS, Inlet, LiveSource

log = logging.getLogger("castline")

STALL_SECONDS = 2.0
# About three seconds. Beyond this a reader waits, and the network or the driver holds the rest.
MAX_WAITING_PACKETS = 256
# A stream's clock that jumps back or on by more than this has been reset.
MAX_JUMP_BACK, MAX_JUMP_ON = 5.0, 2 * GIVE_UP_SECONDS
CLOCKLESS = {"mpjpeg", "mjpeg", "h264", "hevc"}


@dataclass(frozen=True)
class Arrival:
    packet: Any
    time: float
    """When the packet is due, on the run's clock."""
    zero: float
    """The timestamp that is zero on that clock."""


def arrivals(
    source: LiveSource, sound_track: int | None, paced: bool
) -> Generator[Arrival | None, None, None]:
    """None comes now and then during a stall. `paced` gives no packet before it is due."""
    if source.kind != "file":
        with closing(_received(source, sound_track)) as received:
            yield from _when_due(received) if paced else received
        return
    with ExitStack() as stack:
        senses = [
            _packets(stack.enter_context(inlet.open()), inlet, sound_track, source)
            for inlet in source.inlets
        ]
        merged = heapq.merge(*senses, key=lambda arrival: arrival.time)
        yield from _when_due(merged) if paced else merged


def _packets(
    container: InputContainer,
    inlet: Inlet,
    sound_track: int | None,
    source: LiveSource,
    began: float = 0.0,
) -> Iterator[Arrival]:
    picture = picture_stream(container) if "picture" in inlet.senses else None
    sound = sound_stream(container, sound_track) if "sound" in inlet.senses else None
    streams = [s for s in (picture, sound) if s is not None and s.codec_context is not None]
    if not streams:
        raise InputError(f"{source.name} has neither picture nor sound. Check that it plays.")
    # A camera and a microphone each have their own clock, and a row of JPEGs has none.
    zero = -math.inf if source.kind == "device" else origin(container)
    has_no_clock = source.kind == "address" and container.format.name in CLOCKLESS
    time = heard = 0.0
    for packet in _demuxed(container, streams):
        if (stamp := packet.pts if packet.dts is None else packet.dts) is not None:
            seconds = float(stamp * packet.time_base)
            if has_no_clock:
                zero = seconds - (monotonic() - began)
            elif source.kind == "device":
                lasts = float((packet.duration or 0) * packet.time_base) if sound else 0.0
                if lasts and len(source.inlets) == 1:
                    # A microphone alone need keep in step with nothing, so it counts samples.
                    zero, heard = seconds - heard, heard + lasts
                else:
                    # The packet that came with the least delay tells best how the clocks stand.
                    zero = max(zero, seconds + lasts - (monotonic() - began))
            if source.kind != "file" and not -MAX_JUMP_BACK < seconds - zero - time < MAX_JUMP_ON:
                zero = seconds - time
            time = seconds - zero
        yield Arrival(packet, time, zero)


def _demuxed(container: InputContainer, streams: list[Any]) -> Iterator[Any]:
    while True:
        try:
            yield from demux(container, *streams)
            return
        except av.BlockingIOError:
            # A Mac's devices say "try again" where others wait.
            sleep(0.005)


def _when_due(packets: Iterable[Arrival | None]) -> Iterator[Arrival | None]:
    began = None
    for arrival in packets:
        if arrival:
            began = began or monotonic() - arrival.time
            sleep(max(began + arrival.time - monotonic(), 0))
        yield arrival


def _received(source: LiveSource, sound_track: int | None) -> Generator[Arrival | None, None, None]:
    inbox: Queue[Arrival | Exception | None] = Queue(MAX_WAITING_PACKETS)
    done, began = Event(), monotonic()

    def post(item: Arrival | Exception | None) -> None:
        while not done.is_set():
            with suppress(Full):
                return inbox.put(item, timeout=0.2)
        return None

    def read(inlet: Inlet) -> None:
        with ExitStack() as stack:
            try:
                container = stack.enter_context(inlet.open())
                for arrival in _packets(container, inlet, sound_track, source, began):
                    if done.is_set():
                        return
                    post(arrival)
                post(None)
            except Exception as error:  # It is raised again on the caller's thread.
                post(error)
            # Packets in the inbox still need their container.
            done.wait()

    for inlet in source.inlets:
        Thread(target=read, args=(inlet,), daemon=True).start()
    try:
        time, waited = None, 0.0
        while True:
            try:
                item = inbox.get(timeout=STALL_SECONDS)
            except Empty:
                if not waited and time is not None:
                    log.warning("%s has stalled at %.1f s. Waiting for it.", source.name, time)
                yield None
                if (waited := waited + STALL_SECONDS) > GIVE_UP_SECONDS:
                    raise InputError(
                        f"{source.name} has sent nothing for {GIVE_UP_SECONDS:g} s. Check it."
                    ) from None
                continue
            if isinstance(item, av.FFmpegError | OSError | HTTPException):
                raise InputError(
                    f"{source.name} was lost at {time or 0:.1f} s. Check it, and start again."
                ) from None
            if isinstance(item, Exception):
                raise item
            if item is None:
                return
            if waited and time is not None:
                log.warning("%s is back.", source.name)
            time, waited = item.time, 0.0
            yield item
    finally:
        done.set()
