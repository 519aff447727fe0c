"""`castline export` and `castline check`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from castline.cli.options import AnalysisArgument, FollowOption, JsonOption, PlacementOption
from castline.cli.terminal import show_table
from castline.errors import InputError

FORMATS = (
    "Captions: .vtt .srt .ass .ttml .scc .stl. To read: .txt .html. "
    "Data: .json .csv .faces.csv .rttm. Annotation: .eaf .TextGrid. "
    "Editors: .fcpxml .xml .edl .markers.edl .otio."
)

PresetOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Follow a caption guide: netflix, bbc, dcmp or plain."),
]
RuleOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=VALUE",
        help="Change a caption rule, as in line_length=32. `castline presets` lists them.",
    ),
]


def register(app: typer.Typer) -> None:
    for command in (export, check, presets):
        app.command()(command)


def overrides(rules: list[str] | None) -> dict[str, str]:
    """The values of `--rule`, by name."""
    for rule in rules or ():
        if "=" not in rule:
            raise InputError(f"--rule {rule} gives no value. Write it as in --rule line_length=32.")
    return dict(rule.split("=", 1) for rule in rules or ())


def export(
    analysis: AnalysisArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE", help=FORMATS)],
    preset: PresetOption = None,
    rule: RuleOption = None,
    placement: PlacementOption = None,
    follow: FollowOption = None,
) -> None:
    """Write an analysis in the format that FILE's ending names."""
    from castline.analysis import load

    opened, rules = load(analysis), overrides(rule)
    print(opened.export(file, placement=placement, preset=preset, rules=rules, follow=follow))


def check(
    analysis: AnalysisArgument,
    ending: Annotated[
        str,
        typer.Argument(metavar="FORMAT", help="The captions' format, as an ending or a file name."),
    ] = ".ttml",
    preset: PresetOption = None,
    rule: RuleOption = None,
    placement: PlacementOption = None,
    as_json: JsonOption = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with status 1 if any rule is broken.")
    ] = False,
) -> None:
    """List the captions that break a rule, as `export` would write them."""
    from castline.analysis import load
    from castline.timecode import stamp

    found = load(analysis).check_captions(
        preset, rules=overrides(rule), ending=ending, placement=placement
    )
    if as_json:
        document = vars(found) | {"breaks": list(map(vars, found.breaks))}
        print(json.dumps(document, ensure_ascii=False))
    else:
        rows = [
            [stamp(one.start), one.rule, one.message, one.text.replace("\n", " / ")]
            for one in found.breaks
        ]
        if rows:
            show_table(["Time", "Rule", "Problem", "Caption"], rows)
        print(found.summary())
    if strict and found.breaks:
        raise typer.Exit(1)


def presets() -> None:
    """Show every caption rule, and its value in each preset."""
    from castline.export.captions.rules import PRESETS, RULE_HELP, Rules

    def shown(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return f"{value:.3g}" if isinstance(value, float) else str(value)

    columns = {"default": Rules(), **PRESETS}
    rows = (
        [name, *(shown(getattr(rules, name)) for rules in columns.values()), about]
        for name, about in RULE_HELP.items()
    )
    show_table(["Rule", *columns, "Meaning"], rows)
