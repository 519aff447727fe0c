"""The rules that captions follow, and the presets that published guides give them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta

from castline.errors import InputError
from castline.export import Placement

Overrides = Mapping[str, object]
"""New values for some of the rules, by name. A value may be text, as on the command line."""


def _about(text: str, least: float | None = None, most: float | None = None) -> Meta:
    return Meta(description=text, ge=least, le=most)


@dataclass(frozen=True)
class Rules:
    """How captions are cut, timed, named and placed. The defaults are those of no preset."""

    preset: str = ""
    line_length: Annotated[int, _about("The most characters in a line.", 8, 100)] = 42
    wide_character: Annotated[
        float, _about("How many characters a Chinese, Japanese or Korean one counts as.", 1, 4)
    ] = 2.0
    lines: Annotated[int, _about("The most lines in a caption.", 1, 3)] = 2
    characters_per_second: Annotated[
        float, _about("The fastest reading speed, spaces included; 0 for no limit.", 0, 100)
    ] = 20.0
    words_per_minute: Annotated[
        float, _about("The fastest reading speed in words; 0 for no limit.", 0, 1000)
    ] = 0.0
    min_duration: Annotated[float, _about("The fewest seconds on screen.", 0.1, 10)] = 5 / 6
    max_duration: Annotated[
        float, _about("The most seconds on screen; 0 for no limit.", 0, 600)
    ] = 0.0
    gap_frames: Annotated[int, _about("The fewest frames between two captions.", 0, 60)] = 0
    min_pause: Annotated[
        float, _about("A gap of fewer seconds than this is closed to the least gap.", 0, 5)
    ] = 0.15
    shot_margin: Annotated[
        float, _about("A caption changes on a cut, or at least this many seconds from it.", 0, 2)
    ] = 0.25
    sync: Annotated[
        float,
        _about("Seconds that a caption may start from its speech, or stay on to be read.", 0, 10),
    ] = 1.0
    frame_rate: Annotated[
        float, _about("The frames a second that times fall on; 0 for the video's.", 0, 240)
    ] = 0.0
    recut: Annotated[
        bool, _about("Whether to cut the words afresh, rather than keep the captions that fit.")
    ] = False
    overlap: Annotated[bool, _about("Whether two captions may be on screen at once.")] = True
    dialogue: Annotated[
        bool, _about("Whether two speakers may share a caption, with a line each.")
    ] = False
    dash: Annotated[str, _about("What opens each speaker's line in a shared caption.")] = "- "
    names: Annotated[
        Literal["needed", "changes", "always", "never"], _about("When a speaker is named.")
    ] = "changes"
    label: Annotated[
        str, _about("How a name is written: {name} as it is, or {NAME} in capitals.")
    ] = "{name}:"
    label_line: Annotated[bool, _about("Whether a name takes a line of its own.")] = False
    unnamed: Annotated[
        Literal["number", "dash", "nothing"], _about("What stands for a speaker with no name.")
    ] = "number"
    colours: Annotated[
        Literal["people", "broadcast", "none"],
        _about("Each person's own colour; white, yellow, cyan and green; or all white."),
    ] = "people"
    placement: Annotated[Placement, _about("Where captions stand.")] = "speaker"
    margin_x: Annotated[
        float, _about("The share of the picture kept clear at each side.", 0, 0.4)
    ] = 0.05
    margin_y: Annotated[
        float, _about("The share of the picture kept clear at the top and bottom.", 0, 0.4)
    ] = 0.06
    font_size: Annotated[
        float, _about("The font's size, as a share of the picture's shorter side.", 0.01, 0.2)
    ] = 0.05
    language: Annotated[
        str,
        Meta(
            description="The words' language, such as en or pt-BR; empty to guess it.",
            pattern=r"^([A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*)?\Z",
        ),
    ] = ""


_PLAIN = Rules(
    preset="plain",
    min_duration=1.0,
    max_duration=7.0,
    gap_frames=2,
    min_pause=0.5,
    shot_margin=0.5,
    recut=True,
    overlap=False,
    dialogue=True,
    names="needed",
    unnamed="dash",
    colours="none",
    placement="bottom",
)
# docs/captions.md says which of these values each guide states, and which are castline's.
PRESETS = {
    "netflix": replace(
        _PLAIN,
        preset="netflix",
        wide_character=2.6,
        min_duration=5 / 6,
        sync=0.5,
        dash="-",
        label="[{name}]",
        unnamed="nothing",
        margin_x=0.1,
        margin_y=0.1,
    ),
    "bbc": replace(
        _PLAIN,
        preset="bbc",
        line_length=37,
        characters_per_second=0.0,
        words_per_minute=180.0,
        gap_frames=0,
        min_pause=1.0,
        sync=1.5,
        label="{NAME}:",
        label_line=True,
        unnamed="nothing",
        colours="broadcast",
        margin_x=0.125,
        margin_y=0.05,
        font_size=1 / 15,
    ),
    "dcmp": replace(
        _PLAIN,
        preset="dcmp",
        line_length=32,
        characters_per_second=0.0,
        words_per_minute=160.0,
        min_duration=4 / 3,
        max_duration=6.0,
        label="({name})",
        label_line=True,
        placement="speaker",
        margin_x=0.1,
        margin_y=0.1,
    ),
    "plain": _PLAIN,
}

_TYPES = {field.name: field.type for field in fields(Rules) if field.name != "preset"}
RULE_HELP: dict[str, str] = {name: get_args(kind)[1].description for name, kind in _TYPES.items()}
"""A sentence about each rule that can be overridden."""
MAX_DASH = 3
_YES_NO = {"yes": True, "on": True, "no": False, "off": False}


def choose_rules(
    preset: str | None = None,
    overrides: Overrides | None = None,
    placement: Placement | None = None,
) -> Rules:
    """A preset's rules, or the default ones, with some values changed.

    Args:
        preset: One of `PRESETS`, or None for the default captions.
        overrides: New values, by the name of the rule.
        placement: The same as overriding `placement`.
    """
    if preset and preset.lower() not in PRESETS:
        raise InputError(f"No preset is called {preset}. Use {', '.join(PRESETS)}.")
    given = {**(overrides or {}), **({"placement": placement} if placement else {})}
    named = {name.strip().lower().replace("-", "_"): value for name, value in given.items()}
    values = {name: _checked(name, value) for name, value in named.items()}
    rules = replace(PRESETS[preset.lower()] if preset else Rules(), **values)  # type: ignore[arg-type]
    if 0 < rules.max_duration <= rules.min_duration:
        raise InputError("max_duration must be longer than min_duration. Change one of them.")
    if 0 < rules.frame_rate < 1:
        raise InputError(f"frame_rate cannot be {rules.frame_rate:g}. Give 1 or more.")
    if len(rules.dash) > MAX_DASH or not rules.dash.isprintable():
        raise InputError(f"dash cannot be {rules.dash!r}. Give {MAX_DASH} characters at most.")
    if "{name}" not in rules.label.lower():
        raise InputError(f"The label {rules.label!r} holds no name. Put {{name}} in it.")
    return rules


def _checked(name: str, value: object) -> object:
    if name not in _TYPES:
        close = get_close_matches(name, _TYPES, 1)
        cure = f"Did you mean {close[0]}?" if close else f"The rules are {', '.join(_TYPES)}."
        raise InputError(f"No caption rule is called {name}. {cure}")
    kind, meta = get_args(_TYPES[name])
    if isinstance(value, str) and kind is not str:
        value = value.strip().lower()
        value = _YES_NO.get(value, value) if kind is bool else value
    try:
        return msgspec.convert(value, _TYPES[name], strict=False)
    except msgspec.ValidationError as error:
        if kind in (int, float):
            number = "a whole number" if kind is int else "a number, with a point for decimals,"
            wanted = f"{number} from {meta.ge:g} to {meta.le:g}"
        else:
            wanted = "yes or no" if kind is bool else " or ".join(get_args(kind))
        cure = f"Give {wanted}." if wanted else meta.description
        raise InputError(f"{name} cannot be {value!r}. {cure}") from error
