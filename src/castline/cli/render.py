"""`castline render` and `castline clips`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from castline.cli.export import PresetOption, RuleOption, overrides
from castline.cli.options import AnalysisArgument, FollowOption, PlacementOption
from castline.cli.terminal import progress_bars
from castline.edit.styles import STYLES
from castline.timecode import parse_seconds

PICTURES = (".png", ".jpg", ".jpeg")


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


StyleOption = Annotated[str | None, _option("NAME", f"The captions' look: {', '.join(STYLES)}.")]
HeightOption = Annotated[int | None, _option("PIXELS", "The video's height.")]
FontOption = Annotated[str | None, _option("NAME", "An installed font, or a font file.")]
FontSizeOption = Annotated[float | None, _option("PERCENT", "Of the picture's shorter side.")]
ColourOption = Annotated[
    str | None,
    _option("COLOUR", "Of the words: a name, #rrggbb, or speaker.", "--colour", "--color"),
]
OutlineOption = Annotated[str | None, _option("COLOUR", "Of the letters' outline, or none.")]
BackingOption = Annotated[str | None, _option("COLOUR", "Of a box behind each line, or none.")]
HighlightOption = Annotated[str | None, _option("COLOUR", "Of the word being said, or none.")]
NamesOption = Annotated[
    bool | None, typer.Option(help="Show a name caption when someone first speaks.")
]
BoxesOption = Annotated[bool | None, typer.Option(help="Box and name whoever is speaking.")]


def register(app: typer.Typer) -> None:
    app.command()(render)
    app.command()(clips)


def render(
    context: typer.Context,
    analysis: AnalysisArgument,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="OUT.mp4",
            help="The video to write: .mp4, .mkv or .mov. A .png or .jpg is the frame at --start.",
        ),
    ],
    start: Annotated[str, _option("TIME", "Begin here, as 83.5 or 1:23.5.")] = "0",
    end: Annotated[str | None, _option("TIME", "End here.")] = None,
    follow: FollowOption = None,
    style: StyleOption = None,
    height: HeightOption = None,
    font: FontOption = None,
    font_size: FontSizeOption = None,
    colour: ColourOption = None,
    outline: OutlineOption = None,
    backing: BackingOption = None,
    highlight: HighlightOption = None,
    names: NamesOption = None,
    boxes: BoxesOption = None,
    placement: PlacementOption = None,
    preset: PresetOption = None,
    rule: RuleOption = None,
) -> None:
    """Copy the video with captions and names burnt in, or reframed to follow the speaker.

    The style is labelled unless you choose one, or bold with --follow.
    """
    from castline.analysis import load
    from castline.store.outputs import output

    opened, options = load(analysis), _render_options(context)
    if file.suffix.lower() in PICTURES:
        with output(opened.writable(file), analysis=opened.path) as scratch:
            opened.still(parse_seconds(start), **options).save(scratch, quality=92)
    else:
        first, last = parse_seconds(start), None if end is None else parse_seconds(end)
        with progress_bars() as progress:
            opened.render(file, progress, start=first, end=last, **options)
    print(file)


def clips(
    context: typer.Context,
    analysis: AnalysisArgument,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where the clips go.")],
    person: Annotated[str | None, _option("NAME", "Only this person's talk.")] = None,
    min_seconds: Annotated[float, typer.Option(metavar="N", help="The shortest clip.")] = 5,
    max_seconds: Annotated[float, typer.Option(metavar="N", help="The longest clip.")] = 60,
    follow: FollowOption = None,
    style: StyleOption = None,
    height: HeightOption = None,
    font: FontOption = None,
    font_size: FontSizeOption = None,
    colour: ColourOption = None,
    outline: OutlineOption = None,
    backing: BackingOption = None,
    highlight: HighlightOption = None,
    names: NamesOption = None,
    boxes: BoxesOption = None,
    placement: PlacementOption = None,
    preset: PresetOption = None,
    rule: RuleOption = None,
) -> None:
    """Write each stretch of a person's talk as a video, cut where sentences end.

    The style is clean unless you choose one, or bold with --follow.
    """
    from castline.analysis import load

    with progress_bars() as progress:
        written = load(analysis).clips(
            folder,
            progress,
            person=person,
            min_seconds=min_seconds,
            max_seconds=max_seconds,
            **_render_options(context),
        )
    for path in written:
        print(path)


def _render_options(context: typer.Context) -> dict[str, Any]:
    """Those of a command's options that are fields of `RenderOptions`."""
    from castline.edit.options import RenderOptions

    given = context.params | {"rules": overrides(context.params["rule"])}
    return {name: given[name] for name in vars(RenderOptions())}
