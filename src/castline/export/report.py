"""The summary: one page that needs no other file, and runs no script."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import TextIO

import numpy as np
from PIL import Image

from castline.columns import runs
from castline.export.colours import palette
from castline.export.figures import Figures, Stretch, figures, roles, seen_seconds
from castline.export.stills import Stills, data_url
from castline.export.transcript import paragraphs
from castline.media.container import open_media
from castline.result import Person, Result
from castline.timecode import clock

log = logging.getLogger("castline")

# The people who talk most, and the longest scenes, get a picture; the others are listed.
MAX_CARDS, MAX_MATRIX, MAX_KEY_FRAMES = 24, 10, 40
AXIS_STEPS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 14400)
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def write_report(result: Result, file: TextIO, pictures: bool) -> None:
    """`pictures` says whether the video is at the result's path, unchanged."""
    page = _Page(result, figures(result))
    if result.source.has_picture and pictures and Path(result.source.path).is_file():
        page.take_stills()
    elif result.source.has_picture:
        log.warning("%s has moved or changed, so the page has no pictures.", result.source.path)
    file.write(page.html())


class _Page:
    def __init__(self, result: Result, found: Figures) -> None:
        self.result, self.found, self.talk = result, found, result.talk()
        self.index = {person: n for n, person in enumerate(result.people)}
        self.colours = palette(result)
        self.ranked = sorted(
            result.people, key=lambda p: (-self.talk[p][0], -found.screen_seconds[p])
        )
        self.length = max([result.source.duration, 0.1, *(turn.end for turn in result.turns)])
        self.portraits: dict[Person, Image.Image | None] = {}
        self.key_frames: dict[Stretch, Image.Image | None] = {}

    def take_stills(self) -> None:
        longest = sorted(self.found.scenes, key=lambda scene: scene.start - scene.end)
        with open_media(self.result.source.path) as container:
            stills = Stills(container, self.result)
            for person in self.ranked[:MAX_CARDS]:
                self.portraits[person] = stills.portrait(self.index[person])
            for scene in longest[:MAX_KEY_FRAMES]:
                self.key_frames[scene] = stills.key_frame(scene.start, scene.end)

    def html(self) -> str:
        title, found = escape(Path(self.result.source.path).name), self.found
        counts = {
            "speaker": sum(turns > 0 for _, turns in self.talk.values()),
            "turn": len(self.result.turns),
            "scene": len(found.scenes),
            "conversation": len(found.conversations),
        }
        facts = [clock(self.length), *(_count(n, noun) for noun, n in counts.items() if n)]
        sections = {
            "People": self._people(),
            "Who speaks when": self._timeline(),
            "Scenes": self._scenes(),
            "Conversations": _table(
                [(_span(c), self._names(c.people)) for c in found.conversations]
            ),
            "Who answers whom": self._answers(),
            "Interruptions": self._interruptions(),
            "Transcript": self._transcript(),
        }
        style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
        return (
            '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{title}</title><style>{style}</style>\n"
            f'<h1>{title}</h1><p class="soft">{" &middot; ".join(facts)}</p>\n'
            + "".join(f"<p>{escape(note)}</p>" for note in self.result.notes)
            + "".join(f"<h2>{head}</h2>\n{body}\n" for head, body in sections.items() if body)
            + "</html>\n"
        )

    def _own(self, person: Person) -> str:
        return f'style="--own:{self.colours[self.index[person]]}"'

    def _names(self, people: Iterable[Person]) -> str:
        return " ".join(
            f'<span class="name" {self._own(p)}><bdi>{escape(p.name)}</bdi></span>' for p in people
        )

    def _people(self) -> str:
        def figure(label: str, seconds: float, kind: str = "") -> str:
            return (
                f'<div class="figure"><span>{label}</span><span>{clock(seconds)}</span></div>'
                f'<div class="bar {kind}"><i style="width:{seconds / self.length:.1%}"></i></div>'
            )

        cards, seen, role = [], self.found.screen_seconds, roles(self.result)
        for person in self.ranked[:MAX_CARDS]:
            seconds, turns = self.talk[person]
            initial = person.name[:1] if person.named else person.name.split()[-1]
            portrait = _image(self.portraits.get(person), person.name, "portrait")
            cards.append(
                f'<div class="card person" {self._own(person)}>'
                + (portrait or f'<span class="portrait">{escape(initial)}</span>')
                + f"<div><b><bdi>{escape(person.name)}</bdi></b>"
                + f"<small><bdi>{escape(role.get(person.name, ''))}</bdi></small>"
                + figure(f"Talk, {_count(turns, 'turn')}", seconds)
                + figure("On screen", seen[person], "seen") * self.result.source.has_picture
                + "</div></div>"
            )
        others = [
            (clock(self.talk[p][0]), f"{self._names([p])}<small>{clock(seen[p])} on screen</small>")
            for p in self.ranked[MAX_CARDS:]
        ]
        if not cards:
            return '<p class="soft">Nobody was heard or recognised.</p>'
        return f'<div class="grid">{"".join(cards)}</div>' + _table(others)

    def _timeline(self) -> str:
        if not self.ranked:
            return ""
        second, person = seen_seconds(self.result)
        spoken: dict[Person, list[tuple[float, float]]] = {p: [] for p in self.ranked}
        for turn in self.result.turns:
            spoken[turn.person].append((turn.start, turn.end))
        edges = "".join(f"M{scene.start:.1f} 0v1" for scene in self.found.scenes[1:])
        edges *= len(self.found.scenes) <= MAX_KEY_FRAMES
        lanes = []
        for someone in self.ranked[:MAX_CARDS]:
            seen = np.bincount(second[person == self.index[someone]], minlength=1) > 0
            lanes.append(
                f"<bdi>{escape(someone.name)}</bdi>"
                f'<svg {self._own(someone)} viewBox="0 0 {self.length:.1f} 1" '
                f'preserveAspectRatio="none" role="img" aria-label="{escape(someone.name)}">'
                f'<path class="edge" d="{edges}"/>'
                f'<path class="seen" d="{_bars(runs(seen).tolist())}"/>'
                f'<path class="speaks" d="{_bars(spoken[someone])}"/></svg>'
            )
        step = next((step for step in AXIS_STEPS if self.length / step <= 10), AXIS_STEPS[-1])
        axis = "".join(
            f'<span style="left:{time / self.length:.2%}">{clock(time)}</span>'
            for time in range(0, int(self.length * 0.88) + 1, step)
        )
        key = '<p class="soft">Solid: speaking. Pale: on screen.</p>' * bool(len(second))
        lanes.append(f'<i></i><div class="axis">{axis}</div>')
        return f'{key}<div class="card lanes">{"".join(lanes)}</div>'

    def _scenes(self) -> str:
        cards, others = [], []
        for number, scene in enumerate(self.found.scenes, 1):
            names = self._names(scene.people)
            if image := _image(self.key_frames.get(scene), f"Scene {number}"):
                caption = f"<b>{number}</b> <small>{_span(scene)}</small><br>{names}"
                cards.append(f'<div class="card scene">{image}<div>{caption}</div></div>')
            else:
                others.append((f"{number}. {_span(scene)}", names))
        if not cards:
            return _table(others)
        return f'<div class="grid scenes">{"".join(cards)}</div>' + _table(others)

    def _answers(self) -> str:
        if not self.found.answers:
            return ""
        return self._matrix(self.found.answers, "answers")

    def _interruptions(self) -> str:
        found = self.found.interruptions
        if not found:
            return '<p class="soft">None.</p>' * bool(self.found.conversations)
        rows = [
            (clock(cut.time), f"{self._names([cut.by])} interrupts {self._names([cut.of])}")
            for cut in found
        ]
        counts = Counter((cut.by, cut.of) for cut in found)
        return self._matrix(counts, "interrupts") + _table(rows)

    def _matrix(self, counts: Counter[tuple[Person, Person]], verb: str) -> str:
        involved = {person for pair in counts for person in pair}
        people = [person for person in self.ranked if person in involved][:MAX_MATRIX]
        most = max(counts.values())
        head = "".join(f'<th scope="col">{self._names([person])}</th>' for person in people)
        rows = [
            f"<tr><th>{self._names([by])}</th>"
            + "".join(
                f'<td style="--share:{counts[by, to] / most:.2f}">{counts[by, to] or ""}</td>'
                for to in people
            )
            + "</tr>"
            for by in people
        ]
        return (
            f'<p class="soft">How often the person in a row {verb} the person in a column.</p>'
            f'<div class="card"><table class="matrix" style="--columns:{len(people)}">'
            f"<tr><th></th>{head}</tr>{''.join(rows)}</table></div>"
        )

    def _transcript(self) -> str:
        rows = [
            (
                clock(int(said.start)),
                f"<b>{self._names([said.person] if said.person else [])}</b>"
                f"<bdi>{escape(said.text)}</bdi>",
            )
            for said in paragraphs(self.result)
        ]
        return _table(rows, scrolls=False)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _span(stretch: Stretch) -> str:
    return f"{clock(stretch.start)}&ndash;{clock(stretch.end)}"


def _bars(spans: Iterable[Sequence[float]]) -> str:
    return "".join(f"M{start:.2f} 0H{end:.2f}v1H{start:.2f}z" for start, end in spans)


def _image(image: Image.Image | None, description: str, kind: str = "") -> str:
    if image is None:
        return ""
    return f'<img class="{kind}" alt="{escape(description)}" src="{data_url(image)}">'


def _table(rows: Sequence[tuple[str, str]], scrolls: bool = True) -> str:
    """A long list scrolls in a box on screen, and is printed whole."""
    cells = "".join(f"<tr><td>{first}</td><td>{second}</td></tr>\n" for first, second in rows)
    box = 'class="card long" tabindex="0"' if scrolls else 'class="card"'
    return f'<div {box}><table class="list">{cells}</table></div>' if rows else ""
