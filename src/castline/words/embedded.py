"""The words of a subtitle track inside a video."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
from av.stream import Disposition

from castline.errors import InputError
from castline.media.container import open_media, origin, sound_stream
from castline.result import Passage, Words
from castline.words.limits import check_passage, check_words
from castline.words.markup import ass_passages, tagged_passages
from castline.words.meetings import with_display_names

log = logging.getLogger("castline")

TEXT_CODECS = {"subrip", "srt", "webvtt", "ass", "ssa", "mov_text", "text"}
# These hold a few signs and translations, or someone else's remarks.
PARTIAL = Disposition.forced | Disposition.comment


def embedded_words(path: str | Path, sound_track: int | None = None) -> Words:
    """From the text track in the sound's language, or else the default one."""
    with open_media(path) as container:
        tracks = container.streams.subtitles
        texts = [t for t in tracks if t.codec_context and t.codec_context.name in TEXT_CODECS]
        if not texts:
            if tracks:
                log.warning("The subtitles in %s are not text. Use --subtitles for captions.", path)
            return Words()
        sound = sound_stream(container, sound_track)
        track = max(
            texts,
            key=lambda t: (
                not t.disposition & PARTIAL,
                sound is not None and t.language == sound.language,
                bool(t.disposition & Disposition.default),
            ),
        )
        passages: list[Passage] = []
        zero = origin(container)
        with suppress(av.FFmpegError):  # Perception reports a damaged or truncated file.
            for packet in container.demux(track):
                if packet.pts is not None and packet.size:
                    passages += _passages(packet, track, zero)
    words = Words(
        tuple(sorted(with_display_names(passages), key=lambda passage: passage.start)), str(path)
    )
    try:
        for passage in passages:
            check_passage("A caption", passage.start, passage.end, passage.text)
        check_words("It", words)
    except InputError as error:  # Nobody asked for this track, so it must not stop the run.
        log.warning("The subtitle track in %s is left out. %s", path, error)
        return Words()
    return words


def _passages(packet: Any, track: Any, zero: float) -> Iterator[Passage]:
    start, end = (
        max(round(float(stamp * packet.time_base) - zero, 3), 0.0)
        for stamp in (packet.pts, packet.pts + (packet.duration or 0))
    )
    codec = track.codec_context.name
    if codec in ("subrip", "srt", "webvtt"):  # FFmpeg's decoders would drop the voices.
        text = bytes(packet).decode(errors="replace")
        yield from tagged_passages(start, end, text, webvtt=codec == "webvtt")
    else:
        for event in packet.decode():
            fields = event.ass.decode(errors="replace").split(",", 8)
            yield from ass_passages(start, end, fields[8], fields[3])
