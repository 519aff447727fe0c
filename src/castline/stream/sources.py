"""Opening what a user names as a live source: a file, an address, or the machine's own devices."""

import base64
import http.client
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from string import punctuation
from typing import Any, Literal
from urllib.parse import SplitResult, quote, unquote, urlsplit

import av
from av.container import InputContainer

from castline.errors import InputError
from castline.media.container import open_media, probe
from castline.stream.devices import Sense, open_device

BOTH: tuple[Sense, ...] = ("picture", "sound")
GIVE_UP_SECONDS = 30.0
# FFmpeg would otherwise read five seconds before the first frame is seen.
QUICK_START = {"analyzeduration": "1000000"}
# What FFmpeg may use to reach each kind of address. HTTP is fetched here, so it needs nothing.
PROTOCOLS = {
    "http": "none",
    "https": "none",
    "rtsp": "tcp",
    "rtmp": "rtmp,tcp",
    "tcp": "tcp",
    "udp": "udp",
}
# Formats that hold their own media. A playlist would name further addresses.
FORMATS = "mpegts,flv,live_flv,matroska,mov,nut,ogg,mpjpeg,mjpeg,h264,hevc,wav,mp3,aac,flac,rtsp"


@dataclass(frozen=True)
class Inlet:
    """One container to read, and which of its senses."""

    open: Callable[[], AbstractContextManager[InputContainer]]
    senses: tuple[Sense, ...]


@dataclass(frozen=True)
class LiveSource:
    name: str
    """For messages: it holds no password."""
    kind: Literal["file", "address", "device"]
    inlets: tuple[Inlet, ...]


def find_source(
    source: str | Path, sound_device: str | None, sound_track: int | None, channels: int | None
) -> LiveSource:
    """Checks what can be checked, but opens no address and no device yet."""
    text = str(source)
    word, _, device = text.partition(":")
    if isinstance(source, str) and word in ("camera", "microphone"):
        inlets = []
        if word == "camera":
            inlets.append(Inlet(partial(open_device, "picture", device), ("picture",)))
        if (sound := (sound_device if word == "camera" else device or sound_device)) != "none":
            inlets.append(Inlet(partial(open_device, "sound", sound or "", channels), ("sound",)))
        if not inlets:
            raise InputError("With no camera and no microphone there is no source. Name one.")
        return LiveSource(word, "device", tuple(inlets))
    if sound_device:
        raise InputError("--sound-device goes with the source `camera`. Leave it out.")
    if "://" in text:
        address, name = _address(text)
        return LiveSource(name, "address", (Inlet(partial(_open_address, address, name), BOTH),))
    found = probe(source, sound_track)
    # Each sense is read by itself, so that they stay abreast however the file is interleaved.
    senses = [s for s, has in zip(BOTH, (found.has_picture, found.has_sound), strict=True) if has]
    return LiveSource(text, "file", tuple(Inlet(partial(open_media, source), (s,)) for s in senses))


def _address(text: str) -> tuple[SplitResult, str]:
    try:
        address = urlsplit(text)
        _ = address.port
    except ValueError as error:
        raise InputError("The source is not a valid address. Check its host and port.") from error
    name = f"{address.scheme}://{address.netloc.rpartition('@')[2]}"
    if address.scheme not in PROTOCOLS or not address.hostname:
        raise InputError(f"{name} cannot be read. Give a host, by {', '.join(PROTOCOLS)}.")
    return address, name


@contextmanager
def _open_address(address: SplitResult, name: str) -> Iterator[InputContainer]:
    options = QUICK_START | {
        "protocol_whitelist": PROTOCOLS[address.scheme],
        "format_whitelist": FORMATS,
        "rtsp_transport": "tcp",
    }
    is_http = address.scheme.startswith("http")
    with ExitStack() as stack:
        try:
            file: Any = stack.enter_context(_fetch(address, name)) if is_http else address.geturl()
            container = av.open(
                file,
                "r",
                container_options=options,
                metadata_errors="replace",
                timeout=None if is_http else GIVE_UP_SECONDS,
            )
        except (av.FFmpegError, OSError, http.client.HTTPException) as error:
            raise InputError(
                f"{name} gives no stream that can be read: {_cause(error)}. "
                "Check the address, and that it is a stream and not a playlist."
            ) from None
        yield stack.enter_context(container)


class _Body:
    """Hands over whatever has arrived, where a plain `read` would wait for a full buffer."""

    def __init__(self, response: http.client.HTTPResponse) -> None:
        self.read = response.read1


@contextmanager
def _fetch(address: SplitResult, name: str) -> Iterator[_Body]:
    """FFmpeg's own client would follow a redirect to any host."""
    kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
    headers = {}
    if address.username:
        secret = unquote(f"{address.username}:{address.password or ''}").encode()
        headers["Authorization"] = f"Basic {base64.b64encode(secret).decode()}"
    target = quote(address._replace(scheme="", netloc="", fragment="").geturl(), safe=punctuation)
    with closing(kind(address.netloc.rpartition("@")[2], timeout=GIVE_UP_SECONDS)) as connection:
        connection.request("GET", target or "/", headers=headers)
        with connection.getresponse() as response:
            if moved := response.getheader("Location"):
                raise InputError(
                    f"{name} redirects to {moved!r}. If you trust that, give it instead."
                )
            if response.status != http.HTTPStatus.OK:
                raise InputError(
                    f"{name} answers with status {response.status}. Check the address."
                )
            yield _Body(response)


def _cause(error: Exception) -> str:
    """Without the file's name, which may hold a password."""
    if isinstance(error, av.ExitError):
        return "it timed out"
    return str(getattr(error, "strerror", None) or type(error).__name__).rstrip(".")
