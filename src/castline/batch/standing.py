"""Where each person's name came from, worked out from an analysis's log of corrections.

A name that a link brings is an ordinary rename, whose summary ends with the video it came from.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from castline.corrections.entries import Correction, Entry
from castline.result import NUMBERED


@dataclass(frozen=True)
class Standing:
    """How a person got their name, which decides whether a link may change it."""

    by_hand: bool = False
    """The user gave this name, or took one away. No link changes it."""
    origin: str = ""
    """The video from which a link brought the name."""
    apart: bool = False
    """The user rejected a name that a link brought, so this person is linked to nobody."""


Standings = dict[str, Standing]


def following(rename: Correction, origin: str) -> Correction:
    """The rename, marked as one that a link brought from the video `origin`."""
    return replace(rename, summary=_summary(*rename.renames[0]) + origin)


def standings(entries: Iterable[Entry]) -> Standings:
    """The standing of everyone who appears in the log, under their present name."""
    done: list[tuple[Correction, Standings]] = [(Correction(""), {})]
    undone: list[tuple[Correction, Standings]] = []
    for entry in entries:
        if isinstance(entry, Correction):
            done, undone = [*done, (entry, _after(done[-1][1], entry))], []
        elif entry == "redo":
            done, undone = done + undone[-1:], undone[:-1]
        elif len(done) > 1:
            undone.append(done.pop())
            if _origin(step := undone[-1][0]):
                refused = {step.renames[0][0]: Standing(apart=True)}
                done = [(earlier, then | refused) for earlier, then in done]
    return done[-1][1]


def _after(before: Standings, step: Correction) -> Standings:
    now = {anchor.name: Standing() for anchor in step.anchors} | before
    for part in step.claims + step.faces:
        now.setdefault(part.name, Standing(by_hand=not NUMBERED.fullmatch(part.name)))
    for old, new in step.renames:
        was = now.pop(old, Standing())
        apart = was.apart or bool(was.origin)
        if origin := _origin(step):
            now[new] = Standing(origin="" if NUMBERED.fullmatch(new) else origin)
        elif new in step.holds:  # A merge.
            now[new] = replace(kept := now.get(new, Standing()), apart=kept.apart or apart)
        else:  # Only the user's own renames have `holds`. Those from a new cast do not.
            now[new] = Standing(by_hand=bool(step.holds), apart=apart)
    return now


def _summary(old: str, new: str) -> str:
    return f"Renamed {old} to {new}, following "


def _origin(step: Correction) -> str:
    start = _summary(*step.renames[0]) if step.renames else None
    return step.summary.removeprefix(start) if start and step.summary.startswith(start) else ""
