"""A transcript to read and to quote from: plain text, Markdown or a Word document.

In the last two, each paragraph opens with its speaker's name and a colon, and nothing before the
first paragraph has a colon. That is the layout that NVivo, MAXQDA and ATLAS.ti code by speaker.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO

from castline.export.remarks import Remark, remarks, wordless_turns
from castline.export.wrap import flowed, right_to_left
from castline.result import Result, Word, text_of
from castline.timecode import stamp

PARAGRAPH_SECONDS = 45.0
# A word that the recogniser gave less chance than this may be misheard.
UNCLEAR = 0.3
NOBODY_LABEL = "Unattributed"
LEGEND = (
    "Check the speaker of words (?marked like this?) before you quote them. Words //like this// "
    "are said while someone else speaks. Words in italics may be misheard."
)

_MARKDOWN = re.compile(r"[\\`*_\[\]<>#|~&$]")


class Run(NamedTuple):
    """Text in one style."""

    text: str
    doubtful: bool = False
    unclear: bool = False


def paragraphs(result: Result) -> list[Remark]:
    return remarks(result, PARAGRAPH_SECONDS, 2 * PARAGRAPH_SECONDS)


def write_transcript(result: Result, file: TextIO) -> None:
    blocks = []
    for said in paragraphs(result) or wordless_turns(result):
        name = f" {flowed(said.person.name)}:" if said.person else ""
        blocks.append(f"{_time(said)}{name} {_text(said)}\n")
    file.write("\n".join(blocks))


def write_markdown(result: Result, file: TextIO) -> None:
    def escaped(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text)

    file.write(f"# {escaped(_title(result))}\n\n{LEGEND}\n")
    for said in paragraphs(result) or wordless_turns(result):
        runs = (f"*{escaped(r.text)}*" if r.unclear else escaped(r.text) for r in _runs(said))
        file.write(f"\n**{escaped(_name(said))}:** {_time(said)} {''.join(runs)}\n")


def write_docx(result: Result, file: BinaryIO) -> None:
    import docx
    from docx.enum.text import WD_COLOR_INDEX
    from docx.oxml import OxmlElement
    from docx.shared import RGBColor

    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = _title(result)[:255], "", ""
    document.add_heading(_title(result))
    document.add_paragraph(LEGEND)
    # Adding at the end searches the whole document each time, and adding before a mark does not.
    end = document.add_paragraph()
    for said in paragraphs(result) or wordless_turns(result):
        paragraph, backwards = end.insert_paragraph_before(), right_to_left(said.text)
        if backwards:
            paragraph._p.get_or_add_pPr().append(OxmlElement("w:bidi"))
        paragraph.add_run(f"{_name(said)}:").bold = True
        paragraph.add_run(f" {_time(said)} ").font.color.rgb = RGBColor(0x66, 0x66, 0x66)
        for run in _runs(said):
            font = paragraph.add_run(run.text).font
            font.italic, font.rtl = run.unclear or None, backwards or None
            font.highlight_color = WD_COLOR_INDEX.YELLOW if run.doubtful else None
    document.save(file)


def _title(result: Result) -> str:
    return flowed(Path(result.source.path).name).replace(":", " ")


def _name(said: Remark) -> str:
    """Without a colon, where a coding tool would end it."""
    return flowed(said.person.name).replace(":", "") if said.person else NOBODY_LABEL


def _time(said: Remark) -> str:
    return f"[{stamp(int(said.start), 0)}]"


def _text(said: Remark) -> str:
    return said.text or f"(speaks for {said.end - said.start:.1f} s)"


def _runs(said: Remark) -> Iterator[Run]:
    """The marks are characters as well as styles, so that they outlive an import as plain text."""
    if not said.words:
        yield Run(_text(said))
    last: Word | None = None
    for (doubtful, overlapped), marked in groupby(said.words, lambda w: (w.doubtful, w.overlapped)):
        opening, closing = "(?" * doubtful + "//" * overlapped, "//" * overlapped + "?)" * doubtful
        for unclear, run in groupby(marked, lambda word: word.probability < UNCLEAR):
            words = list(run)
            if last and text_of([last, words[0]]) != last.text + words[0].text:
                yield Run(" ", doubtful and not opening)
            if opening:
                yield Run(opening, doubtful)
            yield Run(flowed(text_of(words)), doubtful, unclear)
            last, opening = words[-1], ""
        if closing:
            yield Run(closing, doubtful)
