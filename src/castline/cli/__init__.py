"""The `castline` command. Each module imports the heavy parts only when its command runs."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from castline.cli.terminal import show_error, show_notices
from castline.errors import CastlineError, explain

MODULES = (
    *(
        "demo",
        "analyze",
        "export",
        "render",
        "multicam",
        "review",
        "correct",
        "names",
        "cast",
        "search",
        "catalog",
    ),
    *("live", "group", "train", "batch", "evaluate", "models", "calibrate"),
)
GC_THRESHOLD = 20_000

app = typer.Typer(
    help="Who is speaking in a video, where their face is, and what their name is.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in MODULES:
    import_module(f"castline.cli.{module}").register(app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"castline {version('castline')}")
        raise typer.Exit


@app.callback()
def _begin(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    show_notices()


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe's own encoding may lack a name's letters, and a path need not be valid text.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Loading libraries makes many objects and no garbage. Searching them for some, then and again
    # at exit, took a tenth of a short job.
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)
    try:
        app()
    except CastlineError as error:
        show_error(str(error))
        sys.exit(1)
    except OSError as error:
        show_error(explain(error))
        sys.exit(1)
