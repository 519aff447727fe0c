"""Serving the review page on loopback."""

import os
import secrets
import socket
import zlib
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlencode

import uvicorn
from starlette.types import ASGIApp

from castline.errors import InputError
from castline.review.app import make_app
from castline.review.library import Library

LOOPBACK = "127.0.0.1"
# Below the ports that systems hand out to outgoing connections.
USUAL_PORTS = range(20000, 30000)


def serve(
    library: Library, port: int | None, on_ready: Callable[[str], object], video: str | None = None
) -> None:
    """Runs until interrupted. `on_ready` is given the address, which opens `video` if there is one.

    Port 0 takes any free one. None takes the library's usual one, so that a page which was left
    open finds the server again after a restart.
    """
    key = secrets.token_hex(16)
    with _listen(library, port) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        page = f"video.html?{urlencode({'video': video})}" if video else ""
        on_ready(f"http://{LOOPBACK}:{listener.getsockname()[1]}/{key}/{page}")
        web_server(make_app(library, key)).run([listener])


def web_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="critical",
        lifespan="on",
        ws="none",
        proxy_headers=False,
        # A paused video holds its connection open for ever.
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def _listen(library: Library, port: int | None) -> socket.socket:
    if port is None:
        usual = USUAL_PORTS[zlib.crc32(os.fsencode(library.scope)) % len(USUAL_PORTS)]
        with suppress(OSError):
            return socket.create_server((LOOPBACK, usual))
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        raise InputError(
            f"Port {port} is in use or not allowed. Choose another with --port."
        ) from error
