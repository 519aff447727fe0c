"""The transcripts of Zoom, Teams, Meet and their like, which put a display name on each line."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

from castline.errors import InputError
from castline.result import Passage
from castline.timecode import clock_seconds
from castline.words.labels import describes_sound, is_ordinary
from castline.words.limits import check_passage
from castline.words.passages import tidy
from castline.words.rolling import Cue
from castline.words.tokens import LETTERS_A_SECOND, even_edges, spoken_length

# Labels are display names if this share of the lines has one. Zoom leaves some lines unnamed.
MIN_NAMED_SHARE = 0.6
# The text of a day's meeting, with Word's markup, is about 20 MB.
MAX_DOCUMENT_BYTES = 64 * 2**20
# A line that has a start and no end lasts no more than this many times its usual length.
MAX_STRETCH, MAX_STRETCH_SECONDS = 2.0, 1.0

_LABEL = re.compile(
    r"(?![-\u2013>]+ )([^\n:\uff1a]{1,80}?) ?(?::\s|\uff1a)\s*(?=\S)|\(([^\n]{1,80})\)\n"
)
_ASIDE = re.compile(r" ?[(\[]([^()\[\]]*)[)\]]$")
_CLOCK = r"(?P<clock>(?:\d{1,2}:)?\d{1,3}:[0-5]\d(?:[.,]\d{1,3})?)"
_NAME = r"(?P<name>[^\s:][^:]{0,79}?)"
_STAMPED = [
    re.compile(pattern)
    for pattern in (
        rf"[\[(#]?{_CLOCK}[\])#]?:?(?:\s+(?P<text>.*))?",  # [0:03] Ada: Hello
        rf"\[{_NAME}\] (?P<daytime>){_CLOCK}",  # [Ada] 14:00:03
        rf"{_NAME}(?:: [\[(]| [\[(]){_CLOCK}[\])]:?(?:\s+(?P<text>.*))?",  # Ada (0:03): Hello
        rf"{_NAME}(?:\t| {{2}})\s*+{_CLOCK}(?:\s+(?P<text>.*))?",  # Ada   0:03
        rf"{_NAME} {_CLOCK}",
    )
]
_BOILERPLATE = re.compile(
    r".{1,80} (started|stopped) transcription|(Transcription|Meeting) ended after \d.{0,12}"
    r"|This editable transcript was computer generated.*|Transcribed by https://otter\.ai"
)
_MARKDOWN = re.compile(r"\\([^\w\s]|_)|^#+ |\*", re.MULTILINE)
# castline's own documents explain their marks for doubt and overlap at the top.
_LEGEND, _MARKS = "(?marked like this?)", re.compile(r"\(\?(?!\))|(?<!\()\?\)|(?<!:)//")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_BREAKS = {f"{_WORD}p": "\n", f"{_WORD}br": "\n", f"{_WORD}cr": "\n", f"{_WORD}tab": "\t"}


def docx_text(path: str | Path) -> str:
    """A Word document's text, a paragraph a line."""
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.getinfo("word/document.xml").file_size > MAX_DOCUMENT_BYTES:
                raise InputError(
                    f"{path} has over {MAX_DOCUMENT_BYTES >> 20} MB of text. Split it."
                )
            document = ElementTree.fromstring(archive.read("word/document.xml"))
    except (
        KeyError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
    ) as error:
        raise InputError(
            f"{path} is not a whole Word document. Save it again as .docx, or as text."
        ) from error
    return "".join(
        (node.text or "") if node.tag == f"{_WORD}t" else _BREAKS.get(node.tag, "")
        for node in document.iter()
    )


def with_display_names(passages: list[Passage]) -> list[Passage]:
    """Where most lines open with a label, each label is a person, however it is written."""
    found = [None if p.tag or p.word_times else _LABEL.match(p.text) for p in passages]
    labels = [match and _display_name(match) for match in found]
    counts = Counter(filter(None, labels))
    named = sum(count for label, count in counts.items() if not is_ordinary(label))
    # Labels in capitals are a subtitler's, and are read with the dashes and sounds around them.
    if named < max(MIN_NAMED_SHARE * len(passages), 2) or all(map(str.isupper, counts)):
        return passages
    short = {label: _ASIDE.sub("", label) for label in counts}
    holders = Counter(short.values())
    names = {
        label: name if name and holders[name] == 1 else label
        for label, name in short.items()
        if (named >= 0.9 * len(passages) and counts[label] > 1)
        or not _is_prose(label, counts[label])
    }
    return [
        replace(passage, text=passage.text[match.end() :], tag=names[label])
        if match and label in names
        else passage
        for passage, match, label in zip(passages, found, labels, strict=True)
    ]


