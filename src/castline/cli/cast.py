"""`castline cast`"""

from pathlib import Path
from typing import Annotated

import typer

from castline.cli.options import AnalysisArgument, ModelSetOption, ModelsOption, NameArgument
from castline.cli.terminal import progress_bars, show_table
from castline.errors import InputError

CastArgument = Annotated[Path, typer.Argument(metavar="CAST", help="A cast folder.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        help="Keep the photos and recordings that people are named from.",
        no_args_is_help=True,
    )
    group.command("list")(list_people)
    for command in (add, save, check, forget):
        group.command()(command)
    app.add_typer(group, name="cast")


def list_people(cast: CastArgument) -> None:
    """List the people, and count their samples."""
    from castline.cast.folder import cast_files
    from castline.media.photos import PHOTO_ENDINGS

    rows = []
    for name, paths in cast_files([cast]).items():
        photos = sum(path.suffix.lower() in PHOTO_ENDINGS for path in paths)
        rows.append([name, str(photos), str(len(paths) - photos)])
    show_table(["Person", "Photos", "Recordings and clips"], rows)


def add(
    cast: CastArgument,
    name: NameArgument,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="Photos, recordings or clips.")
    ],
    models: ModelsOption = None,
    model_set: ModelSetOption = "auto",
) -> None:
    """Copy samples of a person into the cast, if every one can be used."""
    from castline.cast.enrolment import SampleReader
    from castline.cast.folder import add_samples, folder_for
    from castline.models.choose import choose_models
    from castline.settings import Settings

    folder = folder_for(cast, name)
    if missing := [file for file in files if not file.is_file()]:
        raise InputError(f"There is no file {missing[0]}. Check the path.")
    with progress_bars() as progress:
        reader = SampleReader(choose_models(Settings(models=models, model_set=model_set), progress))
    for file in files:
        reader.profile(folder.name, file)
    print("\n".join(map(str, add_samples(cast, name, files))) or f"{folder} already holds these.")


def save(
    cast: CastArgument,
    analysis: AnalysisArgument,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME", help="Whom to save.  [default: everyone named]"),
    ] = None,
) -> None:
    """Cut samples of named people from an analysed video into the cast."""
    from castline.analysis import load

    opened = load(analysis)
    chosen = names or [person.name for person in opened.people if person.named]
    if not chosen:
        raise InputError(f"Nobody in {analysis} has a name. Use `castline review` or `rename`.")
    for name in chosen:
        print(*opened.save_to_cast(name, cast), sep="\n")


def check(
    cast: CastArgument, models: ModelsOption = None, model_set: ModelSetOption = "auto"
) -> None:
    """Find unusable files, and two names with one face or one voice."""
    from castline.cast.check import check_cast
    from castline.cast.folder import cast_files
    from castline.models.choose import choose_models
    from castline.settings import Settings

    files, settings = cast_files([cast]), Settings(models=models, model_set=model_set)
    with progress_bars() as progress:
        problems = check_cast(files, choose_models(settings, progress), progress)
    print("\n".join(problems) or "Every sample can be used, and no two people are alike.")
    if problems:
        raise typer.Exit(1)


def forget(
    cast: CastArgument,
    name: NameArgument,
    analyses: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", help="Forget them in every analysis under here too. Repeatable."
        ),
    ] = None,
) -> None:
    """Delete a person's samples and, in analyses, their name and embeddings. There is no undo."""
    from castline.cast.forget import forget_person

    places = forget_person(name, cast, analyses or [])
    print("\n".join(f"Forgotten in {place}" for place in places))
    if not analyses:
        print(
            "Analyses still hold their name and embeddings. Add --analyses FOLDER to remove those."
        )
