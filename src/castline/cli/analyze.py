"""`castline analyze`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from castline.cli.options import (
    CastModelOption,
    CastOption,
    CoresOption,
    DeviceOption,
    DirectionsOption,
    KeepTimesOption,
    LanguageOption,
    MicrophonesOption,
    ModelSetOption,
    ModelsOption,
    NoCastOption,
    SoundTrackOption,
    TranscribeOption,
    VocabularyOption,
    WhisperOption,
    WithoutOption,
    chosen_cast,
    output_option,
)
from castline.cli.terminal import progress_bars, show_table
from castline.settings import Method
from castline.timecode import clock

if TYPE_CHECKING:
    from castline.analysis import Analysis


def register(app: typer.Typer) -> None:
    app.command()(analyze)


def analyze(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="A video or sound file.")],
    cast: CastOption = None,
    no_cast: NoCastOption = False,
    subtitles: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The words: subtitles, or a transcript with times."),
    ] = None,
    keep_times: KeepTimesOption = False,
    transcribe: TranscribeOption = False,
    whisper: WhisperOption = None,
    language: LanguageOption = None,
    vocabulary: VocabularyOption = None,
    speakers: Annotated[
        int | None, typer.Option(metavar="N", help="How many people speak.")
    ] = None,
    min_speakers: Annotated[
        int | None, typer.Option(metavar="N", help="The fewest people who speak.")
    ] = None,
    max_speakers: Annotated[
        int | None, typer.Option(metavar="N", help="The most people who speak.")
    ] = None,
    sound_track: SoundTrackOption = None,
    without: WithoutOption = None,
    directions: DirectionsOption = None,
    microphones: MicrophonesOption = None,
    cast_model: CastModelOption = None,
    method: Annotated[
        Method, typer.Option(help="hu2015 names each frame with the cast model alone.")
    ] = "default",
    cores: CoresOption = None,
    device: DeviceOption = "cpu",
    models: ModelsOption = None,
    model_set: ModelSetOption = "auto",
    output: Annotated[
        Path | None,
        output_option("ANALYSIS", "The folder to write.  [default: VIDEO.castline]"),
    ] = None,
) -> None:
    """Find who speaks when in a video, and name them from a cast, the screen or the words."""
    from castline import api

    with progress_bars() as progress:
        analysis = api.analyze(
            video,
            chosen_cast(cast, no_cast),
            subtitles=subtitles,
            transcribe=whisper or transcribe,
            language=language,
            vocabulary=vocabulary or (),
            keep_times=keep_times,
            cast_model=cast_model,
            directions=directions,
            microphones=microphones,
            method=method,
            cores=cores,
            device=device,
            output=output,
            progress=progress,
            speakers=speakers,
            min_speakers=min_speakers,
            max_speakers=max_speakers,
            sound_track=sound_track,
            without=tuple(without or ()),
            models=models,
            model_set=model_set,
        )
    show_people(analysis)
    if any(found.person and not found.applied for found in analysis.names):
        print(f"\nThe recording suggests names. See them with: castline names {analysis.path}")
    print(f"\nSaved in {analysis.path}")


def show_people(analysis: "Analysis") -> None:
    talk = analysis.result.talk()
    total = sum(seconds for seconds, _ in talk.values()) or 1
    rows = [
        [person.name, clock(seconds), f"{seconds / total:.0%}", str(turns)]
        for person, (seconds, turns) in sorted(talk.items(), key=lambda item: -item[1][0])
    ]
    show_table(["Person", "Talk time", "Share", "Turns"], rows)
