"""Captions as TTML, in the text profile of IMSC 1, which streaming services take."""

from typing import TextIO
from xml.etree.ElementTree import Element, ElementTree, SubElement

from castline.export.captions.layout import Shown
from castline.export.captions.phrases import declared_language
from castline.export.captions.stage import LINE_HEIGHT, canvas_size
from castline.export.captions.track import Track
from castline.export.wrap import flowed
from castline.timecode import stamp

PROFILE = "http://www.w3.org/ns/ttml/profile/imsc1/text"
NAMESPACES = {
    "xmlns": "http://www.w3.org/ns/ttml",
    "xmlns:ttp": "http://www.w3.org/ns/ttml#parameter",
    "xmlns:tts": "http://www.w3.org/ns/ttml#styling",
    "xmlns:ttm": "http://www.w3.org/ns/ttml#metadata",
    "xmlns:ebutts": "urn:ebu:tt:style",
}
# A font's size is given against a cell of this grid.
COLUMNS, ROWS = 32, 15
BACKGROUND = "#000000c0"

_Attributes = dict[str, str]


def write_ttml(track: Track, file: TextIO) -> None:
    rules, (width, height) = track.rules, canvas_size(track.result.source)
    language = declared_language(rules.language, (c.text for c in track.result.captions))
    parameters = {"profile": PROFILE, "timeBase": "media", "cellResolution": f"{COLUMNS} {ROWS}"}
    root = Element("tt", {**NAMESPACES, "xml:lang": language, **_prefixed("ttp", parameters)})
    head = SubElement(root, "head")
    agents = SubElement(head, "metadata")
    styles, regions = _Defined(head, "styling", "style"), _Defined(head, "layout", "region")
    font = {
        "fontFamily": "proportionalSansSerif",
        "fontSize": _percent(rules.font_size * min(width, height) / height * ROWS),
        "lineHeight": _percent(LINE_HEIGHT),
        "textAlign": "center",
        "wrapOption": "noWrap",
    }
    body = SubElement(root, "body")
    styles.name(paragraph := _prefixed("tts", font) | {"ebutts:linePadding": "0.25c"})
    division = SubElement(body, "div")
    speakers = {person for item in track.captions for person in item.line_people}
    for person in sorted(filter(track.voice, speakers)):
        agent = SubElement(agents, "ttm:agent", {"xml:id": f"person{person + 1}", "type": "person"})
        SubElement(agent, "ttm:name", type="full").text = flowed(track.voice(person))
    for number, item in enumerate(track.captions, 1):
        direction = (
            {"tts:direction": "rtl", "tts:unicodeBidi": "embed"} if item.right_to_left else {}
        )
        element = SubElement(division, "p", {"xml:id": f"caption{number}"})
        element.attrib |= {"begin": stamp(item.start), "end": stamp(item.end)}
        element.set("region", regions.name(_region(item, track)))
        element.set("style", styles.name(paragraph | direction))
        lines = zip(item.lines, item.line_colours, item.line_people, strict=True)
        for n, (line, colour, person) in enumerate(lines):
            if n:
                SubElement(element, "br")
            look = {"color": colour, "backgroundColor": BACKGROUND}
            look |= {"fontStyle": "italic"} if item.caption.italic else {}
            span = SubElement(element, "span", style=styles.name(_prefixed("tts", look)))
            span.text = line
            if track.voice(person):
                span.set("ttm:agent", f"person{person + 1}")
    # Space inside a paragraph would be shown, so only the elements above it get lines.
    for parent in (root, head, *head, body, division):
        parent.text = "\n"
        for child in parent:
            child.tail = "\n"
    ElementTree(root).write(file, "unicode", xml_declaration=True)


class _Defined:
    """Styles or regions, each defined once in the head and then referred to by name."""

    def __init__(self, head: Element, group: str, tag: str) -> None:
        self._group, self._tag = SubElement(head, group), tag
        self._names: dict[tuple[tuple[str, str], ...], str] = {}

    def name(self, attributes: _Attributes) -> str:
        if (key := tuple(attributes.items())) not in self._names:
            self._names[key] = f"{self._tag}{len(self._names) + 1}"
            SubElement(self._group, self._tag, {"xml:id": self._names[key], **attributes})
        return self._names[key]


def _region(item: Shown, track: Track) -> _Attributes:
    """The caption's own box; or the safe area, for a lone caption at its top or bottom."""
    rules, (x1, y1, x2, y2) = track.rules, item.box
    align = "center"
    if not rules.overlap and abs(item.box.middle[0] - 0.5) < 0.001:
        x1, x2 = rules.margin_x, 1 - rules.margin_x
        if item.at_bottom or abs(y1 - rules.margin_y) < 0.001:
            y1, y2 = rules.margin_y, 1 - rules.margin_y
            align = "after" if item.at_bottom else "before"
    x2, y2 = min(x2, 1), min(y2, 1)
    place = {
        "origin": f"{_percent(x1)} {_percent(y1)}",
        "extent": f"{_percent(x2 - x1)} {_percent(y2 - y1)}",
        "displayAlign": align,
        "overflow": "visible",
    }
    return _prefixed("tts", place)


def _prefixed(prefix: str, attributes: _Attributes) -> _Attributes:
    return {f"{prefix}:{name}": value for name, value in attributes.items()}


def _percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"
