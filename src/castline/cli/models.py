"""`castline models`"""

from typing import Annotated

import typer

from castline.cli.options import ModelSetOption, ModelsOption
from castline.cli.terminal import progress_bars, show_table
from castline.errors import ModelError


def register(app: typer.Typer) -> None:
    app.command()(models)


def models(
    download: Annotated[bool, typer.Option(help="Fetch what is missing, for offline use.")] = True,
    models: ModelsOption = None,
    model_set: ModelSetOption = "auto",
) -> None:
    """List the models with their licences, and fetch them ahead."""
    from castline.models.catalog import OPTIONAL, ROLES
    from castline.models.choose import held_in, is_here, obtain
    from castline.models.download import cache_folder

    rows, causes, lacking = [], [], []
    with progress_bars() as progress:
        for role, (preferred, light) in ROLES.items():
            sets = (
                {preferred: "preferred", light: "light"} if preferred != light else {light: "both"}
            )
            wanted = [m for m in sets if model_set == "auto" or sets[m] in (model_set, "both")]
            for model in wanted:
                try:
                    if download and not held_in(models, model):
                        obtain(model, progress)
                    state = "ready" if is_here(models, model) else "not fetched"
                except ModelError as error:
                    state = "unreachable"
                    causes.append(str(error))
                rows.append(
                    [role, sets[model], model.name, model.licence, state, str(model.source)]
                )
            if role not in OPTIONAL and not any(is_here(models, model) for model in wanted):
                lacking.append(role)
    show_table(["Role", "Set", "Model", "Licence", "State", "Source"], rows)
    print("", *causes, f"Downloads are kept in {cache_folder()}", sep="\n")
    if download and lacking:
        raise ModelError(
            f"No model could be had for: {', '.join(lacking)}. Check the network and try again."
        )
