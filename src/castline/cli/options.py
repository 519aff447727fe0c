"""Arguments and options that several commands share. Each is defined here, once."""

from pathlib import Path
from typing import Annotated, Any

import typer

from castline.errors import InputError
from castline.export import Placement
from castline.settings import CUES, Device, ModelSet

LAYOUTS = "respeaker-usb, respeaker-4mic, circle:COUNT:RADIUS, line:COUNT:SPACING or a file"


def output_option(metavar: str, help: str) -> Any:
    return typer.Option("--output", "-o", metavar=metavar, help=help)


def chosen_cast(cast: list[Path] | None, no_cast: bool) -> list[Path] | None:
    if cast and no_cast:
        raise InputError("Both --cast and --no-cast were given. Choose one.")
    return [] if no_cast else cast or None


AnalysisArgument = Annotated[
    Path, typer.Argument(metavar="ANALYSIS", help="A folder made by `castline analyze`.")
]
NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="A person's name.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")]
PlacementOption = Annotated[
    Placement | None,
    typer.Option(help="Put each caption beside its speaker, or all at the bottom."),
]
FollowOption = Annotated[
    str | None,
    typer.Option(metavar="SHAPE", help="Frame whoever speaks, in 9:16, 1:1, 4:5 or 16:9."),
]

CastOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--cast",
        metavar="DIR",
        help="A folder with a folder of photos, recordings or clips for each person. Repeatable.",
    ),
]
NoCastOption = Annotated[
    bool, typer.Option("--no-cast", help="Drop the cast that an earlier run was given.")
]
CastModelOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A model from `castline train`, as one more cue."),
]
WithoutOption = Annotated[
    list[str] | None,
    typer.Option(metavar="CUE", help=f"Ignore a cue: {', '.join(CUES)}. Repeatable."),
]

TranscribeOption = Annotated[
    bool,
    typer.Option("--transcribe", help="Hear the words with Whisper, where there are no subtitles."),
]
WhisperOption = Annotated[
    str | None,
    typer.Option(
        metavar="MODEL",
        help="Transcribe with this Whisper: tiny, base or a folder.  [default: small]",
    ),
]
VocabularyOption = Annotated[
    list[str] | None,
    typer.Option(metavar="TERMS", help="Spellings for Whisper, with commas or in a .txt file."),
]
KeepTimesOption = Annotated[
    bool, typer.Option("--keep-times", help="Never move the subtitles to fit the speech.")
]
LanguageOption = Annotated[
    str | None,
    typer.Option(
        metavar="CODE", help="The language to transcribe, such as en.  [default: detected]"
    ),
]

SoundTrackOption = Annotated[
    int | None,
    typer.Option(
        metavar="N", help="The sound track to hear, counted from 1.  [default: the file's own]"
    ),
]
DirectionsOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A Kinect, ReSpeaker or ODAS log of sound directions."),
]
MICROPHONES = typer.Option(
    metavar="LAYOUT", help=f"The array whose raw channels were recorded: {LAYOUTS}."
)
MicrophonesOption = Annotated[str | None, MICROPHONES]

ModelsOption = Annotated[
    Path | None, typer.Option("--models", metavar="DIR", help="Take models from this folder.")
]
ModelSetOption = Annotated[
    ModelSet,
    typer.Option(help="auto takes each preferred model that can be had, and else the light one."),
]
CoresOption = Annotated[
    int | None, typer.Option(metavar="N", help="The most cores to take.  [default: all]")
]
DeviceOption = Annotated[Device, typer.Option(help="Where the networks run.")]
