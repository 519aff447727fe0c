"""Sending a run's events over a WebSocket on loopback, to the user's own programs alone."""

import logging
import os
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from http import HTTPStatus

from websockets.asyncio.server import Server, ServerConnection, broadcast, serve
from websockets.http11 import Request, Response

from castline.errors import InputError
from castline.peers import LOOPBACK, user_at
from castline.stream.event import Event

log = logging.getLogger("castline")
# A client that is refused or drops away is no news to the user.
_quiet = logging.Logger("websockets", logging.CRITICAL)


class _Audience:
    def __init__(self) -> None:
        self.key = secrets.token_hex(16)
        self._clients: set[ServerConnection] = set()
        self._latest: str | None = None

    def send(self, event: Event) -> None:
        """Never waits: a client that stops reading misses its pings, and is dropped."""
        self._latest = event.json()
        broadcast(self._clients, self._latest)

    def admit(self, client: ServerConnection, request: Request) -> Response | None:
        # Browsers always name the page's origin. Some libraries name the server, which has no page.
        own = {f"http://{host}:{client.local_address[1]}" for host in (LOOPBACK, "localhost")}
        if not own.issuperset(request.headers.get_all("Origin")):
            return client.respond(HTTPStatus.FORBIDDEN, "Web pages may not read these events.\n")
        user = user_at(client.remote_address, client.local_address)
        has_key = secrets.compare_digest(request.path.strip("/").encode(), self.key.encode())
        if has_key if user is None else user in (0, os.getuid()):
            return None
        refusal = "Use the whole address that `castline live` printed, as the same user.\n"
        return client.respond(HTTPStatus.FORBIDDEN, refusal)

    async def attend(self, client: ServerConnection) -> None:
        self._clients.add(client)
        try:
            if self._latest:
                # An event holds until the next, so a newcomer needs the last one.
                broadcast([client], self._latest)
            async for _ in client:
                pass
        finally:
            self._clients.remove(client)


@asynccontextmanager
async def serving(port: int) -> AsyncIterator[Callable[[Event], None]]:
    """Gives the function that sends an event to every client. Port 0 takes any free one."""
    audience = _Audience()
    try:
        server: Server = await serve(
            audience.attend,
            LOOPBACK,
            port,
            process_request=audience.admit,
            compression=None,
            max_size=1024,
            close_timeout=1,
            logger=_quiet,
        )
    except OSError as error:
        raise InputError(
            f"Port {port} is in use or not allowed. Choose another with --serve."
        ) from error
    async with server:
        port = next(iter(server.sockets)).getsockname()[1]
        log.warning("Serving events at ws://%s:%d/%s", LOOPBACK, port, audience.key)
        yield audience.send
