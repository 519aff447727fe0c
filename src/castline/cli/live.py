"""`castline live`"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from castline.cli.options import (
    CastOption,
    DeviceOption,
    DirectionsOption,
    MicrophonesOption,
    ModelSetOption,
    ModelsOption,
    SoundTrackOption,
    WithoutOption,
)
from castline.cli.terminal import progress_bars


def register(app: typer.Typer) -> None:
    app.command()(live)


def live(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE", help="camera[:NAME], microphone[:NAME], a stream's URL, or a file."
        ),
    ],
    cast: CastOption = None,
    rttm: Annotated[
        Path | None, typer.Option(metavar="TURNS.rttm", help="Record the turns as they were given.")
    ] = None,
    serve: Annotated[
        int | None,
        typer.Option(
            metavar="PORT", min=0, max=65535, help="Also send the events to a local WebSocket."
        ),
    ] = None,
    realtime: Annotated[
        bool, typer.Option("--realtime", help="Play a file at its own speed.")
    ] = False,
    fov: Annotated[
        float, typer.Option(metavar="DEGREES", help="How wide the camera sees, for bearings.")
    ] = 60.0,
    sound_device: Annotated[
        str | None, typer.Option(metavar="NAME", help="The camera's microphone, or none.")
    ] = None,
    microphones: MicrophonesOption = None,
    directions: DirectionsOption = None,
    sound_track: SoundTrackOption = None,
    without: WithoutOption = None,
    device: DeviceOption = "cpu",
    models: ModelsOption = None,
    model_set: ModelSetOption = "auto",
) -> None:
    """Say who is speaking now, as a line of JSON for each change."""
    import asyncio

    from castline.stream import run

    with progress_bars() as progress:
        events = run.live(
            source,
            cast,
            rttm=rttm,
            # A file would be over before any client had connected.
            realtime=realtime or (serve is not None and Path(source).is_file()),
            fov=fov,
            sound_device=sound_device,
            microphones=microphones,
            directions=directions,
            progress=progress,
            sound_track=sound_track,
            without=tuple(without or ()),
            device=device,
            models=models,
            model_set=model_set,
        )

    async def print_and_send(port: int) -> None:
        from castline.stream.serve import serving

        async with serving(port) as send:
            async for event in events:
                send(event)
                print(event.json(), flush=True)

    # Ctrl-C is the usual end of a live run.
    with suppress(KeyboardInterrupt), events:
        if serve is not None:
            asyncio.run(print_and_send(serve))
        else:
            for event in events:
                print(event.json(), flush=True)