def _display_name(match: re.Match[str]) -> str:
    """Empty for a sound, and for a name with a manner such as "(softly)"."""
    label = (match[1] or match[2]).strip()
    aside = _ASIDE.search(label)
    manner = match[2] or (aside and aside[1].islower() and aside[1])
    return "" if manner and describes_sound(manner.lower()) and manner.islower() else label


def _is_prose(label: str, count: int) -> bool:
    lower = sum(word.islower() for word in _ASIDE.sub("", label).split())
    return is_ordinary(label) or (count == 1 and lower >= 3)


def name_line_passages(cues: Sequence[Cue]) -> list[Passage]:
    """Teams' older transcripts, whose cues have a name on their first line. Empty for others."""
    rows = [(start, end, *text.partition("\n")[::2]) for start, end, text in cues]
    names = Counter(name for _, _, name, text in rows if text)
    if names.total() < 0.9 * len(rows) or any(
        name.endswith(("?", "!", ",", ">")) for name in names
    ):
        return []
    if any(name.startswith(("(", "[", "-", "<", "\u266a")) or name.endswith(":") for name in names):
        return []
    titles = all(name.istitle() and " " in name and not name.endswith(".") for name in names)
    if len(rows) < 2 or not (titles or len(names) <= len(rows) / 2):
        return []
    return [
        Passage(start, end, said, tidy(name) if text else "")
        for start, end, name, text in rows
        if (said := tidy(text or name).replace("\n", " "))
    ]


def stamped_passages(text: str, path: str | Path) -> list[Passage]:
    """Lines of text under the times at which they start. Empty if the text has no such times."""
    text = text.replace("\xa0", " ")
    if ":**" in text or "** " in text:
        text = _MARKDOWN.sub(r"\1", text)
    lines = [
        line.strip() for line in (_MARKS.sub("", text) if _LEGEND in text else text).split("\n")
    ]
    lines = ["" if _BOILERPLATE.fullmatch(line) else line for line in lines]
    # A file has one layout: the one that fits most lines.
    stamps = max(([layout.fullmatch(line) for line in lines] for layout in _STAMPED), key=_count)
    blocks: list[tuple[int, float, str, list[str]]] = []
    for number, (line, stamp) in enumerate(zip(lines, stamps, strict=True), 1):
        if stamp:
            fields = stamp.groupdict("")
            blocks.append((number, clock_seconds(stamp["clock"]), fields.get("name", ""), []))
            line = fields.get("text", "")
        if blocks and (line := tidy(line)):
            said = blocks[-1][3]
            if said and (blocks[-1][2] or not _LABEL.match(line)):
                said[-1] += f" {line}"
            else:
                said.append(line)
    # Zoom's saved captions give the time of day.
    zero = blocks[0][1] if any(stamp and "daytime" in stamp.groupdict() for stamp in stamps) else 0
    times = [(start - zero) % 86400 for _, start, _, _ in blocks]
    passages = []
    for (number, _, name, said), (start, following) in zip(
        blocks, pairwise([*times, 0.0]), strict=True
    ):
        lengths = [sum(map(spoken_length, line.split(": ", 1)[-1].split())) for line in said]
        usual = sum(lengths) / LETTERS_A_SECOND
        end = start + MAX_STRETCH * usual + MAX_STRETCH_SECONDS
        end = max(end, following) if len(said) > 1 else end
        # People talk over each other, so the next start need not be this one's end.
        end = min(end, max(following, start + usual / MAX_STRETCH)) if following else end
        for n, span in enumerate(pairwise(even_edges(lengths, start, end))):
            check_passage(f"{path}, line {number}", *span, said[n])
            passages.append(Passage(*span, said[n], tidy(name), continues=n > 0))
    return passages


def _count(stamps: list[re.Match[str] | None]) -> int:
    return len(stamps) - stamps.count(None)
