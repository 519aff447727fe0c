"""`castline calibrate`"""

from pathlib import Path
from typing import Annotated

import typer

from castline.cli.options import ModelSetOption, ModelsOption
from castline.cli.terminal import progress_bars, show_table


def register(app: typer.Typer) -> None:
    app.command()(calibrate)


def calibrate(
    samples: Annotated[
        Path,
        typer.Argument(
            metavar="SAMPLES", help="A folder with two or more samples in a folder for each person."
        ),
    ],
    models: ModelsOption = None,
    model_set: ModelSetOption = "auto",
) -> None:
    """Fit the scores of your own face or voice model."""
    from castline.cast import calibrate

    with progress_bars() as progress:
        fitted = calibrate.calibrate(samples, models, model_set, progress)
    rows = [
        [
            one.model,
            str(one.people),
            *(f"{n:.2f}" for n in (one.calibration.same, one.calibration.different)),
            f"{one.equal_error_rate:.1f}%",
        ]
        for one in fitted
    ]
    show_table(["Model", "People", "Cosine, one person", "Cosine, strangers", "Equal error"], rows)
    for one in fitted:
        kept = "keeps the calibration that castline ships"
        print(f"{one.model} {f'is now calibrated, in {one.saved}' if one.saved else kept}.")
