"""The timeline that an analysis shows in a notebook."""

from html import escape
from pathlib import Path

from castline.export.colours import palette
from castline.export.tables import turn_texts
from castline.export.wrap import flowed
from castline.result import DOUBTFUL, Result
from castline.timecode import clock

WIDTH, NAMES_WIDTH, TALK_WIDTH, LANE = 860, 150, 60, 24
MAX_NAME_CHARACTERS, MAX_TIP_CHARACTERS, MAX_MARKS = 20, 200, 10
STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 86400)


def timeline_html(result: Result) -> str:
    """A lane for each speaker, as SVG with no script. A doubtful turn is pale."""
    seconds = max([result.source.duration, 1.0, *(turn.end for turn in result.turns)])
    scale, talk = (WIDTH - NAMES_WIDTH - TALK_WIDTH) / seconds, result.talk()
    colours = dict(zip(result.people, palette(result), strict=False))
    lanes = {person: n * LANE for n, person in enumerate(p for p in talk if talk[p][1])}
    bottom, step = len(lanes) * LANE, next(s for s in STEPS if seconds / s <= MAX_MARKS)
    shapes = []
    for time in range(0, int(seconds) + 1, step):
        x = NAMES_WIDTH + time * scale
        shapes.append(f'<path d="M{x:.1f} 0V{bottom}" stroke="currentColor" opacity=".15"/>')
        shapes.append(_label(x, bottom, clock(time), "middle"))
    for person, y in lanes.items():
        name = flowed(person.name)
        if len(name) > MAX_NAME_CHARACTERS:
            name = name[: MAX_NAME_CHARACTERS - 1] + "\u2026"
        shapes += [_label(NAMES_WIDTH - 8, y, name), _label(WIDTH, y, clock(talk[person][0]))]
    for turn, text in zip(result.turns, turn_texts(result), strict=True):
        tip = f"{clock(turn.start)} {turn.person.name} ({turn.confidence:.0%}) {text}"
        shapes.append(
            f'<rect x="{NAMES_WIDTH + turn.start * scale:.1f}" y="{lanes[turn.person] + 4}" '
            f'width="{max(turn.duration * scale, 1):.1f}" height="{LANE - 8}" '
            f'fill="{colours[turn.person]}" stroke="#555" stroke-width=".4" '
            f'opacity="{0.4 if turn.confidence < DOUBTFUL else 1}">'
            f"<title>{escape(flowed(tip[:MAX_TIP_CHARACTERS]))}</title></rect>"
        )
    title = escape(flowed(Path(result.source.path).name))
    return (
        f"<div><b>{title}</b><br>"
        f'<svg role="img" aria-label="Who speaks when in {title}" width="{WIDTH}" '
        f'viewBox="0 0 {WIDTH} {bottom + LANE}" style="max-width:100%" font-size="12" '
        f'font-family="sans-serif" fill="currentColor">{"".join(shapes)}</svg></div>'
    )


def _label(x: float, y: float, text: str, anchor: str = "end") -> str:
    return f'<text x="{x:.1f}" y="{y + 16}" text-anchor="{anchor}">{escape(text)}</text>'
