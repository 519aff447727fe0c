"""Opening the machine's own camera and microphone, in the best mode that each has."""

import ctypes
import errno
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

import av
from av.container import InputContainer

from castline.errors import InputError

Sense = Literal["picture", "sound"]
Mode = dict[str, str]
"""FFmpeg's options for a capture device."""

SIZES = ("1280x720", "640x480")
# macOS and Windows refuse a rate that the camera does not list.
RATES = ("30", "30000/1001", "25", "60", "50", "24", "20", "15", "10")
# Lips cannot be matched to the sound at much less.
MIN_FRAME_RATE = 24
# No other mode can cure these.
UNAVAILABLE = (errno.ENOENT, errno.EACCES, errno.EPERM, errno.EBUSY, errno.ENODEV)
# DirectShow would give half a second of sound at a time, and keep only one raw frame waiting.
DIRECTSHOW = {"audio_buffer_size": "40", "rtbufsize": "64M"}

_IGNORE = ctypes.CFUNCTYPE(None)(lambda: None)


def open_device(sense: Sense, name: str, channels: int | None = None) -> InputContainer:
    """The camera or microphone of that name, or the system's first if `name` is empty."""
    form = capture_format(sense)
    demuxer = "lavfi" if form == "alsa" else form
    if form == "alsa":
        _prepare_alsa()
    cause = ""
    for file, mode in attempts(sense, name, channels):
        try:
            container = av.open(file, "r", format=demuxer, options=dict(mode))
        except (av.FFmpegError, OSError) as error:
            cause = error.strerror or cause
            if sense == "picture" and error.errno in UNAVAILABLE:
                break
            continue
        # V4L2 opens in any mode, but may lower the rate in silence.
        is_checked = form == "v4l2" and "video_size" in mode
        if not is_checked or (container.streams[0].average_rate or 0) >= MIN_FRAME_RATE:
            return container
        container.close()
    kind = "camera" if sense == "picture" else "microphone"
    cure = "camera:NAME" if sense == "picture" else "microphone:NAME or --sound-device NAME"
    names = ", ".join(device_names(sense))
    raise InputError(
        f"The {kind} {name or 'of this machine'} cannot be opened: {cause}. Check that it is there "
        f"and free, or choose another with {cure}.{f' There are: {names}.' if names else ''}"
    )


def capture_format(sense: Sense, platform: str = sys.platform) -> str:
    linux = "v4l2" if sense == "picture" else "alsa"
    return {"darwin": "avfoundation", "win32": "dshow"}.get(platform, linux)


def device_names(sense: Sense) -> list[str]:
    """The devices that the system lists, where FFmpeg can ask it."""
    with suppress(av.FFmpegError, OSError):
        kind = "video" if sense == "picture" else "audio"
        devices = av.enumerate_input_devices(capture_format(sense))
        return [each.name for each in devices if kind in (each.media_types or [kind])]
    return []


def attempts(
    sense: Sense, name: str, channels: int | None, platform: str = sys.platform
) -> Iterator[tuple[str, Mode]]:
    """FFmpeg's file name and options for each way to open a device, best first."""
    form, always = capture_format(sense, platform), {}
    if form == "avfoundation":
        file = f"{name or 'default'}:none" if sense == "picture" else f"none:{name or 'default'}"
    elif form == "dshow":
        name, always = name or next(iter(device_names(sense)), ""), DIRECTSHOW
        file = f"{'video' if sense == 'picture' else 'audio'}={name}"
    elif form == "v4l2":
        file = name if name.startswith("/") else f"/dev/video{name or 0}"
    else:
        # `sysdefault` is the first card itself, for when no sound server answers.
        for file in [name] if name else ["default", "sysdefault"]:
            # `plug` converts whatever the card gives. An array's channels must be its own.
            yield _alsa_graph(file if channels else f'plug:{{SLAVE="{file}"}}', channels or 2), {}
        return
    if sense == "sound":
        yield file, always | ({"channels": str(channels)} if channels else {})
    else:
        yield from ((file, always | mode) for mode in _camera_modes(form))


def _camera_modes(form: str) -> list[Mode]:
    if form == "v4l2":
        # USB 2 carries raw 720p at ten frames a second, so Motion JPEG comes first.
        codings: tuple[Mode, Mode] = ({"input_format": "mjpeg"}, {})
        quick = [{"video_size": s, "framerate": "30"} | coding for s in SIZES for coding in codings]
        return [*quick, {"framerate": "30"}]
    sizes = [*({"video_size": size} for size in SIZES), {}]
    return [*({"framerate": rate} | size for rate in RATES for size in sizes), {}]


def _alsa_graph(device: str, channels: int) -> str:
    """ALSA gives as little as one sample at a time, so a filter gathers them into blocks."""
    # Once as an option's value, and once as part of a graph.
    for special in (r"[\\':]", r"[\\'\[\],;]"):
        device = re.sub(special, r"\\\g<0>", device)
    return f"amovie=filename={device}:f=alsa:format_opts=ch_layout={channels}c,asetnsamples=n=960"


@cache
def _prepare_alsa() -> None:
    """The ALSA inside PyAV's wheel looks for its settings and plugins where it was built."""
    os.environ.setdefault("ALSA_CONFIG_DIR", "/usr/share/alsa")
    libraries = (f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}", "/usr/lib64", "/usr/lib")
    plugins = [f"{folder}/alsa-lib" for folder in libraries]
    os.environ.setdefault("ALSA_PLUGIN_DIR", next(filter(os.path.isdir, plugins), plugins[-1]))
    for path in Path(av.__file__).parents[1].glob("av.libs/libasound-*"):
        # The plugins for PipeWire and PulseAudio must call this copy, and not the system's.
        alsa = ctypes.CDLL(str(path), ctypes.RTLD_GLOBAL)
        # It would print a line of its own for every attempt that fails.
        alsa.snd_lib_error_set_handler(_IGNORE)
