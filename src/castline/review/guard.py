"""Letting in only the review page itself, and only for the user who started it."""

import os
from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from castline.peers import user_at

HOSTS = ["127.0.0.1", "localhost"]
# No form, and no script without the server's leave, can send these to another origin.
BODY_TYPES = ("application/json", "application/octet-stream")
HEADERS = {
    "content-security-policy": (
        "default-src 'self'; media-src 'self' blob:; img-src 'self' blob:; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    # Faces and voices do not belong in a browser's cache, and the next server here is another's.
    "cache-control": "no-store",
}


class OwnUserOnly:
    """The system says who asks, where it can. Elsewhere the address has to begin with the key.

    A cookie would not do: a browser sends it to every port of this machine.
    """

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        first = scope["path"].removeprefix("/").partition("/")[0]
        has_key = compare_digest(first.encode(), self._key.encode())
        user = scope["client"] and user_at(scope["client"], scope["server"])
        if has_key if user is None else user in (0, os.getuid()):
            # A tab from before a restart has an earlier key.
            root = f"/{first}" if len(first) == len(self._key) else ""
            await self._app({**scope, "root_path": root}, receive, send)
        else:
            refusal = "Open the whole address that `castline review` printed, as the same user."
            await PlainTextResponse(refusal, 403)(scope, receive, send)


class OwnPageOnly:
    """Refuses what another site, or another port of this machine, makes a browser send."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = PlainTextResponse("Only the review page may ask this.", 403)
        allowed = scope["type"] == "lifespan" or (
            scope["type"] == "http" and _is_own(scope["method"], Headers(scope=scope))
        )
        await (self._app if allowed else refusal)(scope, receive, guarded)


def _is_own(method: str, headers: Headers) -> bool:
    own = f"http://{headers.get('host')}"
    return (
        (method in ("GET", "HEAD") or headers.get("content-type") in BODY_TYPES)
        and headers.get("origin", own) == own
        and headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    )
