"""`castline batch`"""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.batch.watchdog import STALL_SECONDS
from castline.cli.options import (
    CastModelOption,
    CastOption,
    CoresOption,
    DeviceOption,
    KeepTimesOption,
    LanguageOption,
    ModelSetOption,
    ModelsOption,
    NoCastOption,
    TranscribeOption,
    VocabularyOption,
    WhisperOption,
    chosen_cast,
    output_option,
)
from castline.cli.terminal import progress_bars, show_table
from castline.timecode import clock

if TYPE_CHECKING:
    from castline.batch.job import Report
    from castline.batch.links import Link
    from castline.batch.naming import Carried


def register(app: typer.Typer) -> None:
    app.command()(batch)


def batch(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="A folder with videos anywhere under it.")
    ],
    cast: CastOption = None,
    no_cast: NoCastOption = False,
    transcribe: TranscribeOption = False,
    whisper: WhisperOption = None,
    language: LanguageOption = None,
    vocabulary: VocabularyOption = None,
    keep_times: KeepTimesOption = False,
    cast_model: CastModelOption = None,
    models: ModelsOption = None,
    model_set: ModelSetOption = "auto",
    cores: CoresOption = None,
    device: DeviceOption = "cpu",
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Videos at once.  [default: half the cores]")
    ] = None,
    stall: Annotated[
        float,
        typer.Option(metavar="SECONDS", help="Give up a video that makes no progress for so long."),
    ] = STALL_SECONDS,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use the Ray cluster at HOST:PORT.")
    ] = None,
    output: Annotated[
        Path | None, output_option("DIR", "Where the analyses go.  [default: beside each video]")
    ] = None,
) -> None:
    """Analyse a whole archive, and link its people across videos."""
    from castline.batch.run import analyze_archive

    # Ray prints its own notices on standard output.
    with progress_bars() as progress, redirect_stdout(sys.stderr):
        archive = analyze_archive(
            folder,
            chosen_cast(cast, no_cast),
            output=output,
            transcribe=whisper or transcribe,
            language=language,
            vocabulary=vocabulary or (),
            keep_times=keep_times,
            cast_model=cast_model,
            models=models,
            model_set=model_set,
            cores=cores,
            device=device,
            workers=workers,
            stall=stall,
            ray=ray,
            progress=progress,
            on_report=_show_report,
        )
    states = Counter(report.state for report in archive.reports)
    print(f"{states['analysed']} analysed, {states['skipped']} skipped, {states['failed']} failed.")
    for report in archive.reports:
        if report.state == "failed":
            print(f"Failed: {_about(report, report.problem)}")
    _show_carried(archive.carried)
    _show_links(archive.links)
    if states["failed"]:
        raise typer.Exit(1)


def follow_in_archive(analysis: Path) -> None:
    """After a correction, let the other videos of the analysis's archive follow it."""
    from castline.batch.naming import carry_names

    with progress_bars() as progress:
        carried = carry_names(analysis, progress)
    _show_carried(carried)


def _show_report(report: "Report") -> None:
    for line in (*report.notices, report.state):
        print(_about(report, line), file=sys.stderr)


def _about(report: "Report", line: str) -> str:
    rest = line.removeprefix(f"{report.video} ")
    return f"{_short(report.video)}{': ' if rest == line else ' '}{_printable(rest)}"


def _show_carried(carried: Sequence["Carried"]) -> None:
    if carried:
        print("\nThe same people in other videos:")
        rows = [[_short(one.analysis), one.old, one.new, clock(int(one.moment))] for one in carried]
        show_table(["Analysis", "Was", "Now", "Heard at"], rows)


def _show_links(links: Sequence["Link"]) -> None:
    if not links:
        return
    rows, unnamed = [], False
    for link in links:
        shown = max(link, key=lambda one: (one.standing.by_hand and one.named, one.named))
        talk, at = clock(sum(one.seconds for one in link)), clock(int(shown.moment))
        rows.append([_short(shown.analysis), shown.name, at, str(len(link)), talk])
        unnamed |= not shown.named
    print("\nPeople in more than one video:")
    show_table(["Analysis", "Person", "Heard at", "Videos", "Talk time"], rows)
    if unnamed:
        print("\nOne name names them in all: castline rename ANALYSIS PERSON NAME")


def _short(path: Path) -> str:
    here = Path.cwd()
    return _printable(str(path.relative_to(here) if path.is_relative_to(here) else path))


def _printable(text: str) -> str:
    """An old archive's file names need not be valid text."""
    return os.fsencode(text).decode(errors="replace")
