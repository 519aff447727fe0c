"""Turning plain functions into endpoints that take checked arguments and answer in JSON."""

import json
import traceback
from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from castline.errors import CastlineError, InputError, explain
from castline.media.container import MAX_HOURS
from castline.review.messages import with_page_cures

MAX_BODY_BYTES = 2**21

Seconds = Annotated[float, msgspec.Meta(ge=0, le=MAX_HOURS * 3600)]
Share = Annotated[float, msgspec.Meta(ge=-1, le=2)]
"""A fraction of the picture. A face's box may reach past its edge."""


class BusyError(CastlineError):
    """Something cannot be done now, but can in a while."""


def get(*handlers: Callable[..., object]) -> list[Route]:
    """`/api/NAME` for each function, whose arguments come from the address's query."""
    return [*map(_get, handlers)]


def post(*handlers: Callable[..., object]) -> list[Route]:
    """`/api/NAME` for each function, whose arguments come as a JSON object."""
    return [*map(_post, handlers)]


def _get(handler: Callable[..., object]) -> Route:
    arguments = _arguments_of(handler)

    async def endpoint(request: Request) -> Response:
        given = msgspec.convert(dict(request.query_params), arguments, strict=False)
        return await run_in_threadpool(_call, handler, given)

    return Route(f"/api/{handler.__name__}", endpoint)


def _post(handler: Callable[..., object]) -> Route:
    arguments = _arguments_of(handler)

    async def endpoint(request: Request) -> Response:
        if int(request.headers.get("content-length", MAX_BODY_BYTES)) >= MAX_BODY_BYTES:
            raise InputError("That is too much at once. Do it in parts.")
        given = msgspec.json.decode(await request.body(), type=arguments)
        return await run_in_threadpool(_call, handler, given)

    return Route(f"/api/{handler.__name__}", endpoint, methods=["POST"])


def as_json(value: object, status: int = 200) -> Response:
    # Unlike msgspec, json can write the name of a file that is not valid text.
    text = json.dumps(value, default=_plain, separators=(",", ":"))
    return Response(text, status, media_type="application/json")


def refusal(request: Request, error: Exception) -> Response:
    """Status 400 says that asking again will not help, and 503 that it may."""
    if isinstance(error, msgspec.DecodeError):
        return as_json({"error": f"That cannot be used: {error}."}, 400)
    if not isinstance(error, CastlineError | OSError):
        traceback.print_exception(error)
    passing = isinstance(error, OSError | BusyError)
    return as_json({"error": with_page_cures(explain(error))}, 503 if passing else 400)


def _plain(value: object) -> object:
    """Records may hold NumPy's numbers."""
    return msgspec.to_builtins(value, enc_hook=lambda number: number.item())


def _arguments_of(handler: Callable[..., object]) -> type[msgspec.Struct]:
    fields: list[Any] = [
        (p.name, p.annotation, msgspec.NODEFAULT if p.default is Parameter.empty else p.default)
        for p in signature(handler).parameters.values()
    ]
    return msgspec.defstruct(handler.__name__, fields)


def _call(handler: Callable[..., object], given: msgspec.Struct) -> Response:
    answer = handler(**msgspec.structs.asdict(given))
    return answer if isinstance(answer, Response) else as_json(answer)
