"""Which of a file's sound tracks are microphones of one recording, and which are alternatives.

Tags are believed first. An untagged track is judged by excerpts: microphones take turns or carry
the same sound, while a dub or a commentary says something else at the same time.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from castline.columns import Array, unit
from castline.media.container import duration, open_media, sound_stream
from castline.media.mixer import SAMPLE_RATE, read_track
from castline.models.spectra import HOP, kaldi_filter_banks

ALTERNATIVES = {
    "a commentary": (Disposition.comment, r"comment|kommentar|comentari"),
    "a description": (
        Disposition.visual_impaired | Disposition.descriptions,
        r"\bdescri|audiodescri",
    ),
    "a dub": (Disposition.dub, r"\bdub(bed|bing)?\b|\binterpret|\btranslat"),
    "another mix": (
        Disposition.hearing_impaired | Disposition.clean_effects | Disposition.karaoke,
        r"\bm ?& ?e\b",
    ),
}
"""What a track is called, and the dispositions and the titles that mark it."""
EXCERPTS, EXCERPT_SECONDS = 8, 10
BANKS, FRAMES_A_SECOND = 24, SAMPLE_RATE // HOP
# Sound is active when it is this far above its track's quiet level, and this near its loud one.
OVER_QUIET_DB, UNDER_LOUD_DB = 10, 15
# The spectrograms of one second of one sound correlate more than this, even across a room.
SAME_SOUND = 0.35
# People who take turns are active at once for less than this share of what chance would give.
# A track that is active for less than the second share of the time is too sparse to judge.
MAX_TALK_OVER, MIN_ACTIVE = 0.55, 0.08
# A steady track, such as timecode or hum, does no harm if it is this far under the speech.
HARMLESS_DB = 20


@dataclass(frozen=True)
class TrackChoice:
    """Tracks are counted from 1."""

    heard: tuple[int, ...]
    """The main track comes first."""
    left_out: dict[int, str] = field(default_factory=dict)
    """Why each other track is not heard."""

    @property
    def notes(self) -> tuple[str, ...]:
        """What to tell the user, where there was a choice."""
        if len(self.heard) + len(self.left_out) < 2:
            return ()
        *others, last = sorted(self.heard)
        said = (
            f"Sound tracks {', '.join(map(str, others))} and {last} were heard together."
            if others
            else f"Sound track {last} was heard."
        )
        said += "".join(f" Track {n} was left out: {why}." for n, why in self.left_out.items())
        return (f"{said} --sound-track N hears one track alone.",)


def choose_tracks(path: str | Path, track: int | None = None) -> TrackChoice:
    """The tracks to mix: `track` alone if it is given, and otherwise every microphone."""
    with open_media(path) as container:
        main, tracks = sound_stream(container, track), container.streams.audio
        if main is None:
            return TrackChoice(())
        if track or len(tracks) == 1:
            return TrackChoice((track or 1,))
    return _choice(str(path), Path(path).stat().st_mtime_ns)


def heard_streams(container: InputContainer, track: int | None = None) -> list[av.AudioStream]:
    """The streams that `read_sound` mixes, the main one first."""
    return [container.streams.audio[n - 1] for n in choose_tracks(container.name, track).heard]


@lru_cache(8)
def _choice(path: str, _changed_at: int) -> TrackChoice:
    with open_media(path) as container:
        default, seconds = sound_stream(container), duration(container)
        assert default is not None
        streams = dict(enumerate(container.streams.audio, 1))
        order = sorted(streams, key=lambda n: streams[n] is not default)
        left_out = {n: why for n in order[1:] if (why := _tagged(streams[n], default))}
    heard = [n for n in order if n not in left_out]
    if len(heard) > 1:
        left_out |= _by_content({n: _spectrogram(path, n, seconds) for n in heard})
    return TrackChoice(tuple(n for n in heard if n not in left_out), dict(sorted(left_out.items())))


def _tagged(stream: av.AudioStream, main: av.AudioStream) -> str | None:
    if stream.codec_context is None:
        return "it cannot be decoded"
    tags = {key.lower(): value for key, value in stream.metadata.items()}
    title = " ".join(tags.get(key, "") for key in ("title", "name", "handler_name"))
    for kind, (disposition, pattern) in ALTERNATIVES.items():
        if stream.disposition & disposition or re.search(pattern, title, re.IGNORECASE):
            return f"it is marked as {kind}"
    languages = {each.language for each in (stream, main)} - {None, "und"}
    return "it is in another language" if len(languages) > 1 else None


def _spectrogram(path: str, number: int, seconds: float) -> Array:
    """Seconds x frames x banks, in dB, of excerpts spread through a track."""
    count = int(np.clip(seconds // EXCERPT_SECONDS, 1, EXCERPTS))
    sound = np.zeros((count, EXCERPT_SECONDS, SAMPLE_RATE), np.float32)
    for n, excerpt in enumerate(sound):
        blocks = islice(read_track(path, number, n * seconds / count), EXCERPT_SECONDS)
        for second, block in zip(excerpt, blocks, strict=False):
            second[: len(block)] = block[:, 0]
    banks = kaldi_filter_banks(sound.ravel(), BANKS) * 10 / np.log(10)
    return np.reshape(banks, (-1, FRAMES_A_SECOND, BANKS))


def _by_content(spectrograms: dict[int, Array]) -> dict[int, str]:
    """The tracks to leave out. The first that is not steady is the main one."""
    levels = {n: banks.max(axis=2) for n, banks in spectrograms.items()}
    # Seconds past a short file's end are silent in every track.
    has_sound = np.max([np.ptp(level, axis=1) for level in levels.values()], axis=0) > 0
    if not has_sound.any():
        return {}
    quiet, loud, active = {}, {}, {}
    for n, level in levels.items():
        quiet[n], loud[n] = np.percentile(level[has_sound], [10, 98])
        active[n] = level > max(quiet[n] + OVER_QUIET_DB, loud[n] - UNDER_LOUD_DB)
    varying = [n for n in levels if loud[n] > quiet[n] + OVER_QUIET_DB]
    main, left_out = [*varying, *levels][0], {}
    for n in levels.keys() - {main}:
        if n not in varying and quiet[n] > loud[main] - HARMLESS_DB:
            left_out[n] = "it is a steady tone or noise"
        differs = _likeness(spectrograms[n], spectrograms[main]) < SAME_SOUND
        at_once = (active[n] & active[main] & differs[:, None])[has_sound].mean()
        shares = [active[each][has_sound].mean() for each in (n, main)]
        if min(shares) > MIN_ACTIVE and at_once > MAX_TALK_OVER * np.prod(shares):
            left_out[n] = f"it talks over track {main}, as a dub or a commentary does"
    return left_out


def _likeness(first: Array, second: Array) -> Array:
    """For each second, the correlation of two spectrograms' louder parts, whatever their tone."""
    shapes = []
    for banks in (first, second):
        banks = np.maximum(banks, banks.max(axis=1, keepdims=True) - UNDER_LOUD_DB - OVER_QUIET_DB)
        shapes.append(unit((banks - banks.mean(axis=1, keepdims=True)).reshape(len(banks), -1)))
    return np.asarray(np.einsum("nd,nd->n", *shapes))
