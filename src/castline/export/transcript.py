"""A transcript to read."""

from typing import TextIO

from castline.export.remarks import remarks, wordless_turns
from castline.export.wrap import flowed
from castline.result import Caption, Result
from castline.timecode import stamp

PARAGRAPH_SECONDS = 45.0


def paragraphs(result: Result) -> list[Caption]:
    return remarks(result, PARAGRAPH_SECONDS, 2 * PARAGRAPH_SECONDS)


def write_transcript(result: Result, file: TextIO) -> None:
    blocks = []
    for said in paragraphs(result) or wordless_turns(result):
        name = f" {flowed(said.person.name)}:" if said.person else ""
        text = said.text or f"(speaks for {said.end - said.start:.1f} s)"
        blocks.append(f"[{stamp(int(said.start), 0)}]{name} {text}\n")
    file.write("\n".join(blocks))
