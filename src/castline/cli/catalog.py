"""`castline catalog`"""

from pathlib import Path
from typing import Annotated

import typer

from castline.cli.options import output_option
from castline.cli.terminal import progress_bars


def register(app: typer.Typer) -> None:
    app.command()(catalog)


def catalog(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="A folder with analyses anywhere under it.")
    ],
    output: Annotated[
        Path, output_option("FILE", "A searchable .html page, or a .csv table.")
    ] = Path("catalog.html"),
) -> None:
    """Write who appears and who speaks in each video of an archive, and when."""
    from castline.search.catalog.write import write_catalog

    with progress_bars() as progress:
        written = write_catalog(folder, output, progress)
    print(written)
