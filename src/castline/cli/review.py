"""`castline review`"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from castline.cli.options import CoresOption, ModelSetOption, ModelsOption, WhisperOption

if TYPE_CHECKING:
    from castline.review.library import Library


def register(app: typer.Typer) -> None:
    app.command()(review)


def review(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="[VIDEO|ANALYSIS|FOLDER]",
            help="What to open.  [default: the current folder]",
            show_default=False,
        ),
    ] = Path(),
    port: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=65535,
            help="0 takes any free port.  [default: the same one for a folder each time]",
        ),
    ] = None,
    open_browser: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the page in the default browser.")
    ] = True,
    cast: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help='The cast that names new videos, and that "Save to cast" writes to.  '
            "[default: cast, in the folder]",
        ),
    ] = None,
    whisper: WhisperOption = None,
    models: ModelsOption = None,
    model_set: ModelSetOption = "auto",
    cores: CoresOption = None,
) -> None:
    """Add videos, name people, correct and export, in a browser."""
    library = open_library(source, cast, whisper, models=models, model_set=model_set, cores=cores)
    show(library, library.only, port, open_browser)


def open_library(
    source: Path, cast: Path | None, whisper: str | None = None, **settings: Any
) -> "Library":
    from dataclasses import replace

    from castline.review.library import Library
    from castline.settings import Settings

    return replace(Library.of(source, cast), settings=Settings(**settings), whisper=whisper)


def has_browser() -> bool:
    """With no desktop, Python would start a text browser, which takes over the terminal."""
    import webbrowser

    signs = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME")
    if sys.platform not in ("darwin", "win32") and not any(map(os.environ.get, signs)):
        return False
    try:
        webbrowser.get()
    except webbrowser.Error:
        return False
    return True


def show(library: "Library", analysis: Path | None, port: int | None, open_browser: bool) -> None:
    """Serve a library until Ctrl+C. The page opens on `analysis`, if that is finished."""
    import threading
    import webbrowser
    from contextlib import suppress

    from castline.media.container import probe
    from castline.review.server import serve

    def announce(address: str) -> None:
        print(address, flush=True)
        print("Every correction is saved as you make it. Press Ctrl+C to stop.", file=sys.stderr)
        if open_browser and has_browser():
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    first = None
    if analysis:
        # A damaged analysis, or a file that is no video, is refused here in one line.
        entry = library.entry_at(analysis)
        if entry.saved_at or not entry.video.is_file():
            library.open(entry)
            first = entry.id
        else:
            probe(entry.video)
    with suppress(KeyboardInterrupt):
        serve(library, port, announce, first)
