"""A tier a person, for ELAN and Praat."""

import mimetypes
import os
from bisect import bisect_left, bisect_right
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TextIO
from urllib.parse import quote
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from castline.export.wrap import flowed
from castline.result import Result

WORDLESS = "(speech)"
"""The label of a turn without words: an empty one would mean silence."""
OTHER_TIER = "Other words"


@dataclass
class Interval:
    start: int
    """Milliseconds."""
    end: int
    texts: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return flowed("\n".join(self.texts)) or WORDLESS


def tiers(result: Result) -> dict[str, list[Interval]]:
    """Each speaker's turns, with each caption's words in the turn that it shares most time with."""
    own: dict[str, list[Interval]] = {}
    for turn in result.turns:
        _add(own.setdefault(turn.person.name, []), turn.start, turn.end)
    others: list[Interval] = []
    for caption in result.captions:
        tier = own.get(caption.person.name, []) if caption.person else []
        start, end = caption.start * 1000, caption.end * 1000
        first = bisect_right(tier, start, key=lambda interval: interval.end)
        if met := tier[first : bisect_left(tier, end, key=lambda interval: interval.start)]:
            max(met, key=lambda i: min(i.end, end) - max(i.start, start)).texts.append(caption.text)
        else:
            name = f"{caption.person.name}: " if caption.person else ""
            _add(others, caption.start, caption.end).texts.append(name + caption.text)
    if others or not own:
        own[OTHER_TIER + "_" * (OTHER_TIER in own)] = others
    return own


def _add(tier: list[Interval], start: float, end: float) -> Interval:
    """Neither format lets a tier's intervals overlap or be empty."""
    first = round(start * 1000)
    last = max(round(end * 1000), first + 1)
    if tier and first < tier[-1].end:
        tier[-1].end = max(tier[-1].end, last)
    else:
        tier.append(Interval(first, last))
    return tier[-1]


def write_textgrid(result: Result, file: TextIO) -> None:
    def quoted(text: str) -> str:
        return '"{}"'.format(text.replace('"', '""'))

    named = tiers(result)
    length = max(round(result.source.duration * 1000), 1, *(t[-1].end for t in named.values() if t))
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += ["xmin = 0 ", f"xmax = {length / 1000} ", "tiers? <exists> "]
    lines += [f"size = {len(named)} ", "item []: "]
    for number, (name, tier) in enumerate(named.items(), 1):
        rows, done = [], 0
        for interval in tier:
            rows += [(done, interval.start, ""), (interval.start, interval.end, interval.label)]
            done = interval.end
        rows = [row for row in (*rows, (done, length, "")) if row[0] < row[1]]
        lines += [f"    item [{number}]:", '        class = "IntervalTier" ']
        lines += [f"        name = {quoted(flowed(name))} ", "        xmin = 0 "]
        lines += [f"        xmax = {length / 1000} ", f"        intervals: size = {len(rows)} "]
        for n, (start, end, label) in enumerate(rows, 1):
            lines += [f"        intervals [{n}]:", f"            xmin = {start / 1000} "]
            lines += [f"            xmax = {end / 1000} ", f"            text = {quoted(label)} "]
    file.write("\n".join(lines) + "\n")


def write_eaf(result: Result, file: TextIO, folder: Path) -> None:
    """`folder` is where the file will be kept, from which it links to the video."""
    root = Element(
        "ANNOTATION_DOCUMENT",
        {
            "AUTHOR": "",
            "DATE": datetime.now(UTC).isoformat(timespec="seconds"),
            "FORMAT": "3.0",
            "VERSION": "3.0",
            "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
            "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
        },
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    video = Path(result.source.path).resolve()
    kind = mimetypes.guess_type(video)[0] or "video/*"
    media = SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=video.as_uri(), MIME_TYPE=kind)
    with suppress(ValueError):  # Windows has no path from one drive to another.
        relative = Path(os.path.relpath(video, folder.resolve())).as_posix()
        media.set("RELATIVE_MEDIA_URL", f"./{quote(os.fsencode(relative))}")

    named, order = tiers(result), SubElement(root, "TIME_ORDER")
    intervals = [interval for tier in named.values() for interval in tier]
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(intervals))
    # Each edge has a slot of its own, so that moving one annotation moves no other.
    edges = [time for interval in intervals for time in (interval.start, interval.end)]
    slots = {}
    for n, edge in enumerate(sorted(range(len(edges)), key=edges.__getitem__), 1):
        slots[edge] = f"ts{n}"
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slots[edge], TIME_VALUE=str(edges[edge]))
    count, people = 0, {person.name for person in result.people}
    for name, tier in named.items():
        shown = flowed(name)
        element = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="speech", TIER_ID=shown)
        if name in people:
            element.set("PARTICIPANT", shown)
        for interval in tier:
            annotation = SubElement(
                SubElement(element, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                ANNOTATION_ID=f"a{count + 1}",
                TIME_SLOT_REF1=slots[2 * count],
                TIME_SLOT_REF2=slots[2 * count + 1],
            )
            SubElement(annotation, "ANNOTATION_VALUE").text = interval.label
            count += 1
    SubElement(
        root,
        "LINGUISTIC_TYPE",
        GRAPHIC_REFERENCES="false",
        LINGUISTIC_TYPE_ID="speech",
        TIME_ALIGNABLE="true",
    )
    indent(root)
    ElementTree(root).write(file, "unicode", xml_declaration=True)
