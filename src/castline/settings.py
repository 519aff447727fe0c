"""Everything about an analysis that a user can choose."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from castline.errors import InputError

ModelSet = Literal["auto", "preferred", "light"]
Casts = str | Path | Sequence[str | Path] | None
"""One cast folder, several, or none."""
Device = Literal["cpu", "cuda"]
Method = Literal["default", "hu2015"]
CUES = (
    "voice",
    "face",
    "look",
    "place",
    "screen",
    "lips",
    "heads",
    "flow",
    "channel",
    "direction",
    "subtitles",
    "overlays",
    "mentions",
)


@dataclass(frozen=True)
class Settings:
    """The options of an analysis. Pass each as a keyword to `analyze` or `live`."""

    speakers: int | None = None
    """How many people speak. The result has that many, or a note that says why not."""
    models: Any = None
    """The path of a folder whose models are used in place of downloaded ones."""
    model_set: ModelSet = "auto"
    """`auto` takes each preferred model that can be had, and the light one otherwise."""
    sound_track: int | None = None
    """Which sound track to hear, counted from 1. None takes the file's default."""
    cores: int | None = None
    """How many cores one analysis may take. None takes them all."""
    device: Device = "cpu"
    """Where the networks run. `cuda` needs the package onnxruntime-gpu."""
    without: tuple[str, ...] = ()
    """Cues that the decision ignores."""
    method: Method = "default"
    """`hu2015` names each frame with a cast model alone, as Hu et al. (2015) do."""
    min_speakers: int | None = None
    """The fewest people who may speak, where the exact number is not known."""
    max_speakers: int | None = None
    """The most people who may speak."""

    @property
    def speaker_range(self) -> tuple[int, int | None]:
        return self.speakers or self.min_speakers or 0, self.speakers or self.max_speakers

    def __post_init__(self) -> None:
        counts = [n for n in (self.min_speakers, self.speakers, self.max_speakers) if n is not None]
        if counts and min(counts) < 1:
            raise InputError(f"The number of speakers is {min(counts)}. Give 1 or more.")
        if counts != sorted(counts):
            raise InputError(
                "The numbers of speakers contradict each other. Check the least and the most."
            )
        if self.model_set not in get_args(ModelSet):
            raise InputError(f"No model set is called {self.model_set}. Use preferred or light.")
        if self.cores is not None and self.cores < 1:
            raise InputError(f"The number of cores is {self.cores}. Give 1 or more.")
        if self.device not in get_args(Device):
            raise InputError(f"No device is called {self.device}. Use cpu or cuda.")
        if self.method not in get_args(Method):
            raise InputError(f"No method is called {self.method}. Use default or hu2015.")
        if self.models is not None and not Path(self.models).is_dir():
            raise InputError(f"The model folder {self.models} does not exist. Check the path.")
        if unknown := set(self.without) - set(CUES):
            raise InputError(f"No cue is called {min(unknown)}. The cues are {', '.join(CUES)}.")


def cast_folders(cast: Casts) -> list[Path]:
    return [Path(cast)] if isinstance(cast, str | Path) else [Path(each) for each in cast or ()]


def check_one_of(directions: str | Path | None, microphones: str | Path | None) -> None:
    if directions and microphones:
        raise InputError("Both --directions and --microphones were given. Choose one.")
